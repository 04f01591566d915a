package wire

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"

	"github.com/helixcoder/helix/internal/model"
)

// Client is the HTTP client that the SDKs are given. Whatever is not a success
// comes back from it as a [model.Error].
type Client struct {
	config  Config
	http    http.Client
	reached atomic.Bool // the host has answered before
}

// transport keeps a connection for each of many parallel runs.
var transport = sync.OnceValue(func() http.RoundTripper {
	standard, ok := http.DefaultTransport.(*http.Transport)
	if !ok {
		return http.DefaultTransport
	}
	t := standard.Clone()
	t.MaxIdleConnsPerHost = t.MaxIdleConns
	return t
})

func newClient(c Config) *Client {
	client := &Client{config: c, http: http.Client{Transport: transport()}}
	if c.HTTP != nil {
		client.http = *c.HTTP
	}
	// net/http would carry a key in a vendor's own header to any host.
	client.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return client
}

// Do sends a request once, and follows no redirect.
func (c *Client) Do(req *http.Request) (*http.Response, error) {
	maps.Copy(req.Header, c.config.Headers)
	if c.config.APIVersion != "" {
		query := req.URL.Query()
		query.Set("api-version", c.config.APIVersion)
		req.URL.RawQuery = query.Encode()
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, c.unreachable(err)
	}
	c.reached.Store(true)
	if resp.StatusCode < http.StatusMultipleChoices {
		return resp, nil
	}
	defer resp.Body.Close()
	if to, err := resp.Location(); err == nil && resp.StatusCode < http.StatusBadRequest {
		message := fmt.Sprintf("%s redirects to %s://%s%s, and the key is not sent on", req.URL.Host, to.Scheme, to.Host, to.Path)
		return nil, &model.Error{Kind: model.Setup, Status: resp.StatusCode, Message: message, Fix: c.config.fixHost()}
	}
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody)) // the status says enough without it
	return nil, c.config.classify(resp.StatusCode, resp.Header, body)
}

// unreachable tells a wrong address, which no wait will mend, from a host that
// has gone away for a while.
func (c *Client) unreachable(err error) *model.Error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	fault := &model.Error{Kind: model.Transient, Message: fmt.Sprintf("no answer from %s: %v", c.config.BaseURL.Host, err)}
	if c.reached.Load() {
		return fault
	}
	dns, _ := errors.AsType[*net.DNSError](err)
	op, _ := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case untrusted:
		fault.Kind, fault.Fix = model.Setup, "set SSL_CERT_FILE to its authority's certificate, or "+c.config.fixHost()
	case errors.Is(err, http.ErrSchemeMismatch):
		fault.Kind, fault.Fix = model.Setup, c.config.fixHost()
	case dns != nil && dns.IsNotFound:
		fault.Kind, fault.Fix = model.Setup, "go online, or "+c.config.fixHost()
	case op != nil && op.Op == "dial" && c.config.Loopback():
		fault.Kind, fault.Fix = model.Setup, "start the server, or "+c.config.fixHost()
	}
	return fault
}
