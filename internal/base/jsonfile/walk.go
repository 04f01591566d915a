package jsonfile

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
)

// walker goes through valid JSON beside the Go type that is to hold it.
type walker struct {
	*Doc
	dec    *json.Decoder
	strict bool
	visit  func(path string, offset int)
}

func (d *Doc) walker() *walker {
	return &walker{Doc: d, dec: json.NewDecoder(strings.NewReader(d.content)), visit: func(string, int) {}}
}

// next is the offset of the next token.
func (w *walker) next() int {
	return len(w.content) - len(strings.TrimLeft(w.content[w.dec.InputOffset():], " \t\r\n,:"))
}

// value checks the next value against t. A nil t takes anything.
func (w *walker) value(path string, t reflect.Type, depth int) error {
	at := w.next()
	w.visit(path, at)
	for t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	opener := w.content[at]
	if opener != '{' && opener != '[' {
		return w.scalar(path, t, at)
	}
	if t != nil && takesAnyShape(t) {
		t = nil
	}
	switch {
	case depth == MaxDepth:
		return w.errorAt(at, path, errTooDeep())
	case t != nil && wanted(t) != found(opener):
		return w.mismatch(path, t, at)
	}
	if _, err := w.dec.Token(); err != nil {
		return err
	}
	members := w.object
	if opener == '[' {
		members = w.array
	}
	if err := members(path, t, depth+1); err != nil {
		return err
	}
	_, err := w.dec.Token()
	return err
}

func takesAnyShape(t reflect.Type) bool {
	return t.Kind() == reflect.Interface || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
}

func (w *walker) scalar(path string, t reflect.Type, at int) error {
	if t == nil {
		return w.dec.Decode(new(json.RawMessage))
	}
	err := w.dec.Decode(reflect.New(t).Interface())
	if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return w.mismatch(path, t, at)
	}
	if err != nil {
		return w.errorAt(at, path, err)
	}
	return nil
}

func (w *walker) array(path string, t reflect.Type, depth int) error {
	if t != nil {
		t = t.Elem()
	}
	for i := 0; w.dec.More(); i++ {
		if err := w.value(fmt.Sprintf("%s[%d]", path, i), t, depth); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) object(path string, t reflect.Type, depth int) error {
	seen := map[string]bool{}
	for w.dec.More() {
		at := w.next()
		token, err := w.dec.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		child := key
		if path != "" {
			child = path + "." + key
		}
		if seen[key] {
			return w.errorAt(at, child, errors.New("appears twice: keep one"))
		}
		seen[key] = true
		member, err := memberType(t, key)
		if err != nil && w.strict {
			return w.errorAt(at, child, err)
		}
		if err := w.value(child, member, depth); err != nil {
			return err
		}
	}
	return nil
}

// memberType is the type that the map or struct t has for key.
func memberType(t reflect.Type, key string) (reflect.Type, error) {
	if t == nil {
		return nil, nil
	}
	if t.Kind() == reflect.Map {
		return t.Elem(), nil
	}
	var names []string
	for _, f := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		embedded := f.Anonymous && name == ""
		if !f.IsExported() || name == "-" || embedded {
			continue
		}
		if name == "" {
			name = f.Name
		}
		if name == key {
			return f.Type, nil
		}
		names = append(names, name)
	}
	return nil, fmt.Errorf("unknown field: %s", Suggest(key, names))
}

func (w *walker) mismatch(path string, t reflect.Type, at int) error {
	got := found(w.content[at])
	if got == "a number" {
		got = text.Line(w.content[at:w.dec.InputOffset()], 30)
	}
	return w.errorAt(at, path, fmt.Errorf("must be %s, not %s", wanted(t), got))
}

func wanted(t reflect.Type) string {
	kind := t.Kind()
	switch {
	case kind == reflect.String, reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return "a string"
	case kind == reflect.Struct, kind == reflect.Map:
		return "an object"
	case kind == reflect.Slice, kind == reflect.Array:
		return "an array"
	case kind == reflect.Bool:
		return "true or false"
	case kind == reflect.Float32, kind == reflect.Float64:
		return "a number"
	}
	return "a whole number"
}

func found(first byte) string {
	switch first {
	case '"':
		return "a string"
	case '{':
		return "an object"
	case '[':
		return "an array"
	case 't', 'f':
		return "true or false"
	}
	return "a number"
}
