package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/internal/base/git"
	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/policy"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/internal/tools/plugins"
)

type (
	files map[string]string
	args  map[string]any
)

// bench is a Box on a temporary workspace, with a user who approves everything.
type bench struct {
	*Box
	caller  Caller
	t       testing.TB
	dir     string
	asked   []string   // the diff of each gate
	changes [][]string // the paths of each Change
	// What happens while the gate, or the change, waits:
	atGate   func() error
	atChange func()
}

// skills are plugins that offer nothing else.
type skills func() []helm.Skill

func (s skills) Skills(context.Context) []helm.Skill { return s() }
func (skills) HasServer(string) bool                 { return false }
func (skills) Instructions(string) string            { return "" }
func (skills) Guides() helm.Skill                    { return helm.Skill{} }
func (skills) Agents() []plugins.Agent               { return nil }

func newBench(t testing.TB, content files, rules policy.Config, adjust ...func(*Config)) *bench {
	t.Helper()
	b := &bench{t: t, dir: filepath.Join(t.TempDir(), "work")}
	must(t, os.Mkdir(b.dir, 0o755))
	for name, data := range content {
		b.put(name, data)
	}
	rules.Workspace = b.dir
	rules.Tools = Names()
	p, err := policy.New(rules)
	must(t, err)
	box, err := sandbox.New(sandbox.Config{Mode: "off", Workspace: b.dir, Env: os.Environ()})
	must(t, err)
	c := Config{
		Workspace: b.dir, Policy: p, Redactor: redact.New("correct-horse-77"), Run: exec.Local,
		Toolchain:    toolchain.Host{Workspace: b.dir, Run: exec.Local},
		Dependencies: func() Dependencies { return Dependencies{} },
		Shell:        func() string { return "sh" },
		Sandbox:      func() *sandbox.Sandbox { return box },
		Plugins:      skills(func() []helm.Skill { return nil }),
	}
	b.caller = Caller{
		Seen: &Seen{},
		Ask: func(_ context.Context, q Question) error {
			diff := q.Diff
			if b.asked = append(b.asked, diff); b.atGate != nil {
				return b.atGate()
			}
			return nil
		},
		Change: func(_ context.Context, paths []string, do func() error) error {
			if b.changes = append(b.changes, paths); b.atChange != nil {
				b.atChange()
			}
			return do()
		},
	}
	for _, f := range adjust {
		f(&c)
	}
	b.Box, err = New(c)
	must(t, err)
	t.Cleanup(b.Close)
	b.caller.Box = b.Box
	return b
}

func (b *bench) Call(ctx context.Context, call model.Call) Outcome {
	return b.caller.Prepare(ctx, call).Run(ctx, nil)
}

func (b *bench) Specs() []model.Tool { return b.caller.Specs() }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) put(name, data string) {
	must(b.t, os.MkdirAll(filepath.Dir(b.path(name)), 0o755))
	must(b.t, os.WriteFile(b.path(name), []byte(data), 0o644))
}

func (b *bench) holds(name, want string) {
	b.t.Helper()
	if got, err := os.ReadFile(b.path(name)); err != nil || string(got) != want {
		b.t.Errorf("%s holds %.300q (%v), want %.300q", name, got, err, want)
	}
}

func (b *bench) git(commands ...string) {
	b.t.Helper()
	for _, command := range commands {
		_, err := git.Repo{Dir: b.dir}.Run(b.t.Context(), strings.Fields(command)...)
		must(b.t, err)
	}
}

// toCall goes through call_skill for a name with a dot.
func toCall(name string, a args) model.Call {
	if strings.Contains(name, ".") {
		name, a = "call_skill", args{"name": name, "args": a}
	}
	raw, _ := json.Marshal(a)
	return model.Call{ID: "1", Name: name, Args: raw}
}

func (b *bench) expect(failed bool, name string, a args, want []string) Outcome {
	b.t.Helper()
	o := b.Call(b.t.Context(), toCall(name, a))
	if o.Failed != failed || slices.ContainsFunc(want, func(w string) bool { return !strings.Contains(o.Output, w) }) {
		b.t.Errorf("%s %.200s: failed=%v with %.600q, want failed=%v with %q", name, fmt.Sprint(a), o.Failed, o.Output, failed, want)
	}
	return o
}

