package acp

import (
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/helixcoder/helix/internal/front/render"
)

// hunk is a stretch of a file before and after a change.
type hunk struct{ before, after []byte }

// diffContent turns one file's unified diff into the old and new text of each
// hunk. The file itself is not read, since only the diff has been redacted. What
// cannot be shown that way, such as a diff that was cut short, stays text.
func diffContent(path, diff string) []sdk.ToolCallContent {
	hunks := parseHunks(diff)
	if path == "" || len(hunks) == 0 {
		return []sdk.ToolCallContent{sdk.ToolContent(sdk.TextBlock(render.Fenced("diff", diff)))}
	}
	if strings.HasPrefix(diff, "--- /dev/null\n") {
		return []sdk.ToolCallContent{sdk.ToolDiffContent(path, string(hunks[0].after))}
	}
	content := make([]sdk.ToolCallContent, len(hunks))
	for i, h := range hunks {
		content[i] = sdk.ToolDiffContent(path, string(h.after), string(h.before))
	}
	return content
}

// parseHunks returns nil if a line after the header belongs to no hunk.
func parseHunks(diff string) []hunk {
	const unended = "\x00\n" // ends a line that has no newline; an event's text has no NUL
	var hunks []hunk
	for line := range strings.Lines(strings.ReplaceAll(diff, "\n\\ No newline at end of file\n", unended)) {
		if strings.HasPrefix(line, "@@ ") {
			hunks = append(hunks, hunk{})
			continue
		}
		if len(hunks) == 0 {
			continue
		}
		h := &hunks[len(hunks)-1]
		body := strings.TrimSuffix(line[1:], unended)
		switch line[0] {
		case ' ':
			h.before = append(h.before, body...)
			h.after = append(h.after, body...)
		case '-':
			h.before = append(h.before, body...)
		case '+':
			h.after = append(h.after, body...)
		default:
			return nil
		}
	}
	return hunks
}
