package plugins

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/model/picture"
)

const (
	maxSchema = 64 << 10 // bytes; a larger one is simplified
	maxResult = 1 << 20  // bytes; the middle of a longer one is left out
)

// operation wraps a tool. Its effect is Exec whatever the server hints: the
// server is a program outside the sandbox, and nothing checks its claims.
//
// A schema that helm cannot use would stop every operation of the Helm, so each
// is tried alone first, and replaced by a looser one. The server still validates.
func (c *connection) operation(name string, tool *mcp.Tool) (op helm.AnyOp) {
	handler := func(ctx context.Context, args json.RawMessage) (string, error) {
		result, err := c.call(ctx, &mcp.CallToolParams{Name: tool.Name, Arguments: args})
		if err != nil {
			return "", err
		}
		// The session's redactor does not know the secrets that this server was given.
		said := text.Clip(c.redactor.String(resultText(ctx, result)), maxResult)
		if result.IsError {
			return "", errors.New(cmp.Or(said, "the tool failed, and did not say why"))
		}
		return said, nil
	}
	for _, schema := range []any{rewriteSchema(tool.InputSchema), loosen(tool.InputSchema), map[string]any{"type": "object"}} {
		object, _ := schema.(map[string]any)
		encoded, err := json.Marshal(schema)
		if err != nil || len(encoded) > maxSchema || object["type"] != "object" {
			continue
		}
		op = helm.NewOp(helm.Spec{
			Name: name, Description: text.Line(cmp.Or(tool.Description, tool.Title, tool.Name), maxDescription),
			Effects: []helm.Effect{helm.Exec}, Default: helm.Ask, InputSchema: encoded,
		}, handler)
		if helm.New(helm.Config{}).Use(helm.Skill{Name: c.name, Ops: []helm.AnyOp{op}}).Err() == nil {
			break
		}
	}
	return op
}

// resultText is a result as a model can read it: what is neither text nor an image is only named.
func resultText(ctx context.Context, result *mcp.CallToolResult) string {
	show := func(mimeType string, data []byte) string {
		if result.IsError || !strings.HasPrefix(mimeType, "image/") { // an error is only text
			return notShown(mimeType, data)
		}
		label, err := picture.Show(ctx, data)
		if err != nil {
			return notShown(mimeType, data) + " (" + err.Error() + ")"
		}
		return cmp.Or(label, notShown(mimeType, data))
	}
	var parts []string
	for _, content := range result.Content {
		switch c := content.(type) {
		case *mcp.TextContent:
			parts = append(parts, c.Text)
		case *mcp.ImageContent:
			parts = append(parts, show(c.MIMEType, c.Data))
		case *mcp.AudioContent:
			parts = append(parts, notShown(c.MIMEType, c.Data))
		case *mcp.ResourceLink:
			parts = append(parts, fmt.Sprintf("[%s](%s)", c.Name, c.URI))
		case *mcp.EmbeddedResource:
			if r := c.Resource; r != nil {
				parts = append(parts, r.URI+"\n"+cmp.Or(r.Text, show(r.MIMEType, r.Blob)))
			}
		}
	}
	if result.StructuredContent != nil && !repeats(strings.Join(parts, "\n"), result.StructuredContent) {
		encoded, _ := json.Marshal(result.StructuredContent) // it came as JSON
		parts = append(parts, string(encoded))
	}
	return strings.Join(parts, "\n")
}

// repeats reports whether a result's text holds its structured content, as it
// should, and does not merely sum it up.
func repeats(said string, structured any) bool {
	var parsed any
	if json.Unmarshal([]byte(said), &parsed) == nil && reflect.DeepEqual(parsed, structured) {
		return true
	}
	known := map[string]bool{}
	for word := range words(said) {
		known[word] = true
	}
	return said != "" && hasValues(known, structured)
}

// hasValues reports whether every word of every value in a piece of JSON is known.
func hasValues(known map[string]bool, value any) bool {
	isMissing := func(item any) bool { return !hasValues(known, item) }
	switch v := value.(type) {
	case map[string]any:
		return hasValues(known, slices.Collect(maps.Values(v)))
	case []any:
		return !slices.ContainsFunc(v, isMissing)
	case string:
		return !slices.ContainsFunc(slices.Collect(words(v)), func(word string) bool { return !known[word] })
	}
	literal, _ := json.Marshal(value) // it came as JSON
	return hasValues(known, string(literal))
}

func words(s string) iter.Seq[string] {
	return strings.FieldsFuncSeq(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func notShown(mimeType string, data []byte) string {
	return fmt.Sprintf("[%s, %s, not shown]", cmp.Or(mimeType, "data"), text.Size(int64(len(data))))
}
