package render

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/protocol"
)

// Question puts a gate in plain words. details is all that a person must see to
// answer: the whole diff or command, and every other argument in full.
func (c *Calls) Question(s Style, p protocol.PermissionRequested, sandbox string) (details, question string) {
	c.diffShown = p.Call
	var args struct {
		protocol.Review
		Path, Command, Name string
	}
	_ = json.Unmarshal(p.Args, &args) // whatever is missed here shows among the rest
	named := ""                       // the argument that the words give
	switch p.Tool {
	case protocol.ReviewTool:
		for _, finding := range args.Findings {
			details += indent(s.finding(text.Line(finding, maxSentence)))
		}
		return s.Paint(Yellow, "! "+text.Line(args.Reason, maxSentence)) + "\n" + details, "Is this change to the tests meant?"
	case "write_file", "edit_file", "delete_file":
		named = "path"
		verb := map[string]string{"write_file": "Write ", "edit_file": "Edit ", "delete_file": "Delete "}[p.Tool]
		question = verb + Name(args.Path) + "?"
	case "run_command":
		named = "command"
		if !c.justShowed(s, p.Call, args.Command) {
			details = s.command(args.Command)
		}
		where := map[string]string{"full": "in the sandbox", "partial": "in a partial sandbox"}
		question = "Run this " + cmp.Or(where[sandbox], "with no sandbox") + "?"
	case "call_skill":
		named = "name"
		question = "Call " + Name(args.Name) + "?"
	default:
		question = "Call " + Name(p.Tool) + "?"
	}
	details += indent(s.change(p.Tool, p.Diff))
	if rest := arguments(p.Args, 0, func(name string) bool { return name == named || p.Diff != "" && inDiff(name) }); rest != "{}" {
		details += indent("with " + rest)
	}
	return details, question
}

// justShowed reports whether the last line is that of this call, and has the whole command.
func (c *Calls) justShowed(s Style, id, command string) bool {
	call := c.open[id]
	return call != nil && c.within == id && call.Class == protocol.ClassExec && strings.Contains(s.called(call.ToolRequested, ""), command)
}

func (s Style) command(command string) (lines string) {
	prompt := "$ "
	for line := range strings.Lines(command) {
		line = strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")
		lines += indent(s.Paint(Bold, prompt+Name(line)))
		prompt = "  "
	}
	return lines
}

// finding sets an assertion as it was above the same as it is.
func (s Style) finding(sentence string) string {
	where, both, _ := strings.Cut(sentence, " had `")
	was, is, found := strings.Cut(both, "`, and now has `")
	if !found {
		return sentence
	}
	return where + "\n" + s.Paint(Red, "- "+was) + "\n" + s.Paint(Green, "+ "+strings.TrimSuffix(is, "`."))
}
