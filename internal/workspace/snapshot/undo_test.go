package snapshot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/protocol"
)

func TestUndoSparesTheUser(t *testing.T) {
	f := setUp(t, files{"a": "1", "b": "1", "c": "1", "mixed": "1"})
	f.edit("a", "run")
	f.edit("mixed", "run")
	f.write(files{"b": "user", "mixed": "user"})
	f.command(func() { f.write(files{"c": "run", "mixed": "user, run", "new/d": "run"}) })
	f.write(files{"a": "user", "new/mine": "user"})
	f.contains(f.gaps(), "between the run's edits")
	f.equal(f.undo(), "c new/d / a mixed")
	f.equal([]string{f.read("a"), f.read("b"), f.read("c"), f.read("mixed"), f.read("new/mine")}, []string{"user", "user", "1", "user, run", "user"})
	f.equal(f.latest().Undone(), true)
	f.equal(f.redo(), "c new/d / a")
	f.equal(f.read("c"), "run")
}

func TestUndoBringsBackADirtyTreeAndLeavesGitAlone(t *testing.T) {
	f := setUp(t, files{"a": "committed", "module/b": "1"})
	f.git("", "init", "-q")
	f.git("", "add", "a")
	f.git("", "init", "-q", "module")
	f.write(files{"a": "unsaved work"})
	f.command(func() { f.git("", "checkout", "--", "."); f.write(files{"module/b": "2"}) })
	metadata := listing(f.path(".git"), false)
	t.Setenv("PATH", "")
	f.equal(f.undo(), "a module/b /")
	f.equal(f.read("a"), "unsaved work")
	f.equal(listing(f.path(".git"), false), metadata)
}

func TestUndoWithoutItsSnapshotChangesNothing(t *testing.T) {
	for problem, spoil := range map[string]func(string) error{
		"missing": os.Remove,
		"damaged": func(file string) error { return os.WriteFile(file, []byte("x"), 0o600) },
	} {
		f := setUp(t, files{"a": "1", "b": "2"})
		f.edit("a", "3")
		f.edit("b", "4")
		f.check(spoil(f.store.objects.path(f.run.edits["b"].Before.Hash)))
		_, err := f.store.Undo(protocol.Target{})
		f.contains(fmt.Sprint(err), "snapshot of b is "+problem)
		f.equal(f.read("a")+f.read("b"), "34")
	}
}

func TestUndoNeverWritesThroughALink(t *testing.T) {
	f := setUp(t, files{"dir/a": "1", "other/keep": "x"})
	f.command(func() { f.check(os.Remove(f.path("dir/a"))) })
	f.check(os.Remove(f.path("dir")))
	f.write(files{"dir": "-> other"})
	f.equal(f.undo(), "/ dir/a")
	f.equal(disk.Exists(f.path("other/a")), false)
}

func TestHardLinks(t *testing.T) {
	f := setUp(t, files{"a": "1", "b": "2", "c": "3"})
	f.check(os.Link(f.path("a"), f.path("twin")))
	f.edit("a", "edited")
	f.command(func() { f.check(errors.Join(os.Remove(f.path("b")), os.Link(f.path("c"), f.path("b")))) })
	f.undo()
	f.equal(f.read("twin")+f.read("b")+f.read("c"), "123")
}

func TestReadOnlyFolders(t *testing.T) {
	f := setUp(t, files{"kept/a": "1"})
	f.check(os.Chmod(f.path("kept"), 0o555))
	t.Cleanup(func() { _ = os.Chmod(f.path("kept"), 0o755) })
	before := listing(f.dir, false)
	f.command(func() { f.write(files{"kept/a": "2", "new/b": "2"}); f.check(os.Chmod(f.path("new"), 0o555)) })
	f.equal(f.undo(), "kept/a new/b /")
	f.equal(listing(f.dir, false), before)
}

func TestIgnoredAndLargeFiles(t *testing.T) {
	large := strings.Repeat("x", 100)
	f := setUp(t, files{".gitignore": "*.log\nbuild/\n", "build/a": "1", "build/b": "1", "x.log": "1", "data": large, "named": large, "grows": "1"})
	f.store.limits.file = 50
	f.edit("build/a", "2")
	f.edit("named", large+"y")
	f.command(func() {
		f.write(files{"build/a": "3", "build/b": "3", "x.log": "33", "data": large + "y", "grows": large, "__pycache__/c": "1"})
	})
	f.contains(f.gaps(), "very large files: data, x.log.")
	f.contains(f.gaps(), "ignored folders: build.")
	f.equal(f.run.Unseen(), 1)
	f.equal(f.undo(), "build/a grows named /")
	f.equal([]string{f.read("build/a"), f.read("grows"), f.read("named")}, []string{"1", "1", large})
}

