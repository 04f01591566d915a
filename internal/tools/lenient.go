package tools

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/base/text"
)

// This file forgives slips in the form of a call, never in its meaning. What it
// does not recognise stays as it is, for validation to explain.

// otherNames are what other agents call our fields, in lower case and without
// underscores. Models bring them along from their training.
var otherNames = map[string][]string{
	"path":        {"filepath", "file", "filename", "absolutepath", "targetfile", "dirpath", "directory", "dir"},
	"old":         {"oldstring", "oldstr", "oldtext", "search"},
	"new":         {"newstring", "newstr", "newtext", "replace", "replacement"},
	"all":         {"replaceall", "allowmultiple"},
	"content":     {"contents", "filetext", "text"},
	"offset":      {"startline"},
	"limit":       {"headlimit"},
	"ignore_case": {"-i"},
	"pattern":     {"regex", "query"},
	"glob":        {"include", "pattern"},
	"context":     {"-c", "contextlines"},
	"command":     {"cmd"},
	"cwd":         {"workdir", "dirpath", "directory"},
	"timeout_s":   {"timeout"},
	"background":  {"runinbackground", "isbackground"},
	"tests":       {"test", "names", "files"},
	"summary":     {"message", "result"},
	"task":        {"prompt"},
	"agent":       {"subagenttype"},
	"code":        {"script"},
	"args":        {"arguments", "parameters", "input"},
}

// needless are fields of other agents' tools that change nothing here: a note for
// the user, or a choice of how matches are shown.
var needless = []string{"description", "explanation", "justification", "-n", "output_mode"}

// A form is the part of a JSON Schema that says what a value should look like.
type form struct {
	Type       json.RawMessage // a name, or a list of names
	Properties map[string]form
	Required   []string
	Items      *form
	Others     json.RawMessage `json:"additionalProperties"`
}

func (f form) takes(kind string) bool { return bytes.Contains(f.Type, []byte(kind)) }

// closed reports whether an object may have only its listed fields.
func (f form) closed() bool { return string(f.Others) == "false" }

// forgive returns args in the form that schema asks for, as far as that is sure.
func forgive(args, schema json.RawMessage) json.RawMessage {
	var f form
	if json.Unmarshal(schema, &f) != nil {
		return args
	}
	return f.fit("", args)
}

// fit mends the value of the field with this name.
func (f form) fit(name string, value json.RawMessage) json.RawMessage {
	var quoted string
	isQuoted := bytes.HasPrefix(value, []byte(`"`)) && json.Unmarshal(value, &quoted) == nil
	switch {
	case f.Type == nil:
		return value
	case f.takes("string"):
		return asText(name, value)
	case isQuoted:
		value = f.unquote(quoted)
	}
	switch {
	case f.takes("object"):
		return f.fitObject(value)
	case f.takes("array") && f.Items != nil:
		return f.fitList(name, value)
	}
	return value
}

// unquote reads a number, a boolean, a list or an object that came as a string.
func (f form) unquote(quoted string) json.RawMessage {
	inner := strings.TrimSpace(quoted)
	switch {
	case f.takes("boolean") && slices.Contains([]string{"true", "false"}, strings.ToLower(inner)):
		return json.RawMessage(strings.ToLower(inner))
	case f.takes("array") && !strings.HasPrefix(inner, "["):
		return encode([]string{quoted})
	case json.Valid([]byte(inner)):
		return json.RawMessage(inner)
	}
	return encode(quoted)
}

// asText takes a file's content that came as a JSON object, and a command that came as its words.
func asText(name string, value json.RawMessage) json.RawMessage {
	var indented bytes.Buffer
	var words []string
	switch {
	case name == "content" && bytes.HasPrefix(value, []byte("{")) && json.Indent(&indented, value, "", "  ") == nil:
		return encode(indented.String() + "\n")
	case name == "command" && json.Unmarshal(value, &words) == nil && len(words) > 0:
		return encode(commandOf(words))
	}
	return value
}

func commandOf(words []string) string {
	if len(words) == 1 {
		return words[0]
	}
	return shell.Join(words)
}

func (f form) fitList(name string, value json.RawMessage) json.RawMessage {
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil {
		return value
	}
	for i, item := range items {
		items[i] = f.Items.fit(name, item)
	}
	return encode(items)
}

func (f form) fitObject(value json.RawMessage) json.RawMessage {
	var given map[string]json.RawMessage
	if json.Unmarshal(value, &given) != nil || given == nil {
		return value
	}
	mended := map[string]json.RawMessage{}
	for key, value := range given {
		name := f.ownName(key, given)
		if _, twice := mended[name]; twice {
			name = key
		}
		field, known := f.Properties[name]
		switch {
		case !known && f.closed() && (isEmpty(value) || slices.Contains(needless, key)):
		case !known:
			mended[name] = value
		case isEmpty(value) && !slices.Contains(f.Required, name) && !field.means(value):
		case name == "timeout_s" && name != key:
			mended[name] = inSeconds(field.fit(name, value))
		default:
			mended[name] = field.fit(name, value)
		}
	}
	if _, paged := f.Properties["limit"]; paged && f.closed() {
		limitFromEndLine(mended)
	}
	return encode(mended)
}

// limitFromEndLine turns the last line to read into a count of lines.
func limitFromEndLine(fields map[string]json.RawMessage) {
	first, _ := strconv.Atoi(string(fields["offset"]))
	first = max(first, 1)
	last, _ := strconv.Atoi(strings.Trim(string(fields["end_line"]), `"`))
	if last >= first && fields["limit"] == nil {
		fields["limit"] = encode(last - first + 1)
		delete(fields, "end_line")
	}
}

// ownName returns our name for a key, if it has one that was not given too.
func (f form) ownName(key string, given map[string]json.RawMessage) string {
	if _, known := f.Properties[key]; known || !f.closed() {
		return key
	}
	plain := func(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "") }
	for name := range f.Properties {
		same := plain(name) == plain(key) || slices.Contains(otherNames[name], plain(key))
		if _, taken := given[name]; same && !taken {
			return name
		}
	}
	return key
}

func isEmpty(value json.RawMessage) bool {
	return slices.Contains([]string{"null", `""`, "[]", "{}"}, string(value))
}

// means reports whether an empty value is a proper one of this form.
func (f form) means(empty json.RawMessage) bool {
	kinds := map[string]string{"null": "null", `""`: "string", "[]": "array", "{}": "object"}
	return f.Type == nil || f.takes(kinds[string(empty)])
}

// inSeconds reads a "timeout", which some agents give in milliseconds.
func inSeconds(timeout json.RawMessage) json.RawMessage {
	const hour = 3600
	if n, err := strconv.Atoi(string(timeout)); err == nil && n > hour {
		return encode(n / 1000)
	}
	return timeout
}

func encode[T any](value T) json.RawMessage {
	encoded, _ := text.JSON(value) // only strings, numbers and JSON that was decoded before
	return encoded
}
