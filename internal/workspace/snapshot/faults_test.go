package snapshot

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/property"
	"github.com/helixcoder/helix/protocol"
)

// faults plays a run and a user against each other. All that the user writes is a
// word of its own, which can be looked for wherever it may have gone.
type faults struct {
	*fixture
	rt      *rapid.T
	words   int
	givenUp map[string]bool // words of which the user has destroyed a copy
}

var (
	anyFile  = rapid.SampledFrom([]string{"a", "b", "c", "src/d", "x.log", "y.log", "data/e", "data/deep/f", "set/e", "big"})
	anyPath  = rapid.OneOf(anyFile, anyFile, rapid.SampledFrom([]string{"data", "src", "set", "data/deep"}))
	anyRules = rapid.SampledFrom([]string{"", "*.log\n/data\n", "/set\nsrc/\n", "a\n*.log\n"})
	userWord = regexp.MustCompile(`<user \d+>`)
)

func (f *faults) word(author string) string {
	f.words++
	return fmt.Sprintf("<%s %d>", author, f.words)
}

// put writes a file, unless a folder or a file is in the way.
func (f *faults) put(name, content string) bool {
	_ = os.MkdirAll(filepath.Dir(f.path(name)), 0o755)
	return os.WriteFile(f.path(name), []byte(content), 0o644) == nil
}

func (f *faults) get(name string) string {
	data, _ := os.ReadFile(f.path(name))
	return string(data)
}

func (f *faults) everything() string { return fmt.Sprint(listing(f.dir, false)) }

func (f *faults) byUser() {
	name := anyFile.Draw(f.rt, "file")
	content := f.get(name)
	if rapid.Bool().Draw(f.rt, "overwrites") {
		for _, word := range userWord.FindAllString(content, -1) {
			f.givenUp[word] = true
		}
		content = ""
	}
	f.put(name, content+f.word("user"))
}

// byRun returns a change, and the paths that a file tool would name for it.
func (f *faults) byRun() (paths []string, do func()) {
	from, to := anyPath.Draw(f.rt, "from"), anyPath.Draw(f.rt, "to")
	rename := func() { _ = os.Rename(f.path(from), f.path(to)) }
	write := func() { f.put(to, f.word("run")) }
	switch rapid.IntRange(0, 8).Draw(f.rt, "action") {
	case 0:
		return []string{to}, write
	case 1:
		return nil, write
	case 2:
		return []string{from, to}, rename
	case 3:
		return nil, rename
	case 4:
		return nil, func() { f.put(to, f.get(to)+f.get(from)) }
	case 5:
		return nil, func() { f.put(to, "packed "+f.get(from)); _ = os.RemoveAll(f.path(from)) }
	case 6:
		return nil, func() { _ = os.RemoveAll(f.path(from)) }
	case 7:
		return nil, func() { f.put(to, f.get(from)); f.put(from, "") }
	}
	rules := anyRules.Draw(f.rt, "rules")
	return nil, func() { f.put(".gitignore", rules) }
}

// letTimePass moves all that has happened a minute into the past, in the same order.
func (f *faults) letTimePass() {
	_ = filepath.WalkDir(f.dir, func(file string, entry os.DirEntry, _ error) error {
		return os.Chtimes(file, time.Time{}, must(entry.Info()).ModTime().Add(-time.Minute))
	})
	if f.run.journal.Began != 0 {
		f.run.journal.Began -= int64(time.Minute)
	}
}

