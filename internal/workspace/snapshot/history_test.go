package snapshot

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/walk"
	"github.com/helixcoder/helix/protocol"
)

func TestRepeatingAConflictedUndoFinishesIt(t *testing.T) {
	f := setUp(t, files{"a": "1", "b": "1"})
	f.shell("printf 2 > a; printf 2 > b")
	f.write(files{"b": "mine"})
	f.equal(f.undo(), "a / b")
	f.equal(f.undo(), "a / b")
	f.write(files{"b": "2"})
	f.equal([]any{f.undo(), f.read("a") + f.read("b")}, []any{"a b /", "11"})
	f.equal(f.last.Redid, false)
	f.undo()
	f.equal([]any{f.last.Redid, f.read("a") + f.read("b")}, []any{true, "22"})
}

func TestUndoGoesOnPastAFileThatItCannotReplace(t *testing.T) {
	f := setUp(t, files{"a/x": "1", "b": "1"})
	f.shell("printf 2 > a/x; printf 2 > b")
	f.write(files{"a/" + tempName + "/in the way": ""})
	f.equal(f.undo(), "b / a/x")
	f.equal(f.last.Failures, map[string]string{"a/x": "is a directory"})
	f.check(os.RemoveAll(f.path("a/" + tempName)))
	f.equal([]string{f.undo(), f.read("a/x")}, []string{"a/x b /", "1"})
}

func TestUndoKeepsOwners(t *testing.T) {
	f := setUp(t, files{"edited": "1", "dir/deleted": "1"})
	if exec.Command("chown", "-R", "123:456", f.path("edited"), f.path("dir")).Run() != nil {
		t.Skip("needs the right to give files away")
	}
	f.shell("rm -r edited dir; echo 2 > edited")
	f.undo()
	for _, name := range []string{"edited", "dir", "dir/deleted"} {
		_, _, owner := walk.Identity(must(os.Lstat(f.path(name))))
		f.equal(owner, walk.Owner{Known: true, User: 123, Group: 456})
	}
}

// threeRuns counts a file up from 0, the first time in another session.
func threeRuns(t *testing.T) *fixture {
	f := setUp(t, files{"n": "0"})
	for i, session := range []string{"old", "new", "new"} {
		id := string(rune('1' + i))
		f.run = f.store.Begin(session, id)
		f.edit("n", id)
		f.edit("by"+id, id)
	}
	return f
}

func TestWalkingBackAndForth(t *testing.T) {
	f := threeRuns(t)
	back, all := protocol.Target{Back: true}, protocol.Target{All: true}
	undo, redo := (*Store).Undo, (*Store).Redo
	for i, step := range []struct {
		do     func(*Store, protocol.Target) (protocol.Undone, error)
		target protocol.Target
		want   string
	}{
		{undo, back, "2"}, {undo, back, "1"}, {undo, back, "0"}, {undo, back, "0"},
		{redo, protocol.Target{}, "1"}, {redo, all, "3"}, {redo, all, "3"},
		{undo, all, "1"}, {undo, all, "1"}, {redo, protocol.Target{}, "3"},
		{undo, back, "2"}, {undo, all, "1"}, {redo, protocol.Target{}, "2"},
	} {
		if f.reverse(step.do, step.target); f.read("n") != step.want || len(f.last.Conflicts) > 0 {
			t.Fatalf("step %d left %s, with %+v", i, f.read("n"), f.last)
		}
	}
}

func TestAConflictDoesNotBarTheWayBack(t *testing.T) {
	f := threeRuns(t)
	f.write(files{"by3": "mine"})
	f.equal(f.reverse((*Store).Undo, protocol.Target{Back: true}), "n / by3")
	f.equal(f.reverse((*Store).Undo, protocol.Target{Back: true}), "by2 n / by3")
	f.equal(f.reverse((*Store).Undo, protocol.Target{Back: true}), "by1 n / by3")
	f.equal(f.read("n"), "0")
}

func TestTheWholeOfASession(t *testing.T) {
	f := threeRuns(t)
	whole := must(f.store.Whole(""))
	f.equal(whole.Changes(), []Change{{Path: "by2", Added: true}, {Path: "by3", Added: true}, {Path: "n"}})
	f.contains(string(must(whole.Patch())), "-1\n\\ No newline at end of file\n+3")
	f.undo()
	f.equal(len(must(f.store.Whole("")).Changes()), 2)
}

func TestARunGoesOnAfterItIsTakenBack(t *testing.T) {
	f := setUp(t, files{"a": "1", "b": "1"})
	f.shell("echo first > a; mkdir d; echo first > d/new; echo first > b")
	f.write(files{"b": "mine"})
	f.equal(must(f.run.TakeBack(t.Context())).Conflicts, []string{"b"})
	f.equal([]any{f.read("a"), disk.Exists(f.path("d")), f.latest().Changes()}, []any{"1", false, []Change{{Path: "b"}}})
	patches := must(filepath.Glob(filepath.Join(TakenBackDir(f.state), "*.patch")))
	f.contains(string(must(os.ReadFile(patches[0]))), "+first")
	f.edit("a", "second")
	f.equal([]string{f.undo(), f.read("a")}, []string{"a / b", "1"})
}

func TestRecordOnly(t *testing.T) {
	f := setUp(t, files{"a": "1", "b": "1", "gone": "1"})
	f.edit("a", "2")
	f.check(f.run.RecordOnly(t.Context(), []string{"a"}, func() error {
		f.write(files{"a": "formatted", "b": "formatted", "cache/new": "x"})
		return os.Remove(f.path("gone"))
	}))
	f.equal([]any{f.read("a"), f.read("b") + f.read("gone"), disk.Exists(f.path("cache"))}, []any{"formatted", "11", false})
	f.equal([]string{f.undo(), f.read("a")}, []string{"a /", "1"})
}
