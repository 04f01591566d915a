// Package wire is what the adapters share: encoding a conversation once,
// reading a stream, assembling a reply and sorting faults. An adapter adds only
// its API's spelling, as a [Format].
package wire

import (
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/base/text"

	"github.com/helixcoder/helix/internal/model"
)

// Config is a model at a host, checked and with its defaults filled in.
type Config struct {
	Model, Key, Effort string
	Bearer             bool        // the key is a gateway's token
	BaseURL            *url.URL    // its path ends in a slash, and it has no query
	APIVersion         string      // goes in the query, for Azure
	Headers            http.Header // the user's own, which outrank ours
	Info               model.Info
	HTTP               *http.Client  // may be nil
	Stall              time.Duration // how long the host may stay silent
	KeyVar, BaseURLVar string        // the settings that a fix names
}

// Loopback reports whether the host is this machine.
func (c Config) Loopback() bool {
	host := c.BaseURL.Hostname()
	addr, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && addr.IsLoopback()
}

// At reports whether the host has this name.
func (c Config) At(host string) bool { return strings.EqualFold(c.BaseURL.Hostname(), host) }

// Named reports whether the model's base name starts with one of the prefixes.
func (c Config) Named(prefixes ...string) bool {
	name := model.BaseName(c.Model)
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// versionPattern takes one digit as the minor version, since more are a date or a size.
var versionPattern = text.Pattern(`(\d+)(?:[.-](\d)(?:\D|$))?`)

// Version is the number in the model's name: 4.8 for "claude-opus-4-8", 2.5 for
// "gemini-2.5-flash", and 0 if there is none.
func (c Config) Version() float64 {
	match := versionPattern().FindStringSubmatch(model.BaseName(c.Model))
	if match == nil {
		return 0
	}
	version, _ := strconv.ParseFloat(match[1]+"."+match[2], 64)
	return version
}

// Format is one API's spelling of requests and replies.
type Format struct {
	// Name tells the format's signed data from that of others.
	Name string
	// Head returns the request without its conversation, to be encoded as a JSON object.
	Head func(model.Request) any
	// Field is the request's key for the conversation, which is an array.
	Field string
	// Lead, if set, returns the elements that open that array.
	Lead func(model.Request) []any
	// Items returns the elements for one turn.
	Items func(Turn) []any
	// Breakpoint, if set, chooses the turns that carry a cache marker, by how
	// many turns and parts follow them.
	Breakpoint func(turnsAfter, partsAfter int) bool
	// Post sends a request's body through the client.
	Post func(ctx context.Context, client *Client, body []byte) (*http.Response, error)
	// Read returns the reader of one reply.
	Read func(*Draft) Reader
	// EndsAtDone says that "[DONE]" shows a reply to be whole, even with no reason for its end.
	EndsAtDone bool
	// Instead, if set, returns another spelling for a request that the host has
	// refused. A chain of them must come to an end.
	Instead func(refusal *model.Error) (Format, bool)
}

// Reader adds the data of one event to its draft. It returns [ErrDone] at the
// stream's last event, and [ErrReported] at one that holds an error.
type Reader func(data []byte) error

// New returns the model that c names, spoken to in the given format.
func New(c Config, f Format) model.Model {
	r := &remote{client: newClient(c)}
	r.encoder.Store(c.newEncoder(f))
	go c.newEncoder(f).rehearse()
	return r
}

func (c Config) newEncoder(f Format) *encoder {
	return &encoder{format: f, signer: f.Name + ":" + c.BaseURL.Hostname() + "/" + c.Model}
}
