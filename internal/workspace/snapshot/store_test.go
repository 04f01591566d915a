package snapshot

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/helixcoder/helix/internal/base/disk"
)

func TestFingerprint(t *testing.T) {
	f := setUp(t, files{".gitignore": "*.log\n", "a": "1", "x.log": "1", "node_modules/p/i.js": ""})
	f.check(os.Chtimes(f.path("node_modules"), time.Time{}, time.Unix(1, 0)))
	last := must(f.store.Fingerprint(t.Context()))
	for _, step := range []struct {
		name    string
		do      func()
		differs bool
	}{
		{"the same content", func() { f.write(files{"a": "1"}) }, false},
		{"an ignored file", func() { f.write(files{"x.log": "22"}) }, false},
		{"the same size and time", func() {
			was := must(os.Stat(f.path("a"))).ModTime()
			f.write(files{"a": "2"})
			f.check(os.Chtimes(f.path("a"), was, was))
		}, true},
		{"a mode", func() { f.check(os.Chmod(f.path("a"), 0o755)) }, true},
		{"a name", func() { f.check(os.Rename(f.path("a"), f.path("b"))) }, true},
		{"an ignored file, by the run", func() { f.edit("x.log", "3") }, true},
		{"a new dependency", func() { f.write(files{"node_modules/q/i.js": ""}) }, true},
		{"an edit taken back", func() { f.edit("b", "3"); f.edit("b", "2") }, false},
	} {
		step.do()
		now := must(f.store.Fingerprint(t.Context()))
		if (now != last) != step.differs {
			t.Errorf("%s: differs = %t", step.name, !step.differs)
		}
		last = now
	}
}

func TestLatestAndForget(t *testing.T) {
	f := setUp(t, nil)
	f.equal(f.latest() == nil, true)
	for _, name := range []string{"one", "two"} {
		f.run = f.store.Begin(name, name)
		f.edit(name, "x")
	}
	f.run = f.store.Begin("two", "idle")
	f.command(func() {})
	f.equal(f.latest().ID(), "two")
	f.equal(must(f.store.Latest("one")).ID(), "one")
	f.check(f.store.Forget("two"))
	f.equal(f.latest().ID(), "one")
	f.check(f.store.Forget("one"))
	f.equal(disk.Exists(f.store.dir), false)
}

func (f *fixture) stored() (n int) {
	f.check(eachFile(f.store.objects.dir, func(string, fs.FileInfo) error { n++; return nil }))
	return n
}

func TestStorageIsSharedPrivateAndBounded(t *testing.T) {
	f := setUp(t, files{"a": "same", "b": "same", "c": "other", "d": "more"})
	f.edit("a", "new")
	f.equal(f.stored(), 2)
	f.command(func() {})
	f.equal(f.stored(), 4)
	for name, description := range listing(f.state, false) {
		if description[4:10] != "------" {
			t.Errorf("others can reach %s", name)
		}
	}

	f = setUp(t, files{"a": "1111", "b": "2222", "c": "3333"})
	f.store.limits.tree = 9
	f.command(func() {})
	f.equal(f.stored(), 2)
}

func TestPrune(t *testing.T) {
	f := setUp(t, files{"a": "1", "b": "2"})
	time.Sleep(60 * time.Millisecond) // so that the stat cache trusts b
	f.command(func() {
		f.write(files{"a": "3"})
		f.equal(must(Prune(f.state, 0)), int64(0))
	})
	f.equal(must(Prune(f.state, time.Hour)), int64(0))
	used := must(Usage(f.state))
	f.equal(must(Prune(f.state, 0)), used-must(Usage(f.state)))
	f.equal(f.stored(), 0)
	f.equal(f.latest() == nil, true)

	// The store in memory must not go on believing that b is stored.
	f.run = f.store.Begin("session", "next")
	f.command(func() { f.check(os.Remove(f.path("b"))) })
	f.equal(f.undo(), "b /")
}

func TestOldRunsExpire(t *testing.T) {
	f := setUp(t, files{"a": "1"})
	f.edit("a", "2")
	f.check(eachFile(f.state, func(file string, _ fs.FileInfo) error {
		return os.Chtimes(file, time.Time{}, time.Now().Add(-lifetime-time.Hour))
	}))
	f.run = f.store.Begin("new", "new")
	f.edit("b", "3")
	f.equal(must(f.store.Latest("session")) == nil, true)
	f.equal(f.stored(), 1)
}

