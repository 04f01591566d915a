package git

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/helm/skills/exec"
)

// fixture is a repository, empty at first, with the skill on it.
type fixture struct {
	*testing.T
	*Ops
	dir string
	h   *helm.Helm
}

func TestMain(m *testing.M) {
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"} {
		os.Unsetenv(name)
	}
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_AUTHOR_NAME": "Test", "GIT_COMMITTER_NAME": "Test",
		"GIT_AUTHOR_EMAIL": "test@example.com", "GIT_COMMITTER_EMAIL": "test@example.com",
	} {
		os.Setenv(name, value)
	}
	m.Run()
}

func setup(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{T: t, dir: t.TempDir()}
	f.git("init", "-q", "-b", "main")
	return f.at(".", Options{Withhold: func(path string) bool { return path == ".env" || strings.HasPrefix(path, "secrets/") }})
}

func (f *fixture) at(sub string, o Options) *fixture {
	f.Ops = New(filepath.Join(f.dir, sub), o)
	f.h = helm.New(helm.Config{Permissions: map[string]helm.Permission{"git.*": helm.Allow}}).Use(f.Skill())
	return f
}

func (f *fixture) try(args ...string) exec.Result {
	return must(exec.Local(f.Context(), exec.Command{Argv: append([]string{"git"}, args...), Dir: f.dir}))
}

func (f *fixture) git(args ...string) string {
	f.Helper()
	res := f.try(args...)
	if res.ExitCode != 0 {
		f.Fatalf("git %v: %s", args, res.Stderr)
	}
	return strings.TrimSpace(res.Stdout)
}

// write takes pairs of path and content.
func (f *fixture) write(files ...string) {
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(f.dir, pair[0])
		must(0, os.MkdirAll(filepath.Dir(path), 0o755))
		must(0, os.WriteFile(path, []byte(pair[1]), 0o755))
	}
}

func (f *fixture) save(message string, files ...string) {
	f.write(files...)
	f.git("add", "-A")
	f.git("commit", "-qm", message)
}

// call returns a result's JSON, or "error: " and the error.
func (f *fixture) call(op, args string) string {
	out, err := f.h.Call(f.Context(), "git."+op, json.RawMessage(args))
	if err != nil {
		return "error: " + err.Error()
	}
	return string(out)
}

func (f *fixture) expect(op, args, want string) {
	f.Helper()
	if got := f.call(op, args); !strings.Contains(got, want) || strings.HasPrefix(got, "error: ") != strings.HasPrefix(want, "error: ") {
		f.Errorf("%s %s = %s\nwant it to hold %s", op, args, got, want)
	}
}

func (f *fixture) refuses(op, args, reason string) {
	f.Helper()
	if got := f.call(op, args); !strings.HasPrefix(got, "error: ") || !strings.Contains(got, reason) {
		f.Errorf("%s %s = %s\nwant an error with %q", op, args, got, reason)
	}
}

func (f *fixture) equal(got, want any) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestEmptyRepository(t *testing.T) {
	f := setup(t)
	f.write("a", "1\n")
	f.equal(f.call("status", ""), `{"branch":"main","staged":[],"unstaged":[],"untracked":["a"],"conflicted":[]}`)
	f.equal(f.call("log", ""), `{"commits":[]}`)
	f.equal(f.call("branches", ""), `{"branches":[]}`)
	f.equal(f.call("diff", ""), `{"files":[],"patch":""}`)
	f.refuses("show", "", "names no commit")
	f.refuses("commit", `{"message":"m"}`, "nothing is staged")
	f.equal(f.call("add", `{"paths":["."]}`), `{"paths":["a"]}`)
	f.expect("diff", `{"staged":true}`, `+1\n`)
	c := must(f.Commit.Call(t.Context(), f.h, CommitInput{"--amend\n\n# kept\n"}))
	f.equal(c, Commit{f.git("rev-parse", "HEAD"), []string{}, "Test", "test@example.com", c.Date, "--amend", "# kept"})
	f.expect("show", "", `"files":[{"path":"a","kind":"added","additions":1,"deletions":0}]`)
}

func TestOutsideARepository(t *testing.T) {
	f := setup(t)
	f.write("a", "1\n", "b", "2\n", ".git/HEAD", "")
	f.refuses("diff", `{"paths":["a","b"]}`, "not a git repository")
}

