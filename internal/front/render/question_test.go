package render

import (
	"testing"

	"github.com/helixcoder/helix/protocol"
)

func TestAQuestionHidesNothing(t *testing.T) {
	for _, c := range []struct{ tool, args, sandbox, want string }{
		{"run_command", `{"command":"ls\nrm a\u001b[2K","cwd":"b"}`, "off", "    $ ls\n      \"rm a\\x1b[2K\"\n    with {cwd=b}\nRun this with no sandbox?"},
		{"call_skill", `{"name":"git.commit","args":{"message":"m"}}`, "full", "    with {args={\"message\":\"m\"}}\nCall git.commit?"},
		{protocol.ReviewTool, "{\"reason\":\"R.\",\"findings\":[\"T had `a`, and now has `b`.\",\"More.\"]}", "full",
			"! R.\n    T\n    - a\n    + b\n    More.\nIs this change to the tests meant?"},
	} {
		details, question := new(Calls).Question(Style{}, protocol.PermissionRequested{Tool: c.tool, Args: []byte(c.args)}, c.sandbox)
		if got := details + question; got != c.want {
			t.Errorf("got\n%s\nwant\n%s", got, c.want)
		}
	}
}

func TestWordsSaidDuringARunAreShown(t *testing.T) {
	if got := (Style{}).Event(protocol.RunSteered{Text: "be\nbrief\x1b[2J"}); got != "\n> be\n> brief\n" {
		t.Errorf("got %q", got)
	}
}
