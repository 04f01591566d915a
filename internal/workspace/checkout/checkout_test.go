package checkout

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/eval/evaltest"
)

type files = evaltest.Files

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, dir string, own ...string) *Source {
	for i := range own {
		own[i] = filepath.Join(dir, own[i])
	}
	s := must(Open(t.Context(), dir, own))
	t.Cleanup(func() { s.Close() })
	return s
}

// listing names the files and links in dir, outside .git.
func listing(dir string) string {
	var names []string
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error {
		if name == ".git" {
			return fs.SkipDir
		}
		if !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	return strings.Join(names, " ")
}

func TestWhatACopyHolds(t *testing.T) {
	repo := evaltest.New(t, files{"a": "old", "sub/b": "b", "sub/.meta/answer": "x", "forced.log": "x", "suite.json": "x"})
	base := repo.Git("rev-parse", "HEAD")
	repo.Commit("Later", files{"a": "new", ".gitignore": "*.log\nnode_modules/\n"})
	repo.Write(files{"untracked": "x", "noise.log": "x", ".env": "KEY=1", "out/patch": "x", "node_modules/left-pad/index.js": "x"})
	status := repo.Git("status", "--porcelain")

	for want, spec := range map[string]Spec{
		".gitignore a forced.log node_modules/left-pad sub/.meta/answer sub/b untracked": {},
		"a forced.log node_modules/left-pad sub/b":                                       {Base: base, Exclude: []string{"sub/.meta"}},
		"b":              {Dir: "sub", Exclude: []string{".meta"}},
		".meta/answer b": {Dir: "sub", Base: base},
	} {
		c := must(open(t, repo.Dir, "suite.json", "out").Copy(t.Context(), spec))
		if got := listing(c.Dir); got != want {
			t.Errorf("%+v holds %q, want %q", spec, got, want)
		}
		copied := repo.At(c.Dir)
		if got := copied.Git("status", "--porcelain") + copied.Git("rev-list", "--all", "--reflog", "--count") + copied.Git("reflog"); got != "1" {
			t.Errorf("%+v is not a clean repository of one commit: %q", spec, got)
		}
		if filepath.Base(c.Dir) != filepath.Base(filepath.Join(repo.Dir, spec.Dir)) {
			t.Errorf("%+v is in %s", spec, c.Dir)
		}
		if c.Remove(); disk.Exists(c.Dir) {
			t.Errorf("%s is still there", c.Dir)
		}
	}
	if got := repo.Git("status", "--porcelain"); got != status {
		t.Errorf("the workspace changed: %s", got)
	}
}

func TestACopyHasNoObjectOfLaterOrExcludedFiles(t *testing.T) {
	repo := evaltest.New(t, files{"a": "old", "example": "THE ANSWER"})
	repo.Commit("Fix", files{"a": "THE ANSWER, LATER"})
	linked := filepath.Join(t.TempDir(), "linked")
	repo.Git("worktree", "add", "--quiet", linked)
	source := open(t, must(filepath.EvalSymlinks(linked)))
	c := must(source.Copy(t.Context(), Spec{Base: "HEAD~", Exclude: []string{"example"}}))
	if objects := repo.At(c.Dir).Git("cat-file", "--batch-all-objects", "--batch"); strings.Contains(objects, "ANSWER") || !strings.Contains(objects, "old") {
		t.Errorf("its objects are %q", objects)
	}
	if !slices.Contains(source.Origins(), repo.Dir) {
		t.Errorf("the main tree is not among %q", source.Origins())
	}
}

func TestHiddenTestsReplaceWhateverAnAttemptLeft(t *testing.T) {
	repo := evaltest.Folder(t, files{"test": "one\n", "moved": "m\n"})
	outside := evaltest.Folder(t, files{"victim": "safe"})
	c := must(open(t, repo.Dir).Copy(t.Context(), Spec{}))
	copied := repo.At(c.Dir)
	copied.Write(files{"test": "weakened\n", "moved": "weakened\n", "added": "in the way\n", "script/x": "a folder"})
	must(0, os.Symlink(filepath.Join(outside.Dir, "victim"), filepath.Join(c.Dir, "link")))
	must(0, os.Symlink(outside.Dir, filepath.Join(c.Dir, "folder")))

	const patch = "--- a/test\n+++ b/test\n@@ -1 +1,2 @@\n one\n+two\n" +
		"diff --git a/moved b/there\nsimilarity index 100%\nrename from moved\nrename to there\n" +
		"diff --git a/added b/added\nnew file mode 100644\n--- /dev/null\n+++ b/added\n@@ -0,0 +1 @@\n+new"
	must(0, c.Fits(t.Context(), patch))
	must(c.Apply(t.Context(), patch))
	must(0, c.Write(files{"link": "hidden\n", "./script": "#!/bin/sh\n"}))
	if got := copied.Read("test") + copied.Read("moved") + copied.Read("there") + copied.Read("added") + copied.Read("link"); got != "one\ntwo\nm\nnew\nhidden\n" {
		t.Errorf("got %q", got)
	}
	if must(os.Stat(filepath.Join(c.Dir, "script"))).Mode()&0o100 == 0 {
		t.Error("the script is not executable")
	}
	if c.Write(files{"folder/victim": "x"}) == nil || c.Restore([]string{"folder/victim"}) == nil || outside.Read("victim") != "safe" {
		t.Error("a link led out of the copy")
	}
	if c.Fits(t.Context(), "--- a/test\n+++ b/test\n@@ -1 +1 @@\n-other\n+x\n") == nil {
		t.Error("a patch of another tree fits")
	}
}

func TestFingerprintFollowsOnlyWhatIsCopied(t *testing.T) {
	repo := evaltest.New(t, files{"a": "1", ".gitignore": "*.log\n"})
	source := open(t, repo.Dir, "out")
	before := must(source.Fingerprint(t.Context()))
	if repo.Write(files{"x.log": "x", "out/x": "x"}); must(source.Fingerprint(t.Context())) != before {
		t.Error("files that are not copied changed it")
	}
	if repo.Write(files{"a": "2"}); must(source.Fingerprint(t.Context())) == before {
		t.Error("an edit left it as it was")
	}
}

func TestCopiesOfAKilledEvalAreSweptAndLiveOnesAreNot(t *testing.T) {
	dir := evaltest.Folder(t, files{"a": "1"}).Dir
	t.Setenv("TMPDIR", t.TempDir())
	killed, live := open(t, dir), open(t, dir)
	must(0, killed.scratch.lock.Unlock())
	open(t, dir)
	if disk.Exists(killed.scratch.dir) || !disk.Exists(live.scratch.dir) {
		t.Errorf("left: %s", listing(os.TempDir()))
	}
}

func TestEveryWorkingTreeIsAnOrigin(t *testing.T) {
	repo := evaltest.New(t, files{"a": "1"})
	linked, sibling := evaltest.Folder(t, nil).Dir, evaltest.Folder(t, nil).Dir
	repo.Git("worktree", "add", "--detach", linked)
	repo.Git("worktree", "add", "--detach", sibling)
	origins := open(t, linked).Origins()
	for _, want := range []string{linked, sibling, repo.Dir, filepath.Join(repo.Dir, ".git")} {
		if !slices.Contains(origins, want) {
			t.Errorf("%s is not in %q", want, origins)
		}
	}
}

func TestAMissingCommitIsExplained(t *testing.T) {
	repo := evaltest.New(t, files{"a": "1"})
	first := repo.Git("rev-parse", "HEAD")
	repo.Commit("Second", files{"a": "2"})
	shallow, plain, unborn := evaltest.Folder(t, nil), evaltest.Folder(t, nil), evaltest.Folder(t, nil)
	shallow.Git("clone", "--quiet", "--depth=1", "file://"+repo.Dir, ".")
	unborn.Git("init", "--quiet")
	for want, c := range map[string][2]string{
		"git fetch --unshallow": {shallow.Dir, first}, "has no commit v9": {repo.Dir, "v9"},
		"not in a git repository": {plain.Dir, "HEAD"}, "commit the project first": {unborn.Dir, "HEAD"},
	} {
		if _, err := open(t, c[0]).Commit(t.Context(), c[1]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestResetLosesNoUncommittedWork(t *testing.T) {
	repo := evaltest.New(t, files{"edited": "1", "deleted": "1", "staged": "1", "assumed": "1", ".gitignore": ""})
	repo.Git("update-index", "--assume-unchanged", "assumed")
	repo.Write(files{"staged": "2"})
	repo.Git("add", "staged")
	must(0, os.Remove(filepath.Join(repo.Dir, "deleted")))
	repo.Write(files{"edited": "2", "staged": "3", "assumed": "2", "new/notes": "2", ".gitignore": "data\n", "data": "2", "my [suite].json": "2"})

	start := must(open(t, repo.Dir, "my [suite].json").Start(t.Context()))
	ref := must(start.Save(t.Context()))
	must(start.Reset(t.Context(), false))
	if got := listing(repo.Dir); got != ".gitignore assumed data deleted edited my [suite].json staged" || repo.Read("edited")+repo.Read("assumed") != "11" {
		t.Fatalf("after the reset: %s", got)
	}
	if got := repo.Git("show", ref+":assumed", ref+"^2:staged"); got != "22" {
		t.Errorf("saved %q", got)
	}
	repo.Git("stash", "apply", "--quiet", ref)
	if got := repo.Read("edited") + repo.Read("staged") + repo.Read("new/notes") + repo.Read("deleted"); got != "232" {
		t.Errorf("got back %q", got)
	}
}

func TestResetSparesOutputsSettingsAndSecrets(t *testing.T) {
	repo := evaltest.New(t, files{"junit.xml": "old", "local.conf": "old"})
	repo.Git("rm", "--quiet", "--cached", "local.conf")
	repo.Write(files{".gitignore": "local.conf\n", "local.conf": "mine", "junit.xml": "1", "suite.json": "2", "ci/prices.json": "3", "app/.env": "4"})
	start := must(open(t, repo.Dir, "junit.xml", "suite.json").Start(t.Context(), filepath.Join(repo.Dir, "ci/prices.json")))
	ref := must(start.Save(t.Context()))
	repo.Git("add", "--all") // as an attempt might
	must(start.Reset(t.Context(), false))
	if got := repo.Read("junit.xml") + repo.Read("suite.json") + repo.Read("ci/prices.json") + repo.Read("app/.env") + repo.Read("local.conf"); got != "1234old" {
		t.Errorf("after the reset: %q", got)
	}
	if got := repo.Git("diff", "--name-only", "HEAD", ref); got != ".gitignore\nlocal.conf" || repo.Git("show", ref+":local.conf") != "mine" {
		t.Errorf("saved %q", got)
	}
}

func TestResetOfAnEmptyCommit(t *testing.T) {
	repo := evaltest.New(t, nil)
	start := must(open(t, repo.Dir).Start(t.Context()))
	repo.Commit("The attempt's", files{"a": "1"})
	if _, err := start.Reset(t.Context(), false); err != nil || listing(repo.Dir) != "" {
		t.Errorf("got %v, with %s", err, listing(repo.Dir))
	}
}

func TestResetTakesBackCommitsAndMovesNoOtherBranch(t *testing.T) {
	repo := evaltest.New(t, files{"a": "1"})
	repo.Git("switch", "--quiet", "--create", "feature")
	feature := repo.Commit("Feature", files{"b": "1"})
	repo.Git("switch", "--quiet", "main")
	start := must(open(t, repo.Dir).Start(t.Context()))
	if ref := must(start.Save(t.Context())); ref != "" {
		t.Errorf("a clean tree was saved as %s", ref)
	}
	repo.Commit("The attempt's", files{"a": "2"})
	repo.Git("switch", "--quiet", "feature")
	must(start.Reset(t.Context(), false))
	if got := repo.Git("rev-parse", "HEAD", "main", "feature"); got != start.Commit+"\n"+start.Commit+"\n"+feature || listing(repo.Dir) != "a" {
		t.Errorf("got %s with %s", got, listing(repo.Dir))
	}
}

func TestResetRefusesAFolderOfARepository(t *testing.T) {
	repo := evaltest.New(t, files{"sub/a": "1"})
	if _, err := open(t, filepath.Join(repo.Dir, "sub")).Start(t.Context()); err == nil || !strings.Contains(err.Error(), "beyond the workspace") {
		t.Errorf("got %v", err)
	}
}
