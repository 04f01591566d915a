// Package http is the skill that makes HTTP requests, within limits of size and time.
//
// Unless [Options.AllowPrivate] is set it connects to public addresses only, so a
// caller cannot reach this machine or its network. The address is checked as
// each connection is made, which covers redirects and names that change their
// answer. Proxy settings in the environment are ignored, as a proxy would
// connect unchecked.
package http

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/internal/base/text"
)

const (
	defaultMaxBody = 1 << 20
	defaultTimeout = 30 * time.Second
	maxHeaders     = 64 << 10 // bytes in a response
	maxRedirects   = 10
	maxExcerpt     = 200 // bytes of a body quoted in an error
)

// Options adjust the operations. The zero value is ready to use.
type Options struct {
	// AllowPrivate also permits loopback, private, link-local and reserved addresses.
	AllowPrivate bool
	// MaxBody is the most bytes read of a response, after decompression. The default is 1 MiB.
	MaxBody int
	// Timeout bounds a whole request. A caller can only shorten it. The default is 30 seconds.
	Timeout time.Duration
	// Redirect, if set, is given the URL of each redirect, and refuses it with an error.
	Redirect func(url string) error
	// Resolve, if set, replaces the system's lookup of a host name.
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	// Dial, if set, replaces the system's dialer. It is given an IP address that passed the check, and a port.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// FetchInput is the input of http.fetch and http.json.
type FetchInput struct {
	URL      string            `json:"url"`
	Method   string            `json:"method,omitempty" jsonschema:"GET by default"`
	Headers  map[string]string `json:"headers,omitempty"`
	Body     string            `json:"body,omitempty"`
	TimeoutS int               `json:"timeout_s,omitempty" jsonschema:"seconds"`
}

// Response is a server's answer. A status such as 404 is a response, not an error.
type Response[Body any] struct {
	Status int `json:"status"`
	// URL is where any redirects ended.
	URL string `json:"url"`
	// Headers has names in lower case, and repeated values joined by commas.
	Headers map[string]string `json:"headers"`
	Body    Body              `json:"body"`
	// Truncated says that the body was cut at [Options.MaxBody].
	Truncated bool `json:"truncated,omitempty"`
}

// Ops are the skill's operations. Both default to Ask: even a GET sends data out.
type Ops struct {
	Fetch *helm.Op[FetchInput, Response[string]]
	// JSON fails if the body is cut or is not JSON. An empty body is null.
	JSON *helm.Op[FetchInput, Response[json.RawMessage]]
}

// New returns the operations.
func New(o Options) *Ops {
	o.MaxBody = cmp.Or(max(o.MaxBody, 0), defaultMaxBody)
	o.Timeout = cmp.Or(max(o.Timeout, 0), defaultTimeout)
	spec := func(name, description string, tags ...string) helm.Spec {
		return helm.Spec{Name: name, Description: description, Tags: tags, Effects: []helm.Effect{helm.Network}, Default: helm.Ask}
	}
	return &Ops{
		Fetch: helm.NewOp(spec("fetch", "Request a URL and get the response as text", "web", "page", "download", "post"), o.fetch),
		JSON:  helm.NewOp(spec("json", "Request a URL and get the response as parsed JSON", "web", "api", "rest", "post"), o.fetchJSON),
	}
}

// Skill returns the operations as the skill "http".
func (o *Ops) Skill() helm.Skill {
	return helm.Skill{Name: "http", Description: "Requests over the network", Ops: []helm.AnyOp{o.Fetch, o.JSON}}
}

func (o Options) fetch(ctx context.Context, in FetchInput) (Response[string], error) {
	return o.send(ctx, in, http.Header{})
}

func (o Options) fetchJSON(ctx context.Context, in FetchInput) (out Response[json.RawMessage], err error) {
	header := http.Header{"Accept": {"application/json"}}
	if in.Body != "" {
		header.Set("Content-Type", "application/json")
	}
	r, err := o.send(ctx, in, header)
	if err != nil {
		return out, err
	}
	if r.Truncated {
		return out, fmt.Errorf("the response is larger than %s: ask for less", text.Size(int64(o.MaxBody)))
	}
	body := json.RawMessage(cmp.Or(strings.TrimSpace(text.Decode([]byte(r.Body))), "null"))
	if !json.Valid(body) {
		return out, fmt.Errorf("the response (status %d) is not JSON, so use http.fetch: %s", r.Status, text.Line(r.Body, maxExcerpt))
	}
	return Response[json.RawMessage]{Status: r.Status, URL: r.URL, Headers: r.Headers, Body: body}, nil
}

func (o Options) send(ctx context.Context, in FetchInput, header http.Header) (out Response[string], err error) {
	timeout := o.Timeout
	if in.TimeoutS > 0 && float64(in.TimeoutS) < timeout.Seconds() {
		timeout = time.Duration(in.TimeoutS) * time.Second
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("timed out after %v", timeout))
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, strings.ToUpper(in.Method), in.URL, strings.NewReader(in.Body))
	if err != nil {
		return out, err
	}
	if req.URL.Scheme != "http" && req.URL.Scheme != "https" {
		return out, errors.New("url must start with http:// or https://")
	}
	req.Header = header
	for name, value := range in.Headers {
		req.Header.Set(name, value)
	}
	client := http.Client{CheckRedirect: o.checkRedirect, Transport: &http.Transport{
		DialContext: o.dial, ForceAttemptHTTP2: true, DisableKeepAlives: true, MaxResponseHeaderBytes: maxHeaders,
	}}
	resp, err := client.Do(req)
	if err != nil {
		return out, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, int64(o.MaxBody)+1))
	if err != nil {
		return out, fmt.Errorf("reading the response: %w", err)
	}
	out = Response[string]{
		Status: resp.StatusCode, URL: resp.Request.URL.Redacted(), Headers: map[string]string{},
		Body: text.Head(string(body), o.MaxBody), Truncated: len(body) > o.MaxBody,
	}
	for name, values := range resp.Header {
		out.Headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	return out, nil
}

// checkRedirect keeps the caller's headers, any of which may hold a key, from another origin.
func (o Options) checkRedirect(req *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return fmt.Errorf("more than %d redirects", maxRedirects)
	}
	first := via[0].URL
	downgraded := req.URL.Scheme != first.Scheme && req.URL.Scheme != "https"
	if req.URL.Host != first.Host || downgraded {
		for name := range req.Header {
			if name != "Accept" && name != "Content-Type" && name != "User-Agent" {
				req.Header.Del(name)
			}
		}
	}
	if o.Redirect != nil {
		return o.Redirect(req.URL.String())
	}
	return nil
}