// fillDisk puts a folder in the way of each new object and, perhaps, of the journal.
func (f *faults) fillDisk(journalToo bool) (free func()) {
	var blocks []string
	_ = filepath.WalkDir(f.dir, func(file string, _ os.DirEntry, _ error) error {
		if data, err := os.ReadFile(file); err == nil {
			if object := f.store.objects.path(sha256.Sum256(data)); !disk.Exists(object) && os.MkdirAll(object, 0o700) == nil {
				blocks = append(blocks, object)
			}
		}
		return nil
	})
	log := logFile(f.run.file)
	if journalToo {
		_ = os.Rename(log, log+".aside")
		f.check(os.Mkdir(log, 0o700))
		blocks = append(blocks, log)
	}
	return func() {
		for _, block := range blocks {
			f.check(os.Remove(block))
		}
		_ = os.Rename(log+".aside", log)
	}
}

// The invariant: what the user wrote is still in the workspace after an undo, unless
// they destroyed it themselves, and a redo spares what they wrote since.
func TestUndoLosesNothingOfTheUsers(t *testing.T) {
	property.Check(t, func(rt *rapid.T) {
		f := &faults{fixture: setUpIn(rt, t.TempDir(), files{".gitignore": "*.log\n/data\n"}), rt: rt, givenUp: map[string]bool{}}
		f.store.limits.file = 200
		for _, name := range []string{"a", "src/d", "x.log", "data/e", "data/deep/f"} {
			f.put(name, f.word("user"))
		}
		f.put("big", f.word("user")+strings.Repeat(".", 200))
		for range rapid.IntRange(1, 6).Draw(rt, "steps") {
			f.letTimePass()
			paths, do := f.byRun()
			fault := rapid.SampledFrom([]string{"", "", "", "objects", "journal"}).Draw(rt, "no room for")
			free := func() {}
			err := f.run.Record(t.Context(), paths, func() error {
				if do(); fault != "" {
					free = f.fillDisk(fault == "journal")
				}
				return nil
			})
			free()
			f.equal(err != nil, fault == "journal")
			if fault != "journal" && rapid.IntRange(0, 2).Draw(rt, "the user's turn") == 0 {
				f.byUser()
			}
		}
		before := f.everything()
		store := must(Open(f.state, f.dir))
		store.limits = f.store.limits
		must(store.Undo(protocol.Target{}))
		after := f.everything()
		for _, word := range userWord.FindAllString(before, -1) {
			if !strings.Contains(after, word) && !f.givenUp[word] {
				rt.Fatalf("%s is gone\nbefore: %s\nafter:  %s", word, before, after)
			}
		}
		latest := f.word("user")
		name := anyFile.Draw(rt, "edited after the undo")
		written := f.put(name, f.get(name)+latest)
		_, _ = store.Redo(protocol.Target{}) // it refuses if the run's files found no room
		if written && !strings.Contains(f.everything(), latest) {
			rt.Fatalf("the redo lost an edit of %s: %s", name, f.everything())
		}
	})
}

func (f *fixture) kept(name string) string { return f.read(filepath.Join(f.last.Kept, name)) }

func TestUndoMovesIgnoredAndLargeThingsBack(t *testing.T) {
	f := setUp(t, files{".gitignore": "/data\n/cache*\n*.log\n", "data/a": "1", "data/b.log": "2", "data/big": strings.Repeat("3", 99), "cache/c": "4", "x.log": "5", "README": "6"})
	f.store.limits.file = 50
	f.age()
	before := listing(f.dir, false)
	f.shell("mv data set; mv cache cache2; mv x.log README")
	f.shell("mv set other")
	after := listing(f.dir, false)
	f.contains(f.gaps(), "cache to cache2")
	f.undo()
	f.equal([]any{listing(f.dir, false), f.last.Conflicts}, []any{before, []string{}})
	f.undo()
	f.equal([]any{listing(f.dir, false), f.last.Conflicts}, []any{after, []string{}})
}

func TestANestedRepositoryMovesBackWithItsHistory(t *testing.T) {
	f := setUp(t, files{".gitignore": "/data\n", "data/clone/a": "1", "data/clone/.git/HEAD": "2", "lib/b": "3", "lib/.git/HEAD": "4"})
	f.age()
	before := listing(f.dir, false)
	f.shell("mv data set; mv lib vendor")
	after := listing(f.dir, false)
	f.undo()
	f.equal([]any{listing(f.dir, false), f.last.Conflicts}, []any{before, []string{}})
	f.redo()
	f.equal([]any{listing(f.dir, false), f.last.Conflicts}, []any{after, []string{}})
}

