package plugins

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// httpLink reaches a server at its URL. The headers go to no other host.
func httpLink(s Server, m *meter) (link, error) {
	address, err := url.Parse(s.URL)
	if err != nil {
		return link{}, errors.New(`its "url" is not a URL`)
	}
	base := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute}
	client := &http.Client{Transport: roundTripper(func(req *http.Request) (*http.Response, error) {
		// The SDK follows redirects only within the origin, but an SSE server may name any address for its messages.
		if !staysAt(address, req.URL) {
			return nil, fmt.Errorf("it wants its messages at %s, which is not its own address", req.URL.Host)
		}
		ctx := req.Context()
		if req.Method == http.MethodDelete { // the goodbye, which must not hold up Helix's exit
			defer base.CloseIdleConnections()
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, 3*exitGrace)
			defer cancel()
		}
		req = req.Clone(ctx)
		for name, value := range s.Headers {
			req.Header.Set(name, value)
		}
		resp, err := base.RoundTrip(req)
		if err == nil {
			resp.Body = meteredReader{resp.Body, m}
		}
		return resp, err
	})}
	end := func() farewell {
		base.CloseIdleConnections()
		return farewell{}
	}
	// Some programs write no type, and go by the address.
	if s.Type == "sse" || s.Type == "" && path.Base(address.Path) == "sse" {
		return link{&mcp.SSEClientTransport{Endpoint: s.URL, HTTPClient: client}, end}, nil
	}
	return link{&mcp.StreamableClientTransport{Endpoint: s.URL, HTTPClient: client, DisableStandaloneSSE: true}, end}, nil
}

// staysAt reports whether next is at the same host and port as origin, and no less private.
func staysAt(origin, next *url.URL) bool {
	return strings.EqualFold(next.Host, origin.Host) && (next.Scheme == origin.Scheme || next.Scheme == "https")
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }
