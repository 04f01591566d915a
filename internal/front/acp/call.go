package acp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/front/render"
	"github.com/helixcoder/helix/protocol"
)

const maxTitle = 200

// toolCall is a call or a test run as an editor shows it.
type toolCall struct {
	title string
	kind  sdk.ToolKind
	path  string // absolute; empty unless the call is about one file of the workspace
	args  json.RawMessage
	// reads are the titles of the reads inside it, which a subagent or a script made.
	reads []string
	// folded says that it is shown only among its parent's reads.
	folded bool
}

func describe(cwd string, call protocol.ToolRequested) toolCall {
	var args struct{ Path, Pattern, Command, Query, Name, Task, Agent string }
	_ = json.Unmarshal(call.Args, &args) // wrong arguments only make a poorer title
	titled := func(kind sdk.ToolKind, verb, subject string) toolCall {
		return toolCall{title: text.Line(verb+" "+subject, maxTitle), kind: kind, args: call.Args}
	}
	onFile := func(kind sdk.ToolKind, verb string) toolCall {
		described := titled(kind, verb, args.Path)
		described.path = inside(cwd, args.Path)
		return described
	}
	switch call.Tool {
	case "read_file":
		return onFile(sdk.ToolKindRead, "Read")
	case "write_file":
		return onFile(sdk.ToolKindEdit, "Write")
	case "edit_file":
		return onFile(sdk.ToolKindEdit, "Edit")
	case "delete_file":
		return onFile(sdk.ToolKindDelete, "Delete")
	case "list_files":
		return titled(sdk.ToolKindSearch, "List", cmp.Or(args.Path, "files"))
	case "search_files":
		return titled(sdk.ToolKindSearch, "Search for", args.Pattern)
	case "search_skills":
		return titled(sdk.ToolKindSearch, "Search skills for", args.Query)
	case "run_command":
		return titled(sdk.ToolKindExecute, "Run", args.Command)
	case "delegate":
		return titled(sdk.ToolKindThink, "Ask "+cmp.Or(args.Agent, "a subagent")+":", args.Task)
	case "call_skill":
		return titled(sdk.ToolKindOther, "Call", args.Name)
	}
	return titled(sdk.ToolKindOther, call.Tool, args.Path)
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
	case test.Kind == protocol.ProbeRetry:
		verb = "Test once more"
	case test.Kind == protocol.ProbeControl:
		verb = "Test a copy"
	case test.Iteration == 0:
		verb = "Test before any change"
	}
	return toolCall{title: text.Line(verb+": "+test.Command, maxTitle), kind: sdk.ToolKindExecute}
}

func outputContent(output string) []sdk.ToolCallContent {
	if output == "" {
		return nil
	}
	return []sdk.ToolCallContent{sdk.ToolContent(sdk.TextBlock(render.Fenced("", text.Clean(output))))}
}

// readsContent lists the latest of a call's inner reads.
func (c toolCall) readsContent() []sdk.ToolCallContent {
	lines := c.reads
	if earlier := len(lines) - maxListed; earlier > 0 {
		lines = append([]string{fmt.Sprintf("(%d earlier)", earlier)}, lines[earlier:]...)
	}
	return outputContent(strings.Join(lines, "\n"))
}