func TestRenamesAndOddNames(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not allow these file names")
	}
	f := setup(t)
	odd := []string{" space ", "*", "--force", ":(top)x", "line\nbreak", "q\"uo\tte", "日本"}
	f.save("first", "old name", "1\n2\n3\n4\n5\n", "gone", "x\n", "image", "\x00a")
	f.git("mv", "old name", "new name")
	f.write("new name", "1\n2\n3\n4\n5\n6\n", "image", "\x00b")
	must(0, os.Remove(filepath.Join(f.dir, "gone")))
	for _, name := range odd {
		f.write(name, name+"\n")
	}
	s := must(f.Status.Call(t.Context(), f.h, StatusInput{}))
	f.equal(s.Staged, []Change{{"new name", "renamed", "old name"}})
	f.equal(s.Unstaged, []Change{{"gone", "deleted", ""}, {"image", "modified", ""}, {"new name", "modified", ""}})
	f.equal(s.Untracked, odd)
	f.equal(must(f.Diff.Call(t.Context(), f.h, DiffInput{Ref: "HEAD"})).Files, []FileDiff{
		{Change{"gone", "deleted", ""}, 0, 1, false}, {Change{"image", "modified", ""}, 0, 0, true}, {Change{"new name", "renamed", "old name"}, 1, 0, false},
	})
	for _, name := range odd {
		f.equal(must(f.Add.Call(t.Context(), f.h, AddInput{[]string{name}})).Paths, []string{name})
		d := must(f.Diff.Call(t.Context(), f.h, DiffInput{Staged: true, Paths: []string{name}}))
		f.equal(d.Files, []FileDiff{{Change{name, "added", ""}, 1 + strings.Count(name, "\n"), 0, false}})
	}
	f.equal(f.call("add", `{"paths":["."]}`), `{"paths":["gone","image","new name"]}`)
	f.expect("status", "", `"unstaged":[],"untracked":[]`)
	f.refuses("add", `{"paths":["typo"]}`, `"typo" has no change`)
}

func TestConflict(t *testing.T) {
	f := setup(t)
	f.save("base", "a", "base\n", "b", "b\n")
	f.git("switch", "-qc", "side")
	f.save("side", "a", "side\n")
	f.git("switch", "-q", "main")
	f.save("main", "a", "main\n")
	f.try("merge", "side")
	f.write("b", "changed\n")
	f.expect("status", "", `"conflicted":["a"]`)
	f.expect("diff", "", `{"path":"a","kind":"conflicted","additions":4,"deletions":0},{"path":"b"`)
	f.expect("diff", "", `+<<<<<<< HEAD`)
	f.refuses("commit", `{"message":"m"}`, "unmerged")
	f.write("a", "both\n")
	f.expect("add", `{"paths":["a"]}`, `["a"]`)
	f.equal(len(must(f.Commit.Call(t.Context(), f.h, CommitInput{"merge"})).Parents), 2)
	f.expect("show", "", `-main\n+both\n`)
}

func TestHistoryAndBranches(t *testing.T) {
	f := setup(t)
	f.save("one", "a", "1\n")
	f.git("remote", "add", "origin", f.dir)
	f.git("update-ref", "refs/remotes/origin/main", "HEAD")
	f.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
	f.git("branch", "-u", "origin/main")
	f.save("two", "b", "2\n")
	f.save("three", "a", "3\n")
	f.expect("status", "", `"upstream":"origin/main","ahead":2,"staged"`)
	for want, in := range map[string]LogInput{
		"three two one": {}, "three ...": {Limit: 1}, "three one": {Paths: []string{"a"}}, "three two": {Ref: "origin/main.."},
	} {
		log, got := must(f.Log.Call(t.Context(), f.h, in)), []string{}
		for _, c := range log.Commits {
			got = append(got, c.Subject)
		}
		if log.Truncated {
			got = append(got, "...")
		}
		f.equal(strings.Join(got, " "), want)
	}
	f.expect("show", `{"ref":"HEAD~1:a"}`, `"content":"1\n"`)
	f.expect("diff", `{"ref":"HEAD~2...HEAD~1"}`, `"files":[{"path":"b","kind":"added","additions":1,"deletions":0}]`)
	f.expect("branch", `{"name":"topic","ref":"origin/main"}`, `"branch":"topic"`)
	f.refuses("branch", `{"name":"topic"}`, "already exists")
	f.expect("checkout", `{"ref":"topic"}`, `"branch":"topic"`)
	all := must(f.Branches.Call(t.Context(), f.h, BranchesInput{})).Branches
	slices.SortFunc(all, func(a, b Branch) int { return strings.Compare(a.Name, b.Name) })
	first := f.git("rev-parse", "HEAD")
	f.equal(all, []Branch{
		{"main", f.git("rev-parse", "main"), "origin/main", false, false}, {"origin/main", first, "", false, true}, {"topic", first, "origin/main", true, false},
	})
}

