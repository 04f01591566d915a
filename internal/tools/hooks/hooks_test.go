//go:build unix

package hooks

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/internal/base/text"
)

func fileWith(matcher, hook string) string {
	return fmt.Sprintf(`{"hooks": {"PreToolUse": [{"matcher": %q, "hooks": [%s]}]}}`, matcher, hook)
}

func TestWhichCallsAHookSees(t *testing.T) {
	for _, c := range []struct {
		matcher, condition, tool, subject string
		want                              bool
	}{
		{"", "", "Read", "", true},
		{"*", "", "Read", "", true},
		{"Edit|Write", "", "Write", "", true},
		{"Edit, Write", "", "Write", "", true},
		{"Edit", "", "NotebookEdit", "", false},
		{"mcp__db__.*", "", "mcp__db__query", "", true},
		{"^Ed", "", "Edit", "", true},
		{"", "Bash", "Bash", "ls", true},
		{"", "Bash(git push *)", "Bash", "git push", true},
		{"", "Bash(git push:*)", "Bash", "make &&\nA=1 git push -f", true},
		{"", "Bash(git push *)", "Bash", "git pushd", false},
		{"", "Bash(git commit*)", "Bash", "git commit -m x", true},
		{"", "Bash(git *)", "Bash", "legit x", false},
		{"", "Edit(*.ts)", "Edit", "/w/src/a.ts", true},
		{"", "Edit(*.ts)", "Edit", "/w/src/a.tsx", false},
		{"", "Edit(/src/**/*.ts)", "Edit", "/w/src/a.ts", true},
		{"", "Edit(*.ts)", "Read", "/w/a.ts", false},
	} {
		file, err := Parse("f", fileWith(c.matcher, fmt.Sprintf(`{"command": "true", "if": %q}`, c.condition)))
		if err != nil || len(file.Hooks) != 1 {
			t.Fatal(file, err)
		}
		if got := file.Hooks[0].fits(Event{Name: PreToolUse, Names: []string{c.tool}, Tool: c.tool, Subject: c.subject}); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestAHookThatCannotRunIsNamed(t *testing.T) {
	for content, want := range map[string]string{
		fileWith("", `{"type": "prompt", "prompt": "x"}`): `its type is "prompt"`,
		fileWith("", `{"type": "command"}`):               "no command",
		fileWith("", `{"command": "x", "async": true}`):   "async",
		fileWith("", `{"command": "echo 'a"}`):            "does not parse",
		fileWith("(?!Read)", `{"command": "x"}`):          "its matcher",
	} {
		file, err := Parse("f", content)
		if err != nil || len(file.Hooks) > 0 || !strings.Contains(strings.Join(file.Skipped, ""), want) {
			t.Errorf("%s gives %+v, %v", content, file, err)
		}
	}
	if _, err := Parse("f", fileWith("", strings.Repeat(`{"command": "x"},`, maxHooks)+"{}")); err == nil {
		t.Error("there is no limit")
	}
}

func TestWhatAHookAnswers(t *testing.T) {
	for command, want := range map[string]struct{ objection, warning string }{
		"echo plain words":                              {},
		"echo no >&2; exit 2":                           {objection: "no"},
		`printf "SEC\001RET" >&2; exit 2`:               {objection: "[REDACTED]"},
		"echo $((6*7)); exit 1":                         {warning: "exit code 1: 42 HINT"},
		"exit 2":                                        {objection: noReason},
		`echo '{"decision": "block", "reason": " "}'`:   {objection: noReason},
		`echo '{"decision": "approve"}'; exit 2`:        {objection: noReason},
		`echo '{broken'; echo no >&2; exit 2`:           {objection: "no"},
		`grep -q '"a && b > c"' && exit 2`:              {objection: noReason},
		`echo '{"decision": "block"}'; exit 1`:          {objection: noReason, warning: "exit code 1"},
		`echo '{broken'`:                                {warning: "not the JSON"},
		"./missing.sh":                                  {warning: "exit code 127"},
		"sh missing.sh":                                 {warning: "missing.sh"},
		`echo "python3: can't open file x" >&2; exit 2`: {warning: "can't open"},
		`echo '{"systemMessage": "hello"}'`:             {warning: "hello"},
		"exec sleep 600":                                {warning: "longer than its timeout"},
	} {
		hook := entry{Command: command}
		if strings.Contains(command, "sleep") {
			hook.Timeout = 0.01
		}
		h, err := hook.compile(PreToolUse, "")
		if err != nil {
			t.Fatal(err)
		}
		var warning string
		r := &Runner{
			Hooks: []Hook{h, h}, Start: exec.Local, Explain: func(string) string { return "HINT" }, Redact: strings.NewReplacer("SECRET", "[REDACTED]").Replace,
			Shell:  func() string { return "sh" },
			Record: func(_ context.Context, do func() error) error { return do() },
			Warn:   func(message string) { warning += message },
		}
		answer := r.Fire(t.Context(), Event{Name: PreToolUse, Input: map[string]json.RawMessage{"command": []byte(`"a && b > c"`)}})
		if answer.Objection != want.objection || answer.Context != "" || !strings.Contains(warning, want.warning) || (warning == "") != (want.warning == "") {
			t.Errorf("%s: %+v, and the warning %q", command, answer, warning)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(fileWith("Edit|Write", `{"type": "command", "command": "a | b", "if": "Bash(git *)", "timeout": 1e-9}`))
	f.Add(fileWith("^a.*", `{"command": "a", "args": ["b"], "timeout": 1e300}`))
	f.Fuzz(func(t *testing.T, content string) {
		file, _ := Parse("f", content)
		for _, h := range file.Hooks {
			h.fits(Event{Name: h.event, Names: []string{"Bash"}, Tool: "Bash", Subject: "git x"})
			if h.timeout <= 0 || h.timeout.Seconds() > maxSeconds {
				t.Fatalf("a timeout of %s", h.timeout)
			}
		}
	})
}

func FuzzReply(f *testing.F) {
	f.Add(`{"continue": false, "hookSpecificOutput": {"additionalContext": "a", "updatedInput": {}}}`, "no", 2)
	f.Fuzz(func(t *testing.T, stdout, stderr string, code int) {
		said, err := readReply(UserPromptSubmit, exec.Result{Stdout: stdout, Stderr: stderr, ExitCode: code})
		var a Answer
		a.add(said, (&Runner{Redact: strings.Clone}).safe)
		if code == 2 && err == nil && a.Objection == "" {
			t.Fatal("a refusal was lost")
		}
		if words := a.Objection + a.Context; len(words) > 2*maxText+200 || text.Clean(words) != words {
			t.Fatalf("passes on %q", words)
		}
	})
}

// What the user reviews gives the same hooks as the file that it stands for.
func TestWhatIsShownIsWhatRuns(t *testing.T) {
	content := fileWith("Edit", `{"command": "a && b", "Command": "c > d", "args": [], "if": "Edit(*.go)", "timeout": 2, "note": "x"}`)
	file, _ := Parse("f", content)
	again, err := Parse("f", file.Understood)
	if err != nil || len(file.Hooks) != 1 || !reflect.DeepEqual(file, again) || !strings.Contains(file.Understood, file.Hooks[0].command) {
		t.Errorf("%+v\n%+v, %v", file, again, err)
	}
}
