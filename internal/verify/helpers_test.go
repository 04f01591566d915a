package verify

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/workspace/snapshot"
	"github.com/helixcoder/helix/protocol"
)

type files = map[string]string

// fixture is a workspace with a run on trial, in the best sandbox that there is.
type fixture struct {
	*testing.T
	dir       string
	suite     *Suite
	trial     *Trial
	iteration int

	mu     sync.Mutex
	events []protocol.Payload
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func setUp(t *testing.T, c Config, content files) *fixture {
	f := &fixture{T: t, dir: filepath.Join(must(filepath.EvalSymlinks(t.TempDir())), c.Workspace, "my work")}
	f.write(content)
	state := t.TempDir()
	c.Workspace, c.Store = f.dir, must(snapshot.Open(state, f.dir))
	c.Sandbox = must(sandbox.New(sandbox.Config{Workspace: f.dir, Env: os.Environ(), StateDir: state}))
	if _, err := exec.LookPath(strings.Fields(c.Test)[0]); err != nil && !strings.HasPrefix(c.Test, "./") {
		t.Skip("needs", strings.Fields(c.Test)[0])
	}
	f.suite = must(New(c))
	f.begin()
	return f
}

func (f *fixture) begin() {
	f.trial = f.suite.Begin(f.Context(), f.suite.config.Store.Begin("session", "run"), func(p protocol.Payload) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.events = append(f.events, p)
	})
	f.Cleanup(f.trial.Close)
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// write makes files, and removes those with no content.
func (f *fixture) write(content files) {
	for name, data := range content {
		file := filepath.Join(f.dir, name)
		f.check(os.MkdirAll(filepath.Dir(file), 0o755))
		if data == "" {
			f.check(os.Remove(file))
		} else {
			f.check(os.WriteFile(file, []byte(data), 0o755))
		}
	}
}

func (f *fixture) read(name string) string {
	return string(must(os.ReadFile(filepath.Join(f.dir, name))))
}

// change is a step of the run.
func (f *fixture) change(content files) *fixture {
	f.check(f.trial.AwaitBaseline(f.Context()))
	f.check(f.trial.run.Record(f.Context(), nil, func() error { f.write(content); return nil }))
	return f
}

// expect verifies, and checks the status and proof.
func (f *fixture) expect(want string) Verdict {
	f.Helper()
	f.iteration++
	v, err := f.trial.Verify(f.Context(), f.iteration)
	f.check(err)
	if got := fmt.Sprint(v.Status, " ", v.Proof); got != want {
		f.Fatalf("got %s, want %s\n%+v\n%+v", got, want, v, f.events)
	}
	return v
}

// expectRuns checks the results since the last call. A star marks a reused one.
func (f *fixture) expectRuns(want string) {
	f.Helper()
	var got []string
	add := func(name string, r protocol.VerifyResult) {
		if r.Reused {
			name += "*"
		}
		got = append(got, name)
	}
	for _, e := range f.events {
		switch e := e.(type) {
		case protocol.VerifyBaseline:
			add("baseline", e.VerifyResult)
		case protocol.VerifyProbe:
			add(string(e.Kind), e.VerifyResult)
		case protocol.VerifyResult:
			add("result", e)
		}
	}
	if f.events = nil; strings.Join(got, " ") != want {
		f.Fatalf("got %s, want %s", got, want)
	}
}

func (f *fixture) contains(got any, want string) {
	f.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		f.Fatalf("%q is not in %v", want, got)
	}
}