// The sample is a run that changed a from 1 to 2, and was killed as it deleted b.
func TestVersion1(t *testing.T) {
	f := setUp(t, files{"a": "2"})
	f.check(os.Chmod(f.path("a"), 0o644))
	f.check(os.CopyFS(f.store.dir, os.DirFS("testdata/v1/workspace")))
	f.check(os.CopyFS(f.store.objects.dir, os.DirFS("testdata/v1/objects")))
	f.equal(f.undo(), "a b /")
	f.equal(f.read("a")+f.read("b"), "1b")
}

func TestUnreadableJournalsAreErrors(t *testing.T) {
	for content, want := range map[string]string{
		`{"version": 3, "edits": 7}`:                  "upgrade Helix",
		`{"version": 1, "ed`:                          "damaged",
		`{"version": 1, "edits": [{"path": "../x"}]}`: "damaged",
	} {
		f := setUp(t, nil)
		f.edit("a", "1")
		f.check(os.WriteFile(f.run.file, []byte(content), 0o600))
		_, err := f.store.Latest("")
		f.contains(fmt.Sprint(err), want)
		if _, err = Prune(f.state, time.Hour); want != "damaged" {
			f.contains(fmt.Sprint(err), want)
			f.equal(f.stored(), 1)
		}
	}
}

// BenchmarkLargeTree compares snapshots of 50,000 files with git status, each after an edit.
func BenchmarkLargeTree(b *testing.B) {
	content := files{".gitignore": "*.log\n/build/\nnode_modules/\n"}
	for i := range 50_000 {
		content[filepath.Join(fmt.Sprint("part", i/1000), fmt.Sprint("package", i/20), fmt.Sprint("file", i, ".go"))] = strings.Repeat(fmt.Sprintln("line", i), 100)
	}
	f := setUp(b, content)
	f.git("", "init", "-q")
	f.git("", "add", ".")
	f.git("", "commit", "-qm", "start")
	time.Sleep(2 * time.Second) // until neither takes the files for newly written
	f.git("", "status")
	start := time.Now()
	f.command(func() {})
	b.Log("the first snapshot took", time.Since(start))
	snapshot := func(s *Store) { must(s.Begin("s", "r").prepare(b.Context(), &pending{Whole: true})) }
	for _, c := range []struct {
		name string
		do   func()
	}{
		{"git_status", func() { f.git("", "status", "--porcelain") }},
		{"snapshot", func() { snapshot(f.store) }},
		{"snapshot_in_a_new_process", func() { snapshot(must(Open(f.state, f.dir))) }},
		{"fingerprint", func() { must(f.store.Fingerprint(b.Context())) }},
		{"command", func() { f.command(func() { f.write(files{"new": time.Now().String()}) }) }},
		{"file_tool", func() { f.edit("new", time.Now().String()) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				f.write(files{"edited": time.Now().String()})
				c.do()
			}
		})
	}
}

// BenchmarkEditAfterManyChanges measures one edit in a run that has changed many files.
func BenchmarkEditAfterManyChanges(b *testing.B) {
	for _, changed := range []int{5_000, 50_000} {
		b.Run(fmt.Sprint("changed=", changed), func(b *testing.B) {
			f := setUp(b, nil)
			content := files{}
			for i := range changed {
				content[fmt.Sprintf("%d/%d.go", i/100, i)] = "same"
			}
			f.command(func() { f.write(content) })
			start := f.run.logSize
			for b.Loop() {
				f.edit("a", time.Now().String())
			}
			b.ReportMetric(float64(f.run.logSize-start)/float64(b.N), "journal-B/op")
		})
	}
}

func TestAnEditAddsLittleToTheJournalAndATornRecordIsDropped(t *testing.T) {
	f := setUp(t, files{"a": "1"})
	f.shell("for i in $(seq 200); do echo > $i; done")
	before := string(must(os.ReadFile(logFile(f.run.file))))
	f.edit("a", "2")
	after := string(must(os.ReadFile(logFile(f.run.file))))
	if !strings.HasPrefix(after, before) || len(after) > len(before)+500 {
		t.Fatalf("the journal went from %d to %d bytes", len(before), len(after))
	}
	f.check(os.WriteFile(logFile(f.run.file), []byte(after+`{"edits":[{"path":"`+strings.Repeat("x", 300)), 0o600))
	f.undo()
	f.equal([]any{len(f.last.Files), f.read("a"), f.latest().Undone()}, []any{201, "1", true})
}
