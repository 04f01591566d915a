package helm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

// Effect is a kind of thing that an operation does. It is the author's claim,
// for prompts, scheduling and floors to rely on; nothing enforces it.
type Effect string

// The effects that an operation can declare.
const (
	Read    Effect = "read"
	Write   Effect = "write"
	Exec    Effect = "exec"
	Network Effect = "network"
)

// Spec describes an operation.
type Spec struct {
	// Name holds ASCII letters, digits, "_" and "-".
	Name        string `json:"name"`
	Description string `json:"description"`
	// Signature is derived from the schemas when empty.
	Signature string `json:"signature"`
	// Tags are further words that [Helm.Search] finds the operation by.
	Tags []string `json:"tags"`
	// Effects, if empty, is taken to be all of them, so that any floor applies.
	Effects []Effect `json:"effects"`
	// Default applies when no rule names the operation or its skill.
	Default Permission `json:"default,omitempty"`
	// InputSchema and OutputSchema are JSON Schemas, derived from the handler's
	// types when nil. Set them for enums, recursive types, or tools found at
	// run time. Only input is validated.
	InputSchema  json.RawMessage `json:"input_schema"`
	OutputSchema json.RawMessage `json:"output_schema"`
}

// Op is an operation from In to Out. It carries the types, and a [Helm] carries
// the authority: there is no way to its handler but through one.
type Op[In, Out any] struct{ op *operation }

// AnyOp is an *[Op] of any input and output type.
type AnyOp interface{ untyped() *operation }

// operation is an Op with its types erased, as a Helm holds it.
type operation struct {
	spec   Spec
	shape  func() (*shape, error)
	decode func(json.RawMessage) (any, error)
	handle func(context.Context, any) (any, error)
}

// NewOp defines an operation. A field of In is required unless its json tag has
// omitempty or omitzero, and its jsonschema tag describes it. A mistake in the
// definition shows in [Helm.Err] once the operation is registered.
func NewOp[In, Out any](s Spec, handler func(context.Context, In) (Out, error)) *Op[In, Out] {
	s.Tags = append([]string{}, s.Tags...)
	s.Effects = slices.Clone(s.Effects)
	if len(s.Effects) == 0 {
		s.Effects = []Effect{Read, Write, Exec, Network}
	}
	s.InputSchema = slices.Clone(s.InputSchema)
	s.OutputSchema = slices.Clone(s.OutputSchema)
	return &Op[In, Out]{&operation{
		spec: s,
		shape: sync.OnceValues(func() (*shape, error) {
			if handler == nil {
				return nil, errors.New("the handler is nil")
			}
			if err := s.check(); err != nil {
				return nil, err
			}
			return newShape(s, reflect.TypeFor[In](), reflect.TypeFor[Out]())
		}),
		decode: func(args json.RawMessage) (any, error) {
			var in In
			err := json.Unmarshal(args, &in)
			if _, misfit := errors.AsType[*json.UnmarshalTypeError](err); misfit {
				in = *new(In)
				err = json.Unmarshal(plainIntegers(args), &in)
			}
			return in, err
		},
		handle: func(ctx context.Context, input any) (_ any, err error) {
			defer func() {
				if value := recover(); value != nil {
					err = &PanicError{Value: value, Stack: debug.Stack()}
				}
			}()
			in, _ := input.(In) // fails only for a nil interface, which is the zero In
			return handler(ctx, in)
		},
	}}
}

// Call runs the operation under the policy of h, where it must be registered.
// Any error is an *[Error].
func (o *Op[In, Out]) Call(ctx context.Context, h *Helm, in In) (Out, error) {
	var zero Out
	i := slices.IndexFunc(h.entries, func(e *entry) bool { return e.op == o.op })
	if err := h.unusable(o.op.spec.Name); err != nil {
		return zero, err
	}
	if i < 0 {
		return zero, &Error{o.op.spec.Name, Unknown, errors.New("not registered: pass its skill to Use, and keep the Helm that Use returns")}
	}
	args, err := json.Marshal(in)
	if err != nil {
		return zero, &Error{h.entries[i].name, Invalid, err}
	}
	req, err := h.entries[i].request(args, func(json.RawMessage) (any, error) { return in, nil })
	if err != nil {
		return zero, err
	}
	result, err := h.dispatch(ctx, h.entries[i], req)
	out, _ := result.(Out)
	return out, err
}

func (o *Op[In, Out]) untyped() *operation {
	if o == nil {
		return nil
	}
	return o.op
}

func (s Spec) check() error {
	if err := checkName(s.Name); err != nil {
		return err
	}
	for _, e := range s.Effects {
		if e != Read && e != Write && e != Exec && e != Network {
			return fmt.Errorf("unknown effect %q: use Read, Write, Exec or Network", e)
		}
	}
	return s.Default.check()
}

func checkName(name string) error {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	if name == "" || strings.Trim(name, allowed) != "" {
		return fmt.Errorf(`bad name %q: use letters, digits, "_" and "-"`, name)
	}
	return nil
}