func (b *bench) ok(name string, a args, want ...string) Outcome {
	b.t.Helper()
	return b.expect(false, name, a, want)
}

func (b *bench) fails(name string, a args, want ...string) Outcome {
	b.t.Helper()
	return b.expect(true, name, a, want)
}

func TestSpecs(t *testing.T) {
	reads := "read_file list_files search_files "
	for want, rules := range map[string]policy.Config{
		reads + "delegate search_skills call_skill":                                                     {ReadOnly: true, AllowExec: true},
		reads + "write_file edit_file delete_file finish delegate search_skills call_skill":             {},
		reads + "write_file edit_file delete_file run_command finish delegate search_skills call_skill": {AllowExec: true},
	} {
		var names []string
		specs := newBench(t, nil, rules).Specs()
		for _, spec := range specs {
			names = append(names, spec.Name)
		}
		encoded, err := json.Marshal(specs)
		if got := strings.Join(names, " "); got != want || err != nil || len(encoded) >= 3600 {
			t.Errorf("%+v: tools %q in %d bytes (%v)", rules, got, len(encoded), err)
		}
		t.Logf("%d tools: %d bytes", len(specs), len(encoded))
	}
}

func TestPolicyKnowsEveryOperation(t *testing.T) {
	for _, op := range newBench(t, nil, policy.Config{}).Search(t.Context(), "") {
		class := string(policy.ClassOf(op.Effects))
		if _, err := policy.New(policy.Config{Deny: []string{op.Name}}); err != nil {
			t.Error(err)
		}
		p, _ := policy.New(policy.Config{AllowExec: true, AllowNet: true, Deny: []string{class + "(x)"}})
		if d := p.Decide(policy.Action{Op: op.Name, Effects: op.Effects, Paths: []string{"x"}, Command: "x", URL: "http://x"}, helm.Allow); d.Permission != helm.Deny {
			t.Errorf("a rule for %s does not cover %s", class, op.Name)
		}
	}
}

func TestMalformedCalls(t *testing.T) {
	b := newBench(t, files{"a": "x\n"}, policy.Config{})
	b.fails("open_file", args{}, `no tool "open_file"`, "read_file")
	b.fails("git.push", args{}, "search_skills")
	b.fails("tool.search_skills", args{"query": "x"}, "no operation")
	b.fails("read_file", args{"where": "a"}, `unknown field "where"`, `missing field "path"`)
	b.fails("read_file", args{"path": "a", "offset": "two"}, `"offset" must be integer`)
	b.fails("edit_file", args{"path": "a", "old": "x"}, `missing field "new"`)
	b.fails("call_skill", args{"name": "fs.read", "path": "a"}, "inside args")
	b.fails("write_file", args{"path": "a\x00b", "content": ""}, "NUL")
	b.ok("call_skill", args{"name": "fs.read", "args": `{"path": "a"}`}, "x")
	b.ok("read_file", args{"path": "a", "offset": json.Number("1.0")}, "x")
	b.ok("call_skill", args{"name": "read_file", "args": args{"path": "a"}}, "x")
	if len(b.asked)+len(b.changes) > 0 {
		t.Errorf("asked %q, changed %q", b.asked, b.changes)
	}
}

func BenchmarkNew(b *testing.B) {
	config := newBench(b, nil, policy.Config{}).config
	for b.Loop() {
		box, err := New(config)
		must(b, err)
		Caller{Box: box}.Specs()
		box.Close()
	}
}

func BenchmarkReadFile(b *testing.B) {
	box := newBench(b, files{"pkg/a.go": strings.Repeat("\treturn errors.New(\"a line of code\")\n", 200)}, policy.Config{})
	call := toCall("read_file", args{"path": "pkg/a.go"})
	for b.Loop() {
		if o := box.Call(b.Context(), call); o.Failed {
			b.Fatal(o.Output)
		}
	}
}