func TestChangingTheIgnoreRulesLosesNothing(t *testing.T) {
	f := setUp(t, files{".gitignore": "secret\nprivate/\n", "secret": "1", "private/a": "1", "src/b": "1", "c": "1"})
	f.command(func() { f.write(files{".gitignore": "src/\nc\n", "c": "2"}) })
	f.equal(f.run.Changes(), []Change{{Path: ".gitignore"}, {Path: "c"}})
	f.undo()
	f.equal(f.read("secret")+f.read("private/a")+f.read("src/b")+f.read("c"), "1111")
}

func TestANameThatIsNotUTF8(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux allows such names")
	}
	f := setUp(t, files{"caf\xe9": "1"})
	f.edit("caf\xe9", "2")
	f.equal(f.undo(), "caf\xe9 /")
}

func TestACancelledOrFailedStepIsRecorded(t *testing.T) {
	f := setUp(t, nil)
	ctx, cancel := context.WithCancel(t.Context())
	err := f.run.Record(ctx, nil, func() error { f.write(files{"a": "1"}); cancel(); return ctx.Err() })
	f.equal(err, context.Canceled)
	f.equal(f.latest().Changes(), []Change{{Path: "a", Added: true}})
}

func TestNothingRunsWithoutASnapshot(t *testing.T) {
	f := setUp(t, files{"a": "1", "b": "2"})
	f.store.limits.entries = 1
	err := f.run.Record(t.Context(), nil, func() error { t.Error("it ran"); return nil })
	f.contains(fmt.Sprint(err), ".gitignore")
}

// A child changes files without end, until it is killed at some moment.
func TestKill(t *testing.T) {
	if base := os.Getenv("SNAPSHOT_TEST_CHILD"); base != "" {
		f := setUpIn(t, base, nil)
		for i := 0; ; i++ {
			f.edit("a", fmt.Sprint("run ", i))
			fmt.Println("changed")
			f.command(func() {
				f.write(files{"b": fmt.Sprint("run ", i), fmt.Sprint("new/", i): "x"})
				_ = os.Remove(f.path(fmt.Sprint("old/", i)))
			})
		}
	}
	for round := range 20 {
		f := setUp(t, files{"a": "1", "b": "1", "old/0": "1", "old/1": "1"})
		before := listing(f.dir, false)
		child := exec.Command(os.Args[0], "-test.run=^TestKill$")
		child.Env = append(os.Environ(), "SNAPSHOT_TEST_CHILD="+filepath.Dir(f.state))
		out := must(child.StdoutPipe())
		f.check(child.Start())
		_, err := out.Read(make([]byte, 1))
		time.Sleep(time.Duration(round) * 370 * time.Microsecond)
		f.check(errors.Join(err, child.Process.Kill()))
		_ = child.Wait()
		must(Prune(f.state, time.Hour))
		f.undo()
		f.equal(listing(f.dir, false), before)
	}
}

func TestEditsAfterAKillAreTheUsers(t *testing.T) {
	f := setUp(t, files{"gone": "1", "mine": "1"})
	must(f.run.prepare(t.Context(), &pending{Whole: true}))
	f.check(os.Remove(f.path("gone")))
	f.check(os.Chtimes(f.run.file, time.Time{}, time.Now().Add(-time.Hour)))
	f.write(files{"mine": "later"})
	f.contains(f.gaps(), "taken to be yours: mine.")
	f.equal(f.undo(), "gone /")
	f.equal(f.read("mine"), "later")
}

func TestAKilledUndoIsFinishedByTheNext(t *testing.T) {
	f := setUp(t, files{"a": "1", "b": "1"})
	before := listing(f.dir, false)
	f.command(func() { f.write(files{"a": "2", "b": "2"}) })
	f.write(files{"a": "1", tempName: "half"})
	f.equal(f.undo(), "a b /")
	f.equal(listing(f.dir, false), before)
}

func TestPatchAppliesBelowTheTopOfARepository(t *testing.T) {
	top := setUp(t, files{"sub/a": "1\n"})
	top.git("", "init", "-q")
	f := &fixture{t: t, dir: top.path("sub"), state: top.state}
	f.run = must(Open(f.state, f.dir)).Begin("s", "r")
	f.edit("a", "2\n")
	f.undo()
	f.git(string(must(f.run.Patch())), "apply")
	f.equal(f.read("a"), "2\n")
}
