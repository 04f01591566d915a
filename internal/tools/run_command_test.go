//go:build unix

package tools

import (
	"os"
	"testing"

	"github.com/helixcoder/helix/internal/policy"
)

func TestCommandsAsModelsWriteThem(t *testing.T) {
	b := newBench(t, files{"sub/a.txt": "ALPHA\nBETA\n"}, policy.Config{AllowExec: true})
	for _, command := range []string{
		"cd sub && cat *.txt 2>&1 | tail -n 1",
		"WORD=BETA sh -c 'echo $WORD'",
		"cat <<END\nBETA\nEND",
		"# a remark\ngrep B sub/a.txt",
		"tail -n 1 sub/?.txt",
		`echo "$(tail -n 1 sub/a.txt)"`,
	} {
		if o := b.ok("run_command", args{"command": command}); o.Output != "BETA" {
			t.Errorf("%s printed %q", command, o.Output)
		}
	}
	b.ok("run_command", args{"command": "cat a.txt", "cwd": "sub"}, "ALPHA")
	b.fails("run_command", args{"command": "echo a; rm -rf sub"}, "always refused")
	if o := b.fails("run_command", args{"command": "echo 'a"}, "does not parse"); o.Denied {
		t.Error("a slip of syntax counts as a denial")
	}
}

func TestAllowRulesMustCoverEveryPartOfALine(t *testing.T) {
	rules := policy.Config{AllowExec: true, Allow: []string{"exec.run(echo *)", "exec.run(cat *)", "exec.run(find *)", "write(out/**)"}}
	for command, asks := range map[string]bool{
		"echo a && echo b | cat":           false,
		"echo a 2>&1 >/dev/null":           false,
		"cd out && echo a > made":          false,
		"cat out/*":                        false,
		"sh -c 'echo a'":                   false,
		"echo a && touch made":             true,
		"echo $(touch made)":               true,
		"cat <(touch made)":                true,
		"cat <<END\n$(touch made)\nEND":    true,
		"echo a > made":                    true,
		"echo a >> out/../made":            true,
		"echo a > out/$NAME":               true,
		"echo a > link/made":               true,
		"> made":                           true,
		"cd / && echo a":                   true,
		"PATH=. echo a":                    true,
		"export PATH=.; echo a":            true,
		"for PATH in .; do echo; done":     true,
		"echo() { cat; }; echo":            true,
		"find . $(echo -print)":            true,
		`echo; find . -exec touch made \;`: true,
		"echo a > out/link/made":           true,
	} {
		b := newBench(t, files{"out/keep": "", "src/keep": ""}, rules)
		must(t, os.Symlink("../src", b.path("out/link")))
		b.atGate = func() error { return &Declined{Message: "no"} }
		b.Call(t.Context(), toCall("run_command", args{"command": command}))
		if got := len(b.asked) > 0; got != asks {
			t.Errorf("%q asks: %v", command, got)
		}
	}
}
