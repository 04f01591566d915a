package tools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/internal/policy"
	"github.com/helixcoder/helix/protocol"
)

func TestGatesAndChanges(t *testing.T) {
	b := newBench(t, files{"a": "1\n", "dir/x": ""}, policy.Config{AllowExec: true, Allow: []string{"write(free/**)"}})
	b.ok("read_file", args{"path": "a"})
	b.ok("write_file", args{"path": "free/new", "content": "x\n"}, "Created free/new (1 line)")
	b.ok("fs.edit", args{"path": "a", "old": "1", "new": "2"})
	b.ok("fs.rename", args{"from": "a", "to": "b"})
	b.ok("fs.rename", args{"from": "dir", "to": "moved"})
	b.ok("run_command", args{"command": "git init -q"})
	b.atGate = func() error { return errors.New("the user said no") }
	if o := b.fails("delete_file", args{"path": "b"}); o.Output != "the user said no" || !o.Denied || o.Diff != "" {
		t.Errorf("outcome %+v", o)
	}
	b.holds("b", "2\n")
	if got := fmt.Sprint(b.changes); got != "[[free/new] [a] [a b] [] []]" {
		t.Errorf("changes %s", got)
	}
	if len(b.asked) != 5 || b.asked[0] != "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-1\n+2\n" || !strings.Contains(b.asked[4], "+++ /dev/null") {
		t.Errorf("asked %q", b.asked)
	}
}

func TestRefusalsHoldByEveryRoute(t *testing.T) {
	write, touch := args{"path": "new", "content": "x"}, args{"command": "touch new"}
	for _, c := range []struct {
		rules policy.Config
		tool  string
		args  args
		says  string
	}{
		{policy.Config{ReadOnly: true}, "write_file", write, "read-only"},
		{policy.Config{ReadOnly: true}, "fs.write", write, "read-only"},
		{policy.Config{Deny: []string{"write_file"}}, "fs.write", write, "rule"},
		{policy.Config{Deny: []string{"call_skill"}}, "fs.write", write, "rule"},
		{policy.Config{Deny: []string{"edit_file"}}, "fs.patch", args{"path": "src/a", "edits": []args{{"old": "1", "new": "2"}}}, "rule"},
		{policy.Config{Deny: []string{"write(src/**)"}}, "write_file", args{"path": "link/new", "content": "x"}, "rule"},
		{policy.Config{Deny: []string{"write(src/**)"}}, "fs.rename", args{"from": "src", "to": "new"}, "rule"},
		{policy.Config{Deny: []string{"write(src/**)"}}, "write_file", args{"path": "dangling/a/b/c/d/e/f/g/h", "content": "x"}, "rule"},
		{policy.Config{}, "run_command", touch, "--allow-exec"},
		{policy.Config{}, "exec.run", touch, "--allow-exec"},
		{policy.Config{}, "http.fetch", args{"url": "http://example.invalid"}, "--allow-net"},
		{policy.Config{AllowExec: true, Allow: []string{"exec"}}, "exec.run", args{"command": "rm -rf src"}, "always refused"},
		{policy.Config{AllowExec: true, Deny: []string{"write(src/**)"}}, "exec.run", args{"command": "rm a", "cwd": "link"}, "rule"},
		{policy.Config{Allow: []string{"write"}}, "write_file", args{"path": ".git/hooks/pre-commit", "content": "x"}, "git itself"},
		{policy.Config{Allow: []string{"write"}}, "fs.rename", args{"from": "src/a", "to": ".env"}, "secrets"},
	} {
		b := newBench(t, files{"src/a": "1"}, c.rules)
		must(t, errors.Join(os.Symlink("src", b.path("link")), os.Symlink("link/new", b.path("dangling"))))
		if o := b.fails(c.tool, c.args, c.says); !o.Denied || b.asked != nil || b.changes != nil {
			t.Errorf("%s %v: denied=%v, asked %q, changed %q", c.tool, c.args, o.Denied, b.asked, b.changes)
		}
	}
}

