package engine

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"strings"
	"time"
)

const (
	readTimeout = 30 * time.Second
	idleTimeout = 2 * time.Minute
	// lastEvents is how long readers get to take the end of their streams.
	lastEvents = 3 * time.Second
)

// Serve offers the engine to whoever holds token, until ctx ends. It then ends
// the runs, and lets their readers see how they ended.
func (e *Engine) Serve(ctx context.Context, listener net.Listener, token string) error {
	server := &http.Server{Handler: guard(e, token), ReadHeaderTimeout: readTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: 64 << 10}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	e.Close()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastEvents)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close()
	}
	return err
}

func guard(next http.Handler, token string) http.Handler {
	// Digests are compared so that not even the token's length shows in the timing.
	want := sha256.Sum256([]byte(token))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		got := sha256.Sum256([]byte(given))
		w.Header().Set("X-Content-Type-Options", "nosniff")
		switch {
		case r.Header.Get("Origin") != "":
			http.Error(w, "web pages may not call this engine", http.StatusForbidden)
		case !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) != 1:
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "the token is missing or wrong: send the HELIX_TOKEN of `helix serve` as Authorization: Bearer TOKEN", http.StatusUnauthorized)
		default:
			if r.Method == http.MethodPost {
				_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(readTimeout))
			}
			next.ServeHTTP(w, r)
		}
	})
}
