package snapshot

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/helixcoder/helix/protocol"
)

type files = map[string]string

// tester is what testing.T and rapid.T have in common.
type tester interface {
	Helper()
	Fatal(...any)
	Fatalf(string, ...any)
}

// fixture is a workspace with a run under way.
type fixture struct {
	t          tester
	dir, state string
	store      *Store
	run        *Run
	last       protocol.Undone
}

func setUp(t testing.TB, content files) *fixture { return setUpIn(t, t.TempDir(), content) }

func setUpIn(t tester, base string, content files) *fixture {
	f := &fixture{t: t, state: filepath.Join(base, "state")}
	f.check(os.MkdirAll(filepath.Join(base, "my work"), 0o755))
	f.dir = must(filepath.EvalSymlinks(filepath.Join(base, "my work")))
	f.write(content)
	f.store = must(Open(f.state, f.dir))
	f.run = f.store.Begin("session", "run")
	return f
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) equal(got, want any) {
	f.t.Helper()
	if !reflect.DeepEqual(got, want) {
		f.t.Fatalf("got  %#v\nwant %#v", got, want)
	}
}

func (f *fixture) contains(got, want string) {
	f.t.Helper()
	if !strings.Contains(got, want) {
		f.t.Fatalf("%q is not in %q", want, got)
	}
}

func (f *fixture) path(name string) string { return filepath.Join(f.dir, name) }

// write makes files, and for content that starts with "-> ", links.
func (f *fixture) write(content files) {
	f.t.Helper()
	for name, data := range content {
		f.check(os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
		if target, ok := strings.CutPrefix(data, "-> "); ok {
			f.check(os.Symlink(target, f.path(name)))
		} else {
			f.check(os.WriteFile(f.path(name), []byte(data), 0o644))
		}
	}
}

func (f *fixture) read(name string) string { return string(must(os.ReadFile(f.path(name)))) }

// edit writes a file as a file tool does.
func (f *fixture) edit(name, content string) {
	f.t.Helper()
	f.check(f.run.Record(context.Background(), []string{name}, func() error { f.write(files{name: content}); return nil }))
}

// command changes the workspace as a command does.
func (f *fixture) command(do func()) {
	f.t.Helper()
	f.check(f.run.Record(context.Background(), nil, func() error { do(); return nil }))
}

// latest is the run as another process finds it.
func (f *fixture) latest() *Run { return must(must(Open(f.state, f.dir)).Latest("")) }

// undo returns the restored files and the conflicts as "a b / c".
func (f *fixture) undo() string {
	f.t.Helper()
	return f.reverse((*Store).Undo, protocol.Target{})
}

func (f *fixture) redo() string {
	f.t.Helper()
	return f.reverse((*Store).Redo, protocol.Target{})
}

func (f *fixture) reverse(do func(*Store, protocol.Target) (protocol.Undone, error), target protocol.Target) string {
	f.t.Helper()
	var err error
	f.last, err = do(must(Open(f.state, f.dir)), target)
	f.check(err)
	return strings.TrimSpace(strings.Join(f.last.Files, " ") + " / " + strings.Join(f.last.Conflicts, " "))
}

// age makes all in the workspace older than any step to come.
func (f *fixture) age() {
	_ = filepath.WalkDir(f.dir, func(file string, _ fs.DirEntry, _ error) error {
		_ = os.Chtimes(file, time.Time{}, time.Now().Add(-time.Hour))
		return nil
	})
}

// shell runs a script as a command of the run.
func (f *fixture) shell(script string) {
	f.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = f.dir
	f.command(func() { f.check(cmd.Run()) })
}

func (f *fixture) gaps() string { return strings.Join(f.latest().Gaps(), "\n") }

func (f *fixture) git(stdin string, args ...string) {
	f.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "gc.auto=0"}, args...)...)
	cmd.Dir, cmd.Stdin = f.dir, strings.NewReader(stdin)
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if out, err := cmd.CombinedOutput(); err != nil {
		f.t.Fatalf("git %s: %v\n%s\n%s", args, err, out, stdin)
	}
}

// listing describes everything below dir. With asGit, it is what git would track.
func listing(dir string, asGit bool) files {
	all := files{}
	_ = filepath.WalkDir(dir, func(file string, d fs.DirEntry, _ error) error {
		name, mode := filepath.ToSlash(must(filepath.Rel(dir, file))), must(d.Info()).Mode()
		switch {
		case mode&fs.ModeSymlink != 0:
			all[name] = "-> " + must(os.Readlink(file))
		case mode.IsRegular() && asGit:
			all[name] = fmt.Sprint(mode&0o100 != 0, " ", string(must(os.ReadFile(file))))
		case mode.IsRegular():
			all[name] = fmt.Sprint(mode, " ", string(must(os.ReadFile(file))))
		case !asGit:
			all[name] = mode.String()
		}
		return nil
	})
	return all
}
