package acp

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/protocol"
)

const maxTitle = 200

// toolCall is a call or a test run as an editor shows it.
type toolCall struct {
	title string
	kind  sdk.ToolKind
	path  string // absolute; empty unless the call is about one file of the workspace
	args  json.RawMessage
}

func describe(cwd string, call protocol.ToolRequested) toolCall {
	var args struct{ Path, Pattern, Command, Query, Name string }
	_ = json.Unmarshal(call.Args, &args) // wrong arguments only make a poorer title
	verb, subject, kind := call.Tool, args.Path, sdk.ToolKindOther
	switch call.Tool {
	case "read_file":
		verb, kind = "Read", sdk.ToolKindRead
	case "write_file":
		verb, kind = "Write", sdk.ToolKindEdit
	case "edit_file":
		verb, kind = "Edit", sdk.ToolKindEdit
	case "delete_file":
		verb, kind = "Delete", sdk.ToolKindDelete
	case "list_files":
		verb, subject, kind = "List", cmp.Or(args.Path, "files"), sdk.ToolKindSearch
	case "search_files":
		verb, subject, kind = "Search for", args.Pattern, sdk.ToolKindSearch
	case "search_skills":
		verb, subject, kind = "Search skills for", args.Query, sdk.ToolKindSearch
	case "run_command":
		verb, subject, kind = "Run", args.Command, sdk.ToolKindExecute
	case "call_skill":
		verb, subject = "Call", args.Name
	}
	described := toolCall{title: text.Line(verb+" "+subject, maxTitle), kind: kind, args: call.Args}
	if kind == sdk.ToolKindRead || kind == sdk.ToolKindEdit || kind == sdk.ToolKindDelete {
		described.path = inside(cwd, args.Path)
	}
	return described
}

// inside returns path as an absolute one, or "" if it leaves the workspace: an
// editor that follows the agent opens whatever it is given.
func inside(cwd, path string) string {
	if filepath.IsAbs(path) {
		path, _ = filepath.Rel(cwd, path)
	}
	if !filepath.IsLocal(path) {
		return ""
	}
	return filepath.Join(cwd, path)
}

func describeTest(test protocol.VerifyStarted) toolCall {
	verb := "Test"
	switch {
	case test.Kind == protocol.ProbeQuick:
		verb = "Quick test"
	case test.Kind == protocol.ProbeOriginalTests:
		verb = "Test with the original tests"
	case test.Kind == protocol.ProbeOldCode:
		verb = "Test the old code"
	case test.Iteration == 0:
		verb = "Test before any change"
	}
	return toolCall{title: text.Line(verb+": "+test.Command, maxTitle), kind: sdk.ToolKindExecute}
}

func outputContent(output string) []sdk.ToolCallContent {
	if output == "" {
		return nil
	}
	return []sdk.ToolCallContent{sdk.ToolContent(sdk.TextBlock(fenced("", text.Clean(output))))}
}

// fenced is a Markdown code block that no line of body can end.
func fenced(language, body string) string {
	longest, run := 0, 0
	for i := range len(body) {
		if run++; body[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", max(3, longest+1))
	return fence + language + "\n" + strings.TrimSuffix(body, "\n") + "\n" + fence
}
