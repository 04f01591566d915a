package http

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/helixcoder/helix/helm"
)

func site(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/to":
		http.Redirect(w, r, r.URL.RawQuery, http.StatusFound)
	case "/loop":
		http.Redirect(w, r, "/loop", http.StatusFound)
	case "/json":
		fmt.Fprintf(w, "\uFEFF{\"accept\": %q}", r.Header.Get("Accept"))
	case "/empty":
		w.WriteHeader(http.StatusNotFound)
	case "/packed":
		w.Header().Set("Content-Encoding", "gzip")
		z := gzip.NewWriter(w)
		defer z.Close()
		fmt.Fprint(z, strings.Repeat("é", 1<<20))
	case "/slow":
		<-r.Context().Done()
	default:
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s %s key=%s %s", r.Method, r.Host, r.Header.Get("X-Key"), body)
	}
}

// pretend returns a way to call the skill on a made-up network, where every
// connection leads to the test's own server, and the addresses that were dialled.
func pretend(t *testing.T, c Options) (call func(op, args string) string, dialled *[]string) {
	server := httptest.NewServer(http.HandlerFunc(site))
	t.Cleanup(server.Close)
	dialled = new([]string)
	c.Resolve = func(_ context.Context, host string) ([]netip.Addr, error) {
		public, private := netip.MustParseAddr("203.0.113.1"), netip.MustParseAddr("10.0.0.1")
		return map[string][]netip.Addr{"a.test": {public}, "b.test": {public}, "inner.test": {private}, "both.test": {public, private}}[host], nil
	}
	c.Dial = func(_ context.Context, network, address string) (net.Conn, error) {
		*dialled = append(*dialled, address)
		return net.Dial(network, server.Listener.Addr().String())
	}
	h := helm.New(helm.Config{Permissions: map[string]helm.Permission{"http.*": helm.Allow}}).Use(New(c).Skill())
	return func(op, args string) string {
		out, err := h.Call(t.Context(), "http."+op, []byte(args))
		return fmt.Sprintf("%s %v", out, err)
	}, dialled
}

func TestRequests(t *testing.T) {
	call, dialled := pretend(t, Options{MaxBody: 41, Redirect: func(url string) error {
		if strings.HasSuffix(url, "/refused") {
			return errors.New("the host says no")
		}
		return nil
	}})
	for _, c := range []struct{ op, args, want string }{
		{"fetch", `{"url":"http://a.test/","method":"post","body":"hi","headers":{"x-key":"k"}}`, `"body":"POST a.test key=k hi"`},
		{"fetch", `{"url":"http://a.test/to?/","headers":{"x-key":"k"}}`, `"body":"GET a.test key=k "`},
		{"fetch", `{"url":"http://a.test/to?http://b.test/","headers":{"x-key":"k"}}`, `"body":"GET b.test key= "`},
		{"fetch", `{"url":"http://a.test/empty"}`, `"status":404`},
		{"fetch", `{"url":"http://a.test/packed"}`, `"` + strings.Repeat("é", 20) + `","truncated":true`},
		{"fetch", `{"url":"http://a.test/loop"}`, "more than 10 redirects"},
		{"fetch", `{"url":"http://a.test/to?/refused"}`, "the host says no"},
		{"fetch", `{"url":"http://nowhere.test/"}`, "no address"},
		{"fetch", `{"url":"a.test"}`, "must start with http"},
		{"fetch", `{"url":"http://inner.test/"}`, "private"},
		{"fetch", `{"url":"http://both.test/"}`, "private"},
		{"fetch", `{"url":"http://10.0.0.1/"}`, "private"},
		{"fetch", `{"url":"http://a.test/to?http://inner.test/"}`, "private"},
		{"json", `{"url":"http://a.test/json"}`, `"body":{"accept":"application/json"}`},
		{"json", `{"url":"http://a.test/empty"}`, `"body":null`},
		{"json", `{"url":"http://a.test/"}`, "is not JSON"},
		{"json", `{"url":"http://a.test/packed"}`, "larger than 41 bytes"},
	} {
		if got := call(c.op, c.args); !strings.Contains(got, c.want) {
			t.Errorf("%s %s = %s, want %s", c.op, c.args, got, c.want)
		}
	}
	for _, address := range *dialled {
		if address != "203.0.113.1:80" {
			t.Errorf("dialled %s", address)
		}
	}
}

func TestAllowPrivate(t *testing.T) {
	call, _ := pretend(t, Options{AllowPrivate: true})
	if got := call("fetch", `{"url":"http://inner.test/"}`); !strings.Contains(got, "GET inner.test") {
		t.Error(got)
	}
}

func TestACallerCannotLengthenTheTimeout(t *testing.T) {
	call, _ := pretend(t, Options{Timeout: 50 * time.Millisecond})
	if got := call("fetch", `{"url":"http://a.test/slow","timeout_s":600}`); !strings.Contains(got, "timed out after 50ms") {
		t.Error(got)
	}
}

func TestPrivate(t *testing.T) {
	for want, addresses := range map[bool]string{
		true:  "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.0.1 169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1%x fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::",
		false: "203.0.113.1 198.51.100.1 2001:db8::1 ::ffff:203.0.113.1 64:ff9b::cb00:7101",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if private(netip.MustParseAddr(address)) != want {
				t.Errorf("private(%s) = %v", address, !want)
			}
		}
	}
}