func TestArgumentsStayArguments(t *testing.T) {
	f := setup(t)
	f.save("one", "a", "1\n")
	for _, op := range []string{"diff", "show", "log", "checkout"} {
		for _, ref := range []string{"--output=made", "-f", "-", "HEAD..--output=made", "^HEAD", "a"} {
			f.refuses(op, `{"ref":"`+ref+`"}`, "names no commit")
		}
	}
	f.refuses("branch", `{"name":"-D","ref":"main"}`, "not a valid branch name")
	f.refuses("branch", `{"name":"x","ref":"--force"}`, "names no commit")
	f.refuses("diff", `{"paths":["../x","a"]}`, "not inside")
	f.expect("diff", `{"paths":["--output=made"]}`, `"files":[]`)
	f.equal(f.git("status", "--porcelain"), "")
}

func TestCheckoutDiscardsNothing(t *testing.T) {
	f := setup(t)
	f.save("one", "a", "1\n")
	f.git("switch", "-qc", "side")
	f.save("side", "a", "2\n", "new", "theirs\n")
	f.git("switch", "-q", "main")
	for _, work := range [][]string{{"a", "mine\n"}, {"new", "mine\n"}, {"new", "mine\n", ".gitignore", "new\n"}} {
		f.write(work...)
		f.refuses("checkout", `{"ref":"side"}`, "would be overwritten")
		f.equal(string(must(os.ReadFile(filepath.Join(f.dir, work[0])))), "mine\n")
		f.git("stash", "-qa")
	}
	f.equal(must(f.Checkout.Call(t.Context(), f.h, CheckoutInput{"side~1"})), Head{"", f.git("rev-parse", "main")})
	f.save("stray", "c", "3\n")
	f.refuses("checkout", `{"ref":"main"}`, "on no branch")
	f.expect("branch", `{"name":"kept"}`, "kept")
	f.expect("checkout", `{"ref":"main"}`, "main")
}

func TestWithheldByEveryRoute(t *testing.T) {
	f := setup(t)
	f.save("one", "a", "1\n", ".env", "HIDDEN 1\n", "secrets/x", "HIDDEN 2\n")
	f.save("two", "a", "2\n", "secrets/x", "HIDDEN 3\n")
	f.git("tag", "blob", "HEAD:secrets/x")
	f.write("a", "3\n", ".env", "HIDDEN 4\n", "secrets/new", "HIDDEN 5\n")
	refs := []string{
		"", "HEAD", "HEAD~1", "HEAD~1..HEAD", "HEAD:secrets/x", "HEAD:./a/../secrets//x", "HEAD:secrets", ":secrets/x", ":0:.env", "blob",
		"HEAD~1:secrets..HEAD:secrets", "HEAD^{tree}", f.git("rev-parse", "HEAD:secrets/x"), f.git("rev-parse", "HEAD:secrets") + ":x",
	}
	for _, op := range []string{"diff", "show"} {
		for _, ref := range refs {
			if got := f.call(op, `{"ref":"`+ref+`"}`); strings.Contains(got, "HIDDEN") {
				t.Errorf("%s %s = %s", op, ref, got)
			}
		}
		f.expect(op, `{"ref":"HEAD~1","paths":["secrets"]}`, `"files":[],"patch":"","withheld":1`)
	}
	f.expect("diff", "", `-2\n+3\n","withheld":1`)
	f.expect("status", "", `"unstaged":[{"path":"a","kind":"modified"}],"untracked":[],"conflicted":[],"withheld":2`)
	f.refuses("add", `{"paths":["./.env"]}`, "withheld")
	f.equal(f.call("add", `{"paths":["."]}`), `{"paths":["a"],"withheld":2}`)
	f.equal(f.git("diff", "--cached", "--name-only"), "a")
	f.refuses("checkout", `{"ref":"HEAD~1"}`, "withheld")

	f.git("mv", "secrets/x", "moved")
	must(0, os.RemoveAll(filepath.Join(f.dir, "secrets")))
	f.save("a file in place of the folder", "secrets", "plain\n")
	if got := f.call("show", ""); strings.Contains(got, "HIDDEN") || !strings.Contains(got, `+3\n`) {
		t.Errorf("show = %s", got)
	}
}