func TestWithheldPathsAreWithheldByEveryRoute(t *testing.T) {
	b := newBench(t, files{"private/a": "needle NOT-YOURS\n", ".env": "needle=NOT-YOURS\n", "b": "needle yours\n"}, policy.Config{AllowExec: true, Deny: []string{"read(private/**)"}})
	b.git("init -q", "add -f .", "commit -qm start")
	b.put("private/a", "needle NOT-YOURS either\n")
	b.put("b", "needle yours too\n")
	must(t, os.Symlink("private/a", b.path("link")))
	for _, o := range []Outcome{
		b.fails("read_file", args{"path": "./private/a"}, "rule"),
		b.fails("read_file", args{"path": "link"}, "rule"),
		b.fails("fs.read", args{"path": ".env"}, "secrets"),
		b.fails("search_files", args{"pattern": "needle", "path": "private/a"}),
		b.fails("edit_file", args{"path": "private/a", "old": "needle N?", "new": "x"}),
		b.fails("fs.rename", args{"from": "private", "to": "public"}),
		b.fails("run_command", args{"command": "cat private/a"}),
		b.fails("run_command", args{"command": "git diff"}, "git.diff"),
		b.fails("run_command", args{"command": "sh -c 'git log -p | head'"}, "git.diff"),
		b.fails("run_command", args{"command": "git grep needle HEAD"}, "search_files"),
		b.ok("run_command", args{"command": "git log --oneline"}, "start"),
		b.ok("run_command", args{"command": "git diff --stat"}, "2 files changed"),
		b.fails("git.show", args{"ref": "HEAD:private/a"}, "withheld"),
		b.ok("search_files", args{"pattern": "needle"}, "b:1:needle yours"),
		b.ok("git.diff", args{}, "\n+needle yours too\n"),
		b.ok("git.show", args{}, "\n+needle yours\n"),
	} {
		if strings.Contains(o.Output, "NOT-YOURS") {
			t.Errorf("leaked: %s", o.Output)
		}
	}
	if o := b.ok("list_files", args{}); o.Output != "b\nlink (link)" {
		t.Errorf("listed %q", o.Output)
	}
	if o := b.fails("read_file", args{"path": "private/a"}); o.Denied {
		t.Error("a refused read counts as denied")
	}
}

func TestCheckoutKeepsOffDeniedPaths(t *testing.T) {
	b := newBench(t, files{"gen/a": "1"}, policy.Config{Deny: []string{"write(gen/**)"}})
	b.git("init -q", "add .", "commit -qm one", "branch old")
	b.put("gen/a", "2")
	b.git("commit -qam two")
	b.fails("git.checkout", args{"ref": "old"}, "withheld")
	b.holds("gen/a", "2")
}

func TestPlugins(t *testing.T) {
	type city struct {
		City string `json:"city" jsonschema:"its English name"`
	}
	forecast := helm.NewOp(helm.Spec{Name: "forecast", Description: "The weather", Effects: []helm.Effect{helm.Exec}},
		func(_ context.Context, in city) (string, error) {
			return "sunny in " + in.City + " correct-horse-77\x1b[2J", nil
		})
	waits := 0
	b := newBench(t, files{"a": "x"}, policy.Config{Plugins: []string{"weather"}}, func(c *Config) {
		c.Plugins = skills(func() []helm.Skill {
			waits++
			return []helm.Skill{{Name: "not a name"}, {Name: "weather", Ops: []helm.AnyOp{forecast}}}
		})
	})
	b.Specs()
	b.ok("read_file", args{"path": "a"})
	if b.ok("fs.stat", args{"path": "a"}, `"size":1`); waits != 0 {
		t.Error("a built-in operation waited for the plugins")
	}
	b.ok("search_skills", args{"query": "weather"}, "weather.forecast({city: string}) => string: The weather\n  city: its English name")
	if o := b.ok("weather.forecast", args{"city": "Oslo"}); o.Output != "sunny in Oslo [REDACTED]" || len(b.asked) != 1 || len(b.changes) != 1 {
		t.Errorf("output %q, asked %q, changed %q", o.Output, b.asked, b.changes)
	}
	if o := b.ok("search_skills", args{"query": "zebra"}, "git.status", "weather.forecast"); strings.Contains(o.Output, "exec.run") {
		t.Errorf("offers what the role lacks: %s", o.Output)
	}
	must(t, b.config.Policy.Add(nil, []string{"weather.forcast"}))
	if o := b.fails("weather.forecast", args{"city": "Oslo"}, `deny rule "weather.forcast"`); !o.Denied {
		t.Error("a misspelt deny rule left a hole")
	}
	for name, want := range map[string]protocol.Class{
		"weather.forecast": protocol.ClassExec, "git.commit": protocol.ClassWrite, "http.json": protocol.ClassNetwork,
		"search_skills": protocol.ClassRead, "edit_file": protocol.ClassWrite, "nothing": protocol.ClassUnknown, "no.thing": protocol.ClassUnknown,
	} {
		if got := b.caller.Prepare(t.Context(), toCall(name, nil)).Class; got != want {
			t.Errorf("%s is of class %s", name, got)
		}
	}
	for query, want := range map[string]string{"file read": "fs.read allow", "git status": "git.status allow", "run command": "exec.run deny", "write": "fs.write ask"} {
		if hit := b.Search(t.Context(), query)[0]; fmt.Sprint(hit.Name, " ", hit.Permission) != want {
			t.Errorf("%q finds %s %s", query, hit.Name, hit.Permission)
		}
	}
}

