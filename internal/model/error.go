package model

import (
	"strconv"
	"time"

	"github.com/helixcoder/helix/internal/base/text"
)

// Kind sorts faults by what can be done about them.
type Kind string

// The kinds of fault.
const (
	Transient    Kind = "transient"     // a rate limit, an overload or a lost connection
	Broken       Kind = "broken"        // a cut or unreadable stream
	Malformed    Kind = "malformed"     // the host could not read the model's call; it becomes a [Call] with a Fault
	Truncated    Kind = "truncated"     // the output limit was reached, perhaps inside a call
	Overflow     Kind = "overflow"      // the conversation does not fit the window
	Auth         Kind = "auth"          // the key is wrong, or lacks the right
	UnknownModel Kind = "unknown_model" // the host has no such model
	Quota        Kind = "quota"         // no credit, or a limit that lasts too long to wait for
	Setup        Kind = "setup"         // the host or an option has to be set up differently
	Refused      Kind = "refused"       // the provider's filters stopped the reply
	Invalid      Kind = "invalid"       // the host rejects this request
)

// maxMessage bounds how much of a provider's words an error shows.
const maxMessage = 500

// Error is a request that failed.
type Error struct {
	Kind    Kind
	Status  int           // of the HTTP response, or 0
	Message string        // the provider's words, where it gave any
	Fix     string        // what the user can do, if known
	Wait    time.Duration // how long the provider asks us to wait
	Window  int64         // the model's window in tokens, if an overflow says
	Retired bool          // an unknown model is one that its vendor has ended
}

// Error is one line, safe for a terminal.
func (e *Error) Error() string {
	line := text.Line(e.Message, maxMessage)
	if e.Status != 0 {
		line += " (HTTP " + strconv.Itoa(e.Status) + ")"
	}
	if e.Fix != "" {
		line += "; " + e.Fix
	}
	return line
}

// mayPass reports whether the same request is worth another try.
func (e *Error) mayPass() bool { return e.Kind == Transient || e.Kind == Broken }

// Permanent reports whether every further run would fail in the same way.
func (e *Error) Permanent() bool {
	return e.Kind == Auth || e.Kind == UnknownModel || e.Kind == Quota || e.Kind == Setup
}
