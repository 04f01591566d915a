package policy

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/protocol"
)

// action reads "OP ARGUMENTS". An operation that is not built in is a plugin's.
var someTools = []Tool{
	{"read_file", "fs.read"}, {"list_files", "fs.list"}, {"search_files", "fs.search"}, {"write_file", "fs.write"},
	{"edit_file", "fs.edit"}, {"delete_file", "fs.remove"}, {"run_command", "exec.run"}, {"search_skills", ""}, {"call_skill", ""},
}

func action(s string) Action {
	op, rest, _ := strings.Cut(s, " ")
	a := Action{Op: op, Effects: []helm.Effect{classOfBuiltin(op)}}
	switch a.Effects[0] {
	case "":
		a.Effects[0] = helm.Exec
	case helm.Exec:
		a.Command = rest
	case helm.Network:
		a.URL = rest
	default:
		a.Paths = strings.Fields(rest)
	}
	return a
}

func mustNew(t testing.TB, c Config) *Policy {
	t.Helper()
	c.Plugins = []string{"weather"}
	c.Tools = someTools
	p, err := New(c)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func atFloor(p *Policy, a Action) bool {
	_, err := p.examine(a)
	return err != nil
}

// A ruleCase lists actions, with " | " between them, that a rule covers and misses.
type ruleCase struct{ rule, covers, misses string }

func (c ruleCase) check(t *testing.T, p *Policy, covered helm.Permission) {
	t.Helper()
	for want, actions := range map[helm.Permission]string{covered: c.covers, helm.Ask: c.misses} {
		for s := range strings.SplitSeq(actions, " | ") {
			if d := p.Decide(action(s), helm.Ask); d.Permission != want || atFloor(p, action(s)) {
				t.Errorf("%s: %s: got %+v, want %s", c.rule, s, d, want)
			}
		}
	}
}

func TestDenyRules(t *testing.T) {
	for _, c := range []ruleCase{
		{"write_file", "fs.write a | exec.run tee a", "fs.edit a | exec.run tee /tmp/a"},
		{"delete_file", "fs.remove a | exec.run rm a", "fs.write a"},
		{"write", "fs.edit a | git.commit | exec.run sh -c 'echo > a'", "fs.read a | exec.run sh -c 'ls > /dev/null'"},
		{"fs.*", "fs.read a | fs.mkdir a", "git.status | exec.run git diff main"},
		{"exec", "exec.run ls | weather.today", "fs.read a"},
		{"weather.*", "weather.today", "weatherman.today"},
		{"weather.get-forecast", "weather.get-forecast", "weather.today"},
		{"call_skill", "git.status | weather.today", "fs.read a | search_skills"},
		{"search_skills", "search_skills", "fs.search"},
		{"git.commit", "git.commit | exec.run git -C . commit -m x", "git.add a | exec.run git log --grep commit"},
		{"http.fetch", "http.fetch http://a.test | http.json http://a.test", "fs.read a"},

		{"read(secrets/**)", "fs.read secrets/a/b | fs.list secrets | fs.read SECRETS/a | fs.read link secrets/a | fs.edit secrets/a | " +
			"fs.rename secrets open | git.diff secrets/a | exec.run cp secrets/a b | exec.run sh -c 'cd secrets; cat a'",
			"fs.read secrets.md | fs.read a/secrets/b | fs.list . | fs.search | exec.run grep secrets a | exec.run cat ../secrets/a"},
		{"read_file(secrets)", "fs.search secrets/a | fs.read a/secrets/b", "fs.read secretsa"},
		{"read( ./secrets/ )", "fs.read secrets/a", "fs.read a/secrets/b"},
		{`read("my notes")`, "exec.run cat 'my notes/a'", "fs.read my"},
		{"read(*.{pem,key})", "fs.read a.pem | fs.read a/b.KEY", "fs.read a.pem.md | fs.rename a b"},
		{"read(config/prod/*.key)", "fs.rename config c | exec.run mv config/prod p", "fs.list config | fs.rename config/dev d"},
		{"read(config/**/*.key)", "fs.rename config/prod p", "fs.remove config/a.txt"},
		{"read(app/[id]/**)", "fs.read app/[id]/page.tsx", "fs.read app/id/page.tsx"},
		{"write_file(go.mod)", "fs.edit go.mod | fs.remove go.mod | fs.rename a go.mod | exec.run sed -i s/a/b/ go.mod", "fs.read go.mod | git.add go.mod"},
		{"edit_file(gen/)", "fs.write gen/a", "fs.write a"},
		{"delete_file(src)", "fs.remove src/a | fs.rename src/a b", "fs.edit src/a"},
		{"fs.mkdir(src)", "fs.mkdir src/a", "fs.write src/a"},
		{"write(.)", "fs.write a/b | git.add a", "fs.read a"},

		{"exec.run(npm publish)", "exec.run npm publish --tag x | exec.run /usr/bin/npm -w a publish | exec.run env A=1 npm publish | " +
			"exec.run sh -c 'ls; npm publish' | exec.run sh -c 'npm $x'", "exec.run npm test publish | exec.run echo npm publish"},
		{"run_command(git commit *)", "exec.run git commit | git.commit", "git.add a | git.status"},
		{"exec(git commit --no-verify *)", "exec.run git commit -m x a --no-verify", "exec.run git commit -m x | git.commit"},
		{"exec(* deploy)", "exec.run make a deploy", "exec.run make deployment"},
		{"exec(*)", "exec.run ls", "git.commit | weather.today"},

		{"http.fetch(a.test)", "http.json https://A.test.:8443/x | exec.run curl http://a.test", "http.fetch https://a.test@b.test/a.test"},
	} {
		c.check(t, mustNew(t, Config{AllowExec: true, AllowNet: true, Deny: []string{c.rule}}), helm.Deny)
	}
}

func TestAllowRules(t *testing.T) {
	for _, c := range []ruleCase{
		{"write", "fs.write a | git.commit", "exec.run tee a"},
		{"write_file(src)", "fs.write src/a/b", "fs.edit src/a | fs.write a/src/b | fs.write SRC/a | fs.write src/link b"},
		{"write(*.md)", "fs.edit docs/a.md", "fs.rename a.md a.go | git.commit | exec.run tee a.md"},
		{"exec.*", "exec.run sh -c ls", "weather.today"},
		{"exec.run(go test *)", "exec.run go test | exec.run go  'test' -run X ./...",
			"exec.run go vet | exec.run ./go test | exec.run env A=1 go test | exec.run sh -c 'go test; ls' | exec.run go test -exec sh\\ x | exec.run go testx | exec.run"},
		{"exec.run(npm run test*)", "exec.run npm run test:unit -- -u", "exec.run npm run build"},
		{"exec.run(make)", "exec.run make", "exec.run make install"},
		{"exec.run(find *)", "exec.run find . -name a", `exec.run find . -exec touch a \;`},
		{"exec.run(timeout 60 make *)", "exec.run timeout 60 make all", "exec.run make all"},
		{"exec.run(sh -c 'make && make test')", `exec.run sh -c "make && make test"`, "exec.run sh -c 'make && make test; ls'"},
		{"exec.run(*)", "exec.run sh -c 'make; ls'", "fs.write a"},
		{"network(*.a.test)", "http.fetch https://x.a.test/y", "http.fetch https://a.test | http.fetch https://x.a.test.b.test | http.fetch https://b.test/x.a.test"},
		{"http.*(https://a.test:443/)", "http.json https://a.test", "http.json http://a.test | http.json a.test"},
	} {
		c.check(t, mustNew(t, Config{AllowExec: true, AllowNet: true, Allow: []string{c.rule}}), helm.Allow)
	}
}

func TestAnEnvironmentIsMoreThanANarrowedAllowShowed(t *testing.T) {
	a := action("exec.run go test")
	a.Env = map[string]string{"GOFLAGS": "-exec=other"}
	for rule, want := range map[string]helm.Permission{"exec(go test *)": helm.Ask, "exec(*)": helm.Allow} {
		if d := mustNew(t, Config{AllowExec: true, Allow: []string{rule}}).Decide(a, helm.Ask); d.Permission != want {
			t.Errorf("%s: got %+v", rule, d)
		}
	}
}

func TestADenyBeatsAnAllowAndAnAllowTheDefault(t *testing.T) {
	p := mustNew(t, Config{Allow: []string{"fs.write(a)", "fs.edit"}, Deny: []string{"fs.write"}})
	if d := p.Decide(action("fs.write a"), helm.Allow); d.Permission != helm.Deny || !strings.Contains(d.Reason, `"fs.write"`) {
		t.Errorf("got %+v", d)
	}
	for fallback, want := range map[helm.Permission]helm.Permission{"": helm.Ask, helm.Allow: helm.Allow, helm.Deny: helm.Deny} {
		if p.Decide(action("fs.mkdir a"), fallback).Permission != want || p.Decide(action("fs.edit a"), fallback).Permission != helm.Allow {
			t.Errorf("wrong with the default %q", fallback)
		}
	}
}

func TestNothingLiftsTheFloor(t *testing.T) {
	p := mustNew(t, Config{AllowExec: true, Allow: []string{"read", "write", "exec"}})
	for floor, actions := range map[bool][]string{
		true: {
			"fs.write .git/hooks/pre-commit", "fs.edit sub/.GIT/config", "fs.write link .git/x", "fs.remove .git", "fs.read .git/config",
			"fs.write .helix/config.json", "fs.rename .helix old", "fs.read .env", "fs.read a/.Env.local", "fs.write .env", "fs.remove .env", "git.add .env",
			"exec.run rm -rf src", "exec.run make && ls", "exec.run cat .env", "exec.run cp .env.example .env", "exec.run sh -c 'rm .e*'",
			"exec.run sh -c 'cd .git && echo > config'", `exec.run sh -c 'touch "$PWD/.git/x"'`, "exec.run mv .git old",
		},
		false: {
			"fs.write .gitignore", "fs.write .github/ci.yml", "fs.read .helix/config.json", "fs.write .env.example", "fs.read .env.local.sample",
			"fs.read .envrc", "fs.read .env/lib/a.py", "fs.list .", "exec.run sh -c 'echo .env >> .gitignore'", "exec.run grep -r --exclude-dir .git .env .",
		},
	} {
		for _, s := range actions {
			if d := p.Decide(action(s), helm.Allow); atFloor(p, action(s)) != floor || (d.Permission == helm.Deny) != floor || (d.Reason != "") != floor {
				t.Errorf("%s: got %+v", s, d)
			}
		}
	}
}

func TestRoles(t *testing.T) {
	for want, c := range map[string]Config{
		"fs.read fs.write weather.today":                     {},
		"fs.read fs.write exec.run http.fetch weather.today": {AllowExec: true, AllowNet: true},
		"fs.read": {ReadOnly: true, AllowExec: true, AllowNet: true},
	} {
		c.Allow = []string{"read", "write", "exec", "network"}
		p := mustNew(t, c)
		for _, op := range []string{"fs.read", "fs.write", "exec.run", "http.fetch", "weather.today"} {
			a, offered := action(op), strings.Contains(want, op)
			if d := p.Decide(a, helm.Ask); p.Offers(op, a.Effects) != offered || (d.Permission == helm.Allow) != offered || atFloor(p, a) {
				t.Errorf("%+v: %s: got %+v", c, op, d)
			}
		}
	}
}

func TestAllowsEveryCommand(t *testing.T) {
	for want, rules := range map[bool][]string{
		true: {"exec", "exec.*", "run_command", "exec.run(*)", "exec(sh *)", "exec(bash -c *)", "exec(sh -c 'make *')", "exec(env *)",
			"exec(timeout 5 *)", "exec(xargs *)", "exec(/usr/bin/*)", "exec(python3 *)", "exec(node -e *)", "exec(uv run *)"},
		false: {"write", "call_skill", "weather.*", "exec(go test *)", "exec(git *)", "exec(sh check.sh *)", "exec(python -m pytest *)", "exec(uv run pytest *)", "exec(sh)"},
	} {
		for _, rule := range rules {
			if mustNew(t, Config{Allow: []string{rule}}).AllowsEveryCommand() != want {
				t.Errorf("%s: want %v", rule, want)
			}
		}
	}
}

func TestWithheld(t *testing.T) {
	p := mustNew(t, Config{Deny: []string{"read(secrets/**)", "fs.*(*.pem)", "write(gen)", "read_file"}})
	for path, want := range map[string]bool{"secrets": true, "Secrets/a": true, "a/b.pem": true, "a/.env": true, ".git/HEAD": true, "gen/a": false, ".": false, ".env.template": false} {
		if p.Withheld(path) != want {
			t.Errorf("%s: want %v", path, want)
		}
	}
	if got := p.WithheldGlobs(); !slices.Equal(got, []string{"secrets/**", "**/*.pem"}) {
		t.Errorf("got %q", got)
	}
}

func TestAbsolutePathsAndLinksToTheWorkspace(t *testing.T) {
	dir, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(dir, link); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	t.Setenv("HOME", filepath.Dir(dir))
	for _, root := range []string{dir, link, "~/" + filepath.Base(dir)} {
		c := ruleCase{"read(" + root + "/secrets/)", "fs.read secrets/a | exec.run cat " + link + "/secrets/a | exec.run cat ../" + filepath.Base(dir) + "/secrets", "fs.read a/secrets"}
		c.check(t, mustNew(t, Config{AllowExec: true, Workspace: dir, Deny: []string{c.rule}}), helm.Deny)
	}
}

func TestBadRulesNameTheFix(t *testing.T) {
	for rule, want := range map[string]string{
		"fs.wirte":            `did you mean "fs.write"`,
		"Write":               `did you mean "write"`,
		"git":                 `did you mean "git.*"`,
		"wether.*":            `did you mean "weather.*"`,
		"weather.get_*":       "names no operation",
		"":                    "use one of read, write",
		"read,write":          "names no operation",
		"read(a":              "closing parenthesis",
		"read()":              "empty",
		"read(a[)":            "malformed",
		"read(../a)":          "outside the workspace",
		"read(/etc/**)":       "outside the workspace",
		"exec(a && b)":        "needs a shell",
		"network(a.test/x)":   "only to a host",
		"weather.today(a)":    "cannot be narrowed",
		"call_skill(a)":       "cannot be narrowed",
		"read(a), write(b)":   "each rule by itself",
		"exec(a) exec.run(b)": "each rule by itself",

		"read(" + strings.Repeat("*a", maxWildcards+1) + ")": "too many wildcards",
		strings.Repeat("x", maxRule+1):                       "longer than",
	} {
		if _, err := New(Config{Deny: []string{rule}, Tools: someTools, Plugins: []string{"weather"}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", rule, err, want)
		}
	}
}

func TestAddTakesAllOrNothing(t *testing.T) {
	p := mustNew(t, Config{})
	many := []string{"write"}
	for i := range maxRules {
		many = append(many, fmt.Sprintf("write(%d)", i))
	}
	if p.Add([]string{"write"}, []string{"nonsense"}) == nil || p.Add(many, nil) == nil || p.Decide(action("fs.write a"), "").Permission != helm.Ask {
		t.Error("part of a bad set was added")
	}
}

func TestChangesWhileDeciding(t *testing.T) {
	p := mustNew(t, Config{ReadOnly: true})
	var wg sync.WaitGroup
	wg.Go(func() { p.SetReadOnly(false) })
	wg.Go(func() { _ = p.Add([]string{"write"}, []string{"read(b)"}) })
	wg.Go(func() { p.Decide(action("fs.write a"), "") })
	wg.Wait()
	if p.Decide(action("fs.write a"), "").Permission != helm.Allow || !p.Withheld("b") {
		t.Error("a change was lost")
	}
}

func TestClassOf(t *testing.T) {
	if ClassOf([]helm.Effect{helm.Read, helm.Write}) != protocol.ClassWrite || ClassOf(nil) != protocol.ClassUnknown {
		t.Error("wrong class")
	}
}

// Whatever a rule allows, the same rule denies.
func FuzzRule(f *testing.F) {
	f.Add("write(src/**/*.go)", "fs.edit src/a/b.go")
	f.Add("exec.run(go test *)", "exec.run go test ./...")
	f.Add("exec(* -a b*)", "exec.run x y -a bc d")
	f.Add("network(*.a.test:80)", "http.fetch http://b.a.test")
	f.Fuzz(func(t *testing.T, rule, call string) {
		p, err := New(Config{AllowExec: true, AllowNet: true, Allow: []string{rule}})
		if err != nil || p.Decide(action(call), helm.Ask).Permission != helm.Allow {
			return
		}
		if err := p.Add(nil, []string{rule}); err != nil || p.Decide(action(call), helm.Ask).Permission != helm.Deny {
			t.Errorf("%q does not deny %q: %v", rule, call, err)
		}
	})
}

func BenchmarkWithheld(b *testing.B) {
	for _, rules := range [][]string{nil, {"read(secrets/**)", "read(*.pem)"}} {
		p := mustNew(b, Config{Deny: rules})
		b.Run(fmt.Sprint(len(rules), "rules"), func(b *testing.B) {
			for b.Loop() {
				p.Withheld("internal/policy/floor/launcher.go")
			}
		})
	}
}

func TestGitPrintsNothingThatIsWithheld(t *testing.T) {
	c := ruleCase{rule: "read(secrets/**)", misses: "exec.run git log --stat -Scount | exec.run git diff --stat | exec.run git stash -u"}
	c.covers = "exec.run git " + strings.Join([]string{
		"log -L1,9:secrets/k", "log --patch-with-stat", "log --binary", "log -c", "log --check", "whatchanged --patch-with-raw",
		"show --stat f4a0e5f", "diff -Ss", "annotate HEAD -- secrets/k", "stash show -p",
	}, " | exec.run git ")
	c.check(t, mustNew(t, Config{AllowExec: true, Deny: []string{c.rule}}), helm.Deny)
}
