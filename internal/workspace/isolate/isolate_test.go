package isolate

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/eval/evaltest"
	"github.com/helixcoder/helix/internal/workspace/checkout"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAResetLosesNoIgnoredData(t *testing.T) {
	const grow = "dd if=/dev/null of=data/x bs=1048576 seek=17; " // past what is stored
	for script, wantAt := range map[string]string{
		"mv data set": "data",
		"mv data set; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm moved": "data",
		"mv data/x tracked":                               checkout.KeptFolder,
		"cp data/x out; echo > data/x":                    checkout.KeptFolder,
		"tar cf packed.tar data; rm -r data":              checkout.KeptFolder,
		"mkdir set; mv data/x set; echo set > .gitignore": checkout.KeptFolder,
		grow + "mv data/x large":                          checkout.KeptFolder,
	} {
		repo := evaltest.New(t, evaltest.Files{".gitignore": "/data\n", "tracked": "1"})
		repo.Write(evaltest.Files{"data/x": "ONLY"})
		source := must(checkout.Open(t.Context(), repo.Dir, nil))
		w := must(Open(t.Context(), must(source.Start(t.Context())), t.TempDir(), func(...string) {}))
		attempt := exec.Command("sh", "-ec", script)
		attempt.Dir = repo.Dir
		must(0, w.Attempt(t.Context(), attempt.Run))
		must(0, w.Attempt(t.Context(), func() error { return nil }))
		must(0, source.Close())

		found := false
		_ = filepath.WalkDir(filepath.Join(repo.Dir, wantAt), func(file string, _ fs.DirEntry, _ error) error {
			data, _ := os.ReadFile(file)
			found = found || strings.Contains(string(data), "ONLY")
			return nil
		})
		if status := repo.Git("status", "--porcelain"); !found || status != "" || repo.Read("tracked") != "1" {
			t.Errorf("after %q, the data is in %s: %t, and the status is %q", script, wantAt, found, status)
		}
	}
}

func TestTheFirstResetKeepsWhatGitCannotSave(t *testing.T) {
	repo := evaltest.New(t, evaltest.Files{".gitignore": "*.log\n", ".gitattributes": "*.nb filter=strip\n", "a.nb": "1\n", "file": "1", "plain": "1"})
	repo.Git("config", "filter.strip.clean", "grep -v OUTPUT")
	must(0, os.Remove(filepath.Join(repo.Dir, "file")))
	unsaved := evaltest.Files{"a.nb": "2\nOUTPUT\n", "new.nb": "3\nOUTPUT\n", "file/in-the-way.log": "4"}
	repo.Write(unsaved)
	repo.Write(evaltest.Files{"plain": "2", "untracked": "3"})
	source := must(checkout.Open(t.Context(), repo.Dir, nil))
	defer source.Close()
	w := must(Open(t.Context(), must(source.Start(t.Context())), t.TempDir(), func(...string) {}))
	must(0, w.Attempt(t.Context(), func() error { return nil }))

	kept := func(name string) []string {
		return must(filepath.Glob(filepath.Join(repo.Dir, checkout.KeptFolder, "*", name)))
	}
	for name, content := range unsaved {
		if found := kept(name); len(found) != 1 || string(must(os.ReadFile(found[0]))) != content {
			t.Errorf("%s is kept as %q", name, found)
		}
	}
	if status := repo.Git("status", "--porcelain"); status != "" || kept("plain") != nil || kept("untracked") != nil {
		t.Errorf("the status is %q, or what git saved was kept too", status)
	}
}

func TestWhatAnUncommittedRuleIgnoredOutlivesASecondEval(t *testing.T) {
	repo := evaltest.New(t, evaltest.Files{"tracked": "1"})
	repo.Write(evaltest.Files{".gitignore": "/data\n", "data/x": "ONLY"})
	state := t.TempDir()
	for range 2 {
		source := must(checkout.Open(t.Context(), repo.Dir, nil))
		w := must(Open(t.Context(), must(source.Start(t.Context())), state, func(...string) {}))
		must(0, w.Attempt(t.Context(), func() error { return nil }))
		must(0, source.Close())
	}
	if refs := repo.Git("for-each-ref", "--format=%(refname)", "refs/helix"); len(strings.Fields(refs)) != 1 || repo.Read("data/x") != "ONLY" {
		t.Errorf("the saved work is %q", refs)
	}
}

func TestASecondEvalPointsToTheUsersWorkAndNotToLeftovers(t *testing.T) {
	repo := evaltest.New(t, evaltest.Files{"tracked": "1"})
	repo.Write(evaltest.Files{"tracked": "mine"})
	state := t.TempDir()
	var said []string
	for range 2 {
		source := must(checkout.Open(t.Context(), repo.Dir, nil))
		w := must(Open(t.Context(), must(source.Start(t.Context())), state, func(lines ...string) { said = lines }))
		must(0, w.Attempt(t.Context(), func() error { repo.Write(evaltest.Files{"tracked": "the model's"}); return nil }))
		must(0, source.Close())
	}
	_, ref, _ := strings.Cut(said[0], "git stash apply ")
	if saved := repo.Git("show", ref+":tracked"); saved != "mine" {
		t.Errorf("%q points to %q", said, saved)
	}
}
