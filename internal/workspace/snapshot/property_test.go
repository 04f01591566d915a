package snapshot

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/helixcoder/helix/internal/base/property"
)

var (
	anyName = rapid.SampledFrom([]string{"a", "b", "a/x", "a/y/z", "d/e", "with space", "d/é \"q\"", "tab\tname"})
	anyText = rapid.Custom(func(t *rapid.T) string {
		pieces := []string{"\n", "one\n", "two\n", "three\n", "1\n2\n3\n4\n5\n6\n7\n", "crlf\r\n", "caf\xe9\n", "-- x\n", "tail", "\\ y\n"}
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 20).Draw(t, "lines"), "")
	})
	anyContent = rapid.OneOf(anyText, anyText, rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 300), func(b []byte) string { return "\x00" + string(b) }))
)

// mutate does something to a path. What the file system refuses is left undone.
func mutate(t *rapid.T, file string) {
	_ = os.MkdirAll(filepath.Dir(file), 0o755)
	switch rapid.IntRange(0, 5).Draw(t, "action") {
	case 0:
		_ = os.RemoveAll(file)
	case 1:
		_ = os.Chmod(file, rapid.SampledFrom([]os.FileMode{0o700, 0o755}).Draw(t, "mode"))
	case 2:
		_ = os.RemoveAll(file)
		_ = os.Symlink(rapid.SampledFrom([]string{"b", "d", "nowhere"}).Draw(t, "target"), file)
	case 3:
		_ = os.RemoveAll(file)
		fallthrough
	default:
		_ = os.WriteFile(file, []byte(anyContent.Draw(t, "content")), 0o644)
	}
}

func TestUndoPatchAndCopyAgreeWithAnyChanges(t *testing.T) {
	property.Check(t, func(rt *rapid.T) {
		base := t.TempDir()
		f := setUpIn(rt, base, nil)
		for _, name := range rapid.SliceOfN(anyName, 0, 8).Draw(rt, "start") {
			mutate(rt, f.path(name))
		}
		before, trackedBefore := listing(f.dir, false), listing(f.dir, true)
		for _, name := range rapid.SliceOfN(anyName, 1, 8).Draw(rt, "steps") {
			paths := rapid.SampledFrom([][]string{nil, {name}}).Draw(rt, "paths")
			f.check(f.run.Record(t.Context(), paths, func() error { mutate(rt, f.path(name)); return nil }))
		}
		after, trackedAfter := listing(f.dir, false), listing(f.dir, true)
		if len(f.run.Changes()) == 0 {
			f.equal(trackedAfter, trackedBefore)
			return
		}
		reverted := must(f.run.Copy(t.Context(), func(string) bool { return true }))
		defer reverted.Remove()
		f.equal(listing(reverted.Dir, true), trackedBefore)
		f.undo()
		f.equal(listing(f.dir, false), before)
		f.undo()
		f.equal(listing(f.dir, false), after)
		f.undo()
		if patch := must(f.latest().Patch()); len(patch) > 0 && !swapsFolders(f.run) {
			f.git(string(patch), "apply")
			f.equal(listing(f.dir, true), trackedAfter)
		}
	})
}

// swapsFolders is true of changes that git may fail to apply even from its own diff.
func swapsFolders(r *Run) bool {
	for _, e := range r.sorted() {
		if e.Before.exists() && e.After.exists() && e.Before.Mode.IsDir() != e.After.Mode.IsDir() {
			return true
		}
	}
	return false
}

func FuzzIndex(f *testing.F) {
	f.Add((&index{"g", tree{"a/b": {grade: stored, racy: true, hash: digest{1}}}}).encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		if x, err := decodeIndex(data); err == nil {
			(&fixture{t: t}).equal(must(decodeIndex(x.encode())), x)
		}
	})
}
