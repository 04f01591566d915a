// Package jsonfile reads JSON files that people write and save. It is stricter
// than encoding/json, which lets a misspelt or repeated key pass in silence, and
// its errors name the file, the line and the field.
package jsonfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
)

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 32

// Doc is a parsed file, kept so that later errors can point into it.
type Doc struct {
	name, content string
}

// Read is [Parse] on a file of at most limit bytes, in any usual encoding.
func Read(path string, limit int, into any) (*Doc, error) {
	content, err := text.ReadFile(path, limit)
	if err != nil {
		return nil, err
	}
	return Parse(path, content, into)
}

// Parse decodes content into the value that into points to. A key that no field
// has, or that appears twice, is an error. name is the file's, for errors.
func Parse(name, content string, into any) (*Doc, error) {
	return parse(&Doc{name, content}, into, true)
}

// ParseLenient is [Parse] for formats that others extend: it skips unknown keys.
func ParseLenient(name, content string, into any) (*Doc, error) {
	return parse(&Doc{name, content}, into, false)
}

func parse(d *Doc, into any, strict bool) (*Doc, error) {
	if strings.TrimSpace(d.content) == "" {
		return nil, d.errorAt(0, "", errors.New("the file is empty, and must hold JSON"))
	}
	err := json.Unmarshal([]byte(d.content), into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, d.syntaxError(syntax)
	}
	w := d.walker()
	w.strict = strict
	if err := w.value("", reflect.TypeOf(into), 0); err != nil {
		return nil, err
	}
	if err != nil {
		return nil, d.errorAt(0, "", err)
	}
	return d, nil
}

// Errorf returns an error about a field, such as "tasks[3].grade.type", with its
// file and line. A field that is absent gets the line of its nearest parent.
func (d *Doc) Errorf(field, format string, args ...any) error {
	var offset, longest int
	w := d.walker()
	w.visit = func(path string, at int) {
		holdsField := field == path || strings.HasPrefix(field, path+".") || strings.HasPrefix(field, path+"[")
		if holdsField && len(path) >= longest {
			offset = at
			longest = len(path)
		}
	}
	_ = w.value("", nil, 0) // it has been walked once already
	return d.errorAt(offset, field, fmt.Errorf(format, args...))
}

func (d *Doc) errorAt(offset int, field string, err error) error {
	line := 1 + strings.Count(d.content[:offset], "\n")
	if field == "" {
		return fmt.Errorf("%s:%d: %w", d.name, line, err)
	}
	return fmt.Errorf("%s:%d: %s: %w", d.name, line, text.Line(field, 200), err)
}

// syntaxError rewords the slips that people make most.
func (d *Doc) syntaxError(err *json.SyntaxError) error {
	at := min(max(int(err.Offset)-1, 0), len(d.content)-1)
	message := err.Error()
	c := d.content[at]
	switch {
	case strings.Contains(message, "max depth"):
		return d.errorAt(at, "", errTooDeep())
	case strings.Contains(message, "unexpected end"):
		message = "the file ends early: close every bracket and quote"
	case c == '/' || c == '#':
		message += " (JSON has no comments)"
	case (c == '}' || c == ']') && strings.HasSuffix(strings.TrimSpace(d.content[:at]), ","):
		message = fmt.Sprintf("remove the comma before %q", c)
	}
	return d.errorAt(at, "", fmt.Errorf("not valid JSON: %s", message))
}

func errTooDeep() error {
	return fmt.Errorf("nested deeper than the limit of %d levels", MaxDepth)
}
