package helm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/helixcoder/helix/internal/base/text"
)

// Request is a validated call, as floors and the Ask callback see it. They must
// not change it.
type Request struct {
	Op      string // the qualified name
	Effects []Effect
	// Input is the value that the handler will get, of the operation's input type.
	Input any
	// Args is Input encoded, so it cannot say one thing while the handler gets another.
	Args json.RawMessage
}

// Floor forbids a call by returning an error. It cannot allow one. It applies
// whatever the permission is, and nobody is asked about a call that it forbids.
type Floor func(context.Context, Request) error

// Code says at which step a call failed.
type Code string

// The codes of an [Error].
const (
	Unknown   Code = "unknown"   // there is no such operation
	Invalid   Code = "invalid"   // the input does not fit the schema
	Forbidden Code = "forbidden" // a floor refused, or the Helm has a setup mistake
	Denied    Code = "denied"    // the permission or the Ask callback refused
	Failed    Code = "failed"    // the handler failed, or the context ended
)

// Error is what every failed call returns. Its text is fit to hand to a model.
type Error struct {
	Op   string
	Code Code
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %v", e.Op, e.Err) }

// Unwrap returns the cause, such as the handler's or the floor's own error.
func (e *Error) Unwrap() error { return e.Err }

// PanicError is the cause of a call that [Failed] because its handler panicked.
type PanicError struct {
	Value any    // as given to panic
	Stack []byte // for a log; it is not in the error's text
}

func (e *PanicError) Error() string {
	return "the handler panicked: " + text.Line(fmt.Sprint(e.Value), maxMessage)
}

// Call runs the operation with the qualified name, or the name of one of
// [Helm.Tools], on JSON arguments, and returns its result as JSON. Empty or null
// arguments stand for {} where an object is wanted. Any error is an *[Error].
func (h *Helm) Call(ctx context.Context, name string, args json.RawMessage) (json.RawMessage, error) {
	e, req, err := h.parse(name, args)
	if err != nil {
		return nil, err
	}
	result, err := h.dispatch(ctx, e, req)
	if err != nil {
		return nil, err
	}
	out, err := text.JSON(result)
	if err != nil {
		return nil, &Error{e.name, Failed, fmt.Errorf("encoding the result: %w", err)}
	}
	return out, nil
}

// Parse validates a call as [Helm.Call] does, and runs nothing. It is for a host
// that looks at the typed input first, and then uses [Op.Call].
func (h *Helm) Parse(name string, args json.RawMessage) (Request, error) {
	_, req, err := h.parse(name, args)
	return req, err
}

func (h *Helm) parse(name string, args json.RawMessage) (*entry, Request, error) {
	if err := h.unusable(name); err != nil {
		return nil, Request{}, err
	}
	var e *entry
	if i, found := h.find(name); found {
		e = h.entries[i]
	} else {
		e, args = h.findTool(name, args)
	}
	if e == nil {
		return nil, Request{}, &Error{text.Line(name, maxQuoted), Unknown, h.missing(name)}
	}
	args = bytes.TrimSpace(args)
	wantsObject := slices.Equal(kinds(e.shape.input), []string{"object"})
	if len(args) == 0 || (wantsObject && string(args) == "null") {
		args = json.RawMessage("{}")
	}
	req, err := e.request(args, e.op.decode)
	return e, req, err
}

// request validates args, and decodes them.
func (e *entry) request(args json.RawMessage, decode func(json.RawMessage) (any, error)) (Request, error) {
	if err := e.shape.validate(args); err != nil {
		return Request{}, &Error{e.name, Invalid, err}
	}
	input, err := decode(args)
	if err == nil {
		args, err = text.JSON(input)
	}
	if err != nil {
		return Request{}, &Error{e.name, Invalid, explainDecoding(err)}
	}
	return Request{Op: e.name, Effects: e.op.spec.Effects, Input: input, Args: args}, nil
}

// dispatch takes a valid call through its steps. It is the only place where a handler is run.
func (h *Helm) dispatch(ctx context.Context, e *entry, req Request) (any, error) {
	if err := h.checkFloors(ctx, e, req); err != nil {
		return nil, err
	}
	if e.permission != Allow {
		if err := h.permit(ctx, e, req); err != nil {
			return nil, err
		}
		if err := h.checkFloors(ctx, e, req); err != nil {
			return nil, err
		}
	}
	var result any
	run := func() (err error) {
		result, err = e.op.handle(ctx, req.Input)
		return err
	}
	var err error
	if h.config.Around == nil {
		err = run()
	} else {
		err = h.config.Around(ctx, req, run)
	}
	if err != nil {
		return nil, &Error{e.name, Failed, err}
	}
	return result, nil
}

// checkFloors checks that no floor objects to the call and that it is still wanted.
func (h *Helm) checkFloors(ctx context.Context, e *entry, req Request) error {
	for _, floor := range []Floor{h.config.Floor, e.floor} {
		if floor == nil {
			continue
		}
		if err := floor(ctx, req); err != nil {
			return &Error{e.name, Forbidden, err}
		}
	}
	if err := ctx.Err(); err != nil {
		return &Error{e.name, Failed, err}
	}
	return nil
}

// permit decides a call that is not simply allowed.
func (h *Helm) permit(ctx context.Context, e *entry, req Request) error {
	if e.permission == Deny {
		return &Error{e.name, Denied, errors.New("denied by policy")}
	}
	if h.config.Ask == nil {
		return &Error{e.name, Denied, errors.New("denied: it needs approval, and there is nobody to ask")}
	}
	if e.check != nil {
		if err := e.check(ctx, h, req); err != nil {
			return &Error{e.name, Failed, err}
		}
	}
	allowed, err := h.config.Ask(ctx, req)
	switch {
	case ctx.Err() != nil:
		return &Error{e.name, Failed, ctx.Err()}
	case err != nil:
		return &Error{e.name, Denied, err}
	case !allowed:
		return &Error{e.name, Denied, errors.New("denied when asked")}
	}
	return nil
}

func (h *Helm) unusable(name string) error {
	if h.err != nil {
		return &Error{name, Forbidden, fmt.Errorf("nothing runs until the setup is fixed: %w", h.err)}
	}
	return nil
}
