package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helixcoder/helix/helm"
)

func attended(t *testing.T, c Config) *Policy {
	c.AskExec = true
	c.Workspace = t.TempDir()
	_ = os.Symlink(t.TempDir(), filepath.Join(c.Workspace, "link"))
	_ = os.Mkdir(filepath.Join(c.Workspace, "src"), 0o700)
	_ = os.Symlink(t.TempDir(), filepath.Join(c.Workspace, "src", "out"))
	_ = os.WriteFile(filepath.Join(c.Workspace, "notes"), nil, 0o600)
	p := mustNew(t, c)
	p.FreeLookups()
	return p
}

func TestLookups(t *testing.T) {
	p := attended(t, Config{})
	for want, commands := range map[bool][]string{
		true: {
			"git status --short", "git log --oneline main..HEAD", "git diff HEAD~1 -- a.go", "git branch -a", "ls -la " + string(p.workspace),
			"sed -n 1,20p a.go 'my notes'", "rg -n foo src", "find . -name *.go", "sh -c 'cd src && grep -c x *.go 2>/dev/null | sort -n | tail -3'",
		},
		false: {
			"git commit -m x", "git -c core.pager=x log", "git diff --output=a", "git grep -Ovi x", "git branch new", "./ls", "env ls",
			"cat /etc/hosts", "cat ../a", "ls ~", "cat link/a", "grep --file=/etc/hosts a", "sed -i s/a/b/ a", "sed -n 1p a -i", "sed -n 1wb a",
			"sort -uo a b", "uniq a b", "tail -f a", "rg --pre x y", "find . -fprint a", "find . -exec touch {} +",
			"sh -c 'ls > a'", "sh -c 'ls; touch a'", "sh -c 'cat $X'", "sh -c 'PATH=. ls'", "sh -c 'ls $(touch a)'", "sh -c 'cat < /etc/hosts'",
			"sed -n '1p; etouch' a", "sed -n '1p; wb' a", "sort --files0-from=a", "sh -c 'cat < $HOME/a'", "sh -c 'cat < ~root/a'",
			"sh -c 'cat < $(dirname $(pwd))'", "sh -c 'cat <<< $X'", "sh -c 'cd link && grep -r x'", "sh -c 'cd ~root && grep -r x'",
			"sh -c 'cd src && cd out && grep -r x'",
		},
	} {
		for _, command := range commands {
			d := p.Decide(action("exec.run "+command), helm.Ask)
			if d.Lookup != want || (d.Permission == helm.Allow) != want {
				t.Errorf("%s: %+v", command, d)
			}
		}
	}
	if d := attended(t, Config{Deny: []string{"exec.run(ls)"}}).Decide(action("exec.run ls"), helm.Ask); d.Permission != helm.Deny {
		t.Errorf("a deny rule: %+v", d)
	}
	if d := mustNew(t, Config{AllowExec: true}).Decide(action("exec.run ls"), helm.Ask); d.Permission != helm.Ask {
		t.Errorf("unless lookups are freed: %+v", d)
	}
}

func TestPrefixes(t *testing.T) {
	for command, want := range map[string]string{
		"go test ./... -run X":        "go test *",
		"npm run lint -- --fix":       "npm run lint *",
		"python -m pytest -x":         "python -m pytest *",
		"python tools/gen.py a":       "python tools/gen.py *",
		"pytest -x":                   "pytest *",
		"touch notes":                 "touch *",
		"timeout 5 go vet":            "timeout 5 go *",
		"sh -c 'go vet | tail; make'": "go vet *, make *",
		"python -c print(1)":          "",
		"sh -c 'go test > out'":       "",
		"sh -c 'go test $X'":          "",
	} {
		rules := strings.Join(attended(t, Config{}).Prefixes(action("exec.run "+command)), ", ")
		if got := strings.NewReplacer("exec.run(", "", ")", "").Replace(rules); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestFutileRules(t *testing.T) {
	for rule, want := range map[string]string{
		"write": "", "write(docs/**)": "", "exec.run(go test *)": "", "weather.*": "", "git.*": "",
		"exec": "any program", "exec.run(sh *)": "any program", "network": "--allow-net", "exec.run(rm -r *)": "always refused",
		"exec.run(git commit *)": "git.*", "exec.run(git push *)": "--allow-net", "write(.env)": "secrets", "write(gen/a.go)": "write(gen/**)",
	} {
		p := attended(t, Config{Allow: []string{rule}, Deny: []string{"write(gen/**)"}})
		if got := p.Futile(rule); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", rule, got, want)
		}
		if d := p.Decide(action("exec.run sh build.sh"), helm.Ask); d.Permission != helm.Ask {
			t.Errorf("%s lifts the gate from any program", rule)
		}
	}
}