func TestSubfolder(t *testing.T) {
	f := setup(t)
	f.save("one", "outside", "1\n", "sub/a", "1\n", "sub/b", "1\n")
	f.write("outside", "2\n", "sub/a", "2\n", "sub/b", "2\n")
	f.at("sub", Options{Withhold: func(path string) bool { return path == "b" }})
	f.expect("status", "", `"unstaged":[{"path":"a","kind":"modified"}]`)
	f.expect("diff", "", `"files":[{"path":"a","kind":"modified","additions":1,"deletions":1}]`)
	f.expect("show", "", `"files":[{"path":"a","kind":"added","additions":1,"deletions":0}]`)
	f.expect("show", `{"ref":"HEAD:a"}`, `"content":"1\n"`)
	f.refuses("show", `{"ref":"HEAD:../outside"}`, "not inside")
	f.expect("add", `{"paths":["."]}`, `["a"]`)
	f.equal(f.git("diff", "--cached", "--name-only"), "sub/a")
}

func TestConfigurationRunsNothing(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	f := setup(t)
	f.git("init", "-q", "module")
	f.write("module/m", "1\n", "module/.gitattributes", "* filter=inner\n")
	f.git("-C", "module", "add", ".")
	f.git("-C", "module", "commit", "-qm", "inner")
	f.save("one", "a", "1\n", ".gitattributes", "a diff=x filter=x=y\n")
	program := filepath.Join(f.dir, ".git", "program")
	script := "#!/bin/sh\necho \"$0 $*\" >> '" + program + ".ran'\n"
	f.write(".git/program", script, "a", "2\n", "module/m", "2\n")
	for _, hook := range []string{"pre-commit", "post-commit", "post-checkout", "post-index-change", "reference-transaction"} {
		f.write(".git/hooks/"+hook, script)
	}
	for _, key := range []string{"core.fsmonitor", "core.pager", "core.editor", "diff.external", "diff.x.command", "diff.x.textconv", "gpg.program"} {
		f.git("config", key, program)
	}
	f.git("config", "commit.gpgSign", "true")
	f.git("-C", "module", "config", "filter.inner.clean", program)
	f.expect("diff", "", `+2\n`)
	f.expect("add", `{"paths":["."]}`, `["a"]`)
	f.expect("commit", `{"message":"two"}`, "two")
	f.refuses("commit", `{"message":"three"}`, "nothing is staged")
	f.expect("show", "", `+2\n`)
	f.expect("branch", `{"name":"side","ref":"HEAD~1"}`, "side")
	f.expect("checkout", `{"ref":"side"}`, "side")

	f.git("config", "filter.x=y.clean", program)
	f.git("config", "filter.x=y.required", "true")
	f.write("a", "3\n")
	f.expect("status", "", "modified")
	f.expect("diff", "", `+3\n`)
	f.refuses("add", `{"paths":["a"]}`, `filter "x=y"`)
	f.refuses("checkout", `{"ref":"main"}`, `filter "x=y"`)
	if ran, err := os.ReadFile(program + ".ran"); err == nil {
		t.Fatalf("the repository ran:\n%s", ran)
	}
	f.try("diff")
	if _, err := os.Stat(program + ".ran"); err != nil {
		t.Error("plain git ran nothing either, so this test shows nothing")
	}
}

func TestOnlyWritesUseTheWriter(t *testing.T) {
	f := setup(t)
	writes := 0
	f.at(".", Options{WriteRunner: func(ctx context.Context, c exec.Command) (exec.Result, error) {
		writes++
		return exec.Local(ctx, c)
	}})
	f.write("big", strings.Repeat("a line\n", maxText/4))
	f.expect("add", `{"paths":["big"]}`, "big")
	d := must(f.Diff.Call(t.Context(), f.h, DiffInput{Staged: true}))
	f.equal([]any{writes, d.Truncated, d.Files[0].Additions, len(d.Patch) < maxText+100}, []any{1, true, maxText / 4, true})
}

func FuzzParsers(f *testing.F) {
	f.Add("# branch.ab +1 -2\x002 R. N... 1 1 1 a b R100 new\x00old\x00? x\x00")
	f.Add("R100\x00old\x00new\x00M\x00a\x00")
	f.Add("1\t2\t\x00old\x00a\x00-\t-\tb\x00")
	f.Fuzz(func(t *testing.T, out string) {
		s, _ := repo{Options: Options{Withhold: func(string) bool { return true }}}.parseStatus(out)
		if len(s.Staged)+len(s.Unstaged)+len(s.Untracked)+len(s.Conflicted) > 0 {
			t.Errorf("withheld files are listed: %+v", s)
		}
		for _, c := range parseChanges(out) {
			countLines([]FileDiff{{Change: c}}, out)
		}
	})
}