func TestReadsRunSideBySide(t *testing.T) {
	b := newBench(t, files{"a": "x correct-horse-77"}, policy.Config{})
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() { b.ok("read_file", args{"path": "a"}, "x") })
		wg.Go(func() { b.ok("search_files", args{"pattern": "x"}, "a:1:x") })
		wg.Go(func() { b.ok("search_skills", args{"query": "diff"}, "git.diff") })
	}
	wg.Wait()
}

func TestEveryBuiltInOperationSaysWhatItTouches(t *testing.T) {
	b := newBench(t, files{"a": "x"}, policy.Config{})
	for _, op := range b.Search(t.Context(), "") {
		if !slices.ContainsFunc(table, func(t *tool) bool { return t.op == op.Name }) {
			t.Errorf("%s is not in the table", op.Name)
		}
	}
	b.tools = slices.DeleteFunc(slices.Clone(table), func(t *tool) bool { return t.op == "fs.stat" })
	b.fails("fs.stat", args{"path": "a"}, "no operation")
}

func TestACallInsideAnother(t *testing.T) {
	type copies struct {
		Paths []string `json:"paths"`
	}
	indirect := func(*call, copies) (reach, error) { return reach{unrecorded: true}, nil }
	writeEach := defineOwn(spec{name: "write_each"}, helm.Write, indirect, func(ctx context.Context, c *call, in copies) (o Outcome, _ error) {
		for _, path := range in.Paths {
			o.Output += c.Prepare(ctx, toCall("write_file", args{"path": path, "content": "x"})).Run(ctx, nil).Output
		}
		return o, nil
	})
	usual := table
	table = append(slices.Clone(table), writeEach)
	defer func() { table = usual }()

	b := newBench(t, nil, policy.Config{})
	var recording sync.Mutex
	record := b.caller.Change
	b.caller.Change = func(ctx context.Context, paths []string, do func() error) error {
		if !recording.TryLock() {
			return errors.New("this would deadlock")
		}
		defer recording.Unlock()
		return record(ctx, paths, do)
	}
	b.ok("write_each", args{"paths": []string{"a", ".env", "b"}}, "Created a", "holds secrets", "Created b")
	if got := fmt.Sprint(b.changes); got != "[[a] [b]]" || len(b.asked) != 2 {
		t.Errorf("recorded %s, asked %q", got, b.asked)
	}
}

func TestEachConversationHasItsOwnReads(t *testing.T) {
	b := newBench(t, files{"a": "old"}, policy.Config{})
	b.ok("read_file", args{"path": "a"})
	b.caller.Seen = &Seen{}
	b.fails("write_file", args{"path": "a", "content": "new"}, "you have not read it")
}

func TestARuleAddedWhileTheGateWaitsHolds(t *testing.T) {
	b := newBench(t, nil, policy.Config{})
	b.atGate = func() error { return b.config.Policy.Add(nil, []string{"write"}) }
	if o := b.fails("write_file", args{"path": "a", "content": "x"}, "rule"); !o.Denied {
		t.Errorf("%+v", o)
	}
}