func TestAMoveThatIsReversedIsNoReasonToKeepAnything(t *testing.T) {
	f := setUp(t, files{".gitignore": "/data\n", "data/x": "1", "a": "1"})
	f.age()
	f.shell("echo 2 > a")
	f.shell("mv data set")
	f.equal([]string{f.undo(), f.last.Kept}, []string{"a data/x set/x /", ""})
}

func TestUndoKeepsWhatMayBeTheOnlyCopy(t *testing.T) {
	for _, script := range []string{
		"mv data/deep/x out", "cp data/deep/x out; rm data/deep/x", "cp data/deep/x out; rm -r data", "cp x.log out; echo > x.log", "mv ../afar out", "cp x.log out; cp -p .gitignore x.log",
		"cp data/deep/x out; echo > data/deep/x", "mv data/deep/x out; touch out; mv data set",
	} {
		f := setUp(t, files{".gitignore": "/data\n*.log\n", "data/deep/x": "only", "x.log": "only", "../afar": "only"})
		f.age()
		f.check(os.Chtimes(f.path("../afar"), must(os.Stat(f.dir)).ModTime(), must(os.Stat(f.dir)).ModTime()))
		f.shell(script)
		f.equal([]string{f.undo(), f.kept("out")}, []string{"out /", "only"})
	}
}

func TestUndoKeepsACopyWhoseOriginalWasLostSinceTheRun(t *testing.T) {
	f := setUp(t, files{".gitignore": "/data\n", "data/x": "only", "data/y": "other"})
	f.age()
	f.shell("cp data/x out")
	f.equal([]string{f.undo(), f.last.Kept, f.redo()}, []string{"out /", "", "out /"})
	f.check(os.Remove(f.path("data/x")))
	f.equal([]string{f.undo(), f.kept("out")}, []string{"out /", "only"})
}

func TestUndoKeepsWhatTheModelTypedOutBeforeItDeletedTheOriginal(t *testing.T) {
	for script, keeps := range map[string]bool{"rm data/deep/x": true, "rm -r data/deep": true, "rm data/y": true, "echo > data/deep/built": false} {
		f := setUp(t, files{".gitignore": "/data\n", "data/deep/x": "only", "data/y": "other"})
		f.age()
		f.edit("out", "only")
		f.shell(script)
		f.equal([]any{f.undo(), f.last.Kept != ""}, []any{"out /", keeps})
	}
}

func TestAnOrdinaryUndoKeepsNothing(t *testing.T) {
	f := setUp(t, files{".gitignore": "/data\n/build\n*.log\n", "data/x": "1", "build/o": "1", "a": "1", "b": "2", "__pycache__/c": "1"})
	f.age()
	f.shell("echo 2 > a; mv b c; echo > new; echo > run.log; rm -r __pycache__")
	f.shell("rm run.log")
	f.equal([]string{f.undo(), f.last.Kept}, []string{"a b c new /", ""})
	f.equal(f.last.Removed, []string{"c", "new"})
}

func TestAChangeThatFoundNoRoomIsNamedAndUndone(t *testing.T) {
	f := &faults{fixture: setUp(t, files{"a": "1"})}
	f.command(func() { f.write(files{"a": "2"}); t.Cleanup(f.fillDisk(false)) })
	f.equal(f.run.Changes(), []Change{{Path: "a"}})
	f.contains(string(must(f.run.Patch())), "+2")
	f.contains(f.gaps(), "undone but not redone: a.")
	f.equal([]string{f.undo(), f.read("a"), f.kept("a")}, []string{"a /", "1", "2"})
}
