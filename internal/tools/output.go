package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
)

// runAsJSON runs an operation that has no wording of its own.
func runAsJSON[In any](ctx context.Context, c *call, _ In) (Outcome, error) {
	result, err := c.helm.Call(ctx, c.op.Name, c.request.Args)
	if err != nil {
		return Outcome{}, err
	}
	shown := c.Box.masks.apply(text.Clean(c.Box.showJSON(result)))
	if len(shown) > maxPage {
		shown = text.Clip(shown, maxPage) + "\n[the result was cut: ask for less]"
	}
	return Outcome{Output: cmp.Or(shown, "[no output]"), value: result}, nil
}

// showJSON puts text of several lines, such as a patch, after the rest and
// without escapes, which a model would copy into its edits.
func (b *Box) showJSON(result json.RawMessage) string {
	var plain string
	if json.Unmarshal(result, &plain) == nil {
		return plain
	}
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(result, &fields) // not every result is an object
	var texts strings.Builder
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		var value string
		if json.Unmarshal(fields[name], &value) == nil && strings.ContainsAny(value, "\n\x00") {
			fmt.Fprintf(&texts, "\n%s:\n%s", name, readable(value))
			delete(fields, name)
		}
	}
	if texts.Len() > 0 {
		result, _ = json.Marshal(fields)
	}
	return string(b.config.Redactor.JSON(result)) + texts.String()
}

// readable is output as a terminal would have left it: without colours, and with
// only the last state of a progress bar.
func readable(output string) string {
	if isBinary(output) {
		return "[binary data, not shown]"
	}
	lines := strings.Split(strings.ReplaceAll(output, "\x00", "\n"), "\n")
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		lines[i] = line[strings.LastIndexByte(line, '\r')+1:]
	}
	return text.Clean(strings.Join(lines, "\n"))
}

// hideBinary leaves only the type and size of binary output. It needs the very
// bytes, which JSON would change.
func hideBinary(stream string, cut bool) string {
	if !isBinary(stream) {
		return stream
	}
	size := text.Size(int64(len(stream)))
	if cut {
		size = "at least " + size
	}
	return fmt.Sprintf("[binary data, not shown: %s, %s]", http.DetectContentType([]byte(stream)), size)
}

// isBinary lets a few NULs pass, which may separate records as in git's -z.
func isBinary(s string) bool {
	odd := strings.ContainsAny(s, "\x01\x02\x03\x04\x05\x06\uFFFD") || strings.Contains(s, "\x00\x00\x00")
	return odd && strings.ContainsRune(s, 0)
}
