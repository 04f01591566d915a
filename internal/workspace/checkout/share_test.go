package checkout

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/eval/evaltest"
)

// eachCopy checks both kinds of copy of a workspace.
func eachCopy(t *testing.T, repo evaltest.Repo, check func(*Copy, evaltest.Repo)) {
	t.Setenv("PYTHONPATH", "")
	t.Setenv("CARGO_TARGET_DIR", "")
	for _, c := range []*Copy{must(Current(t.Context(), repo.Dir, "")), must(open(t, repo.Dir).Copy(t.Context(), Spec{}))} {
		check(c, repo.At(c.Dir))
		c.Remove()
	}
}

func TestNodeModulesAreShared(t *testing.T) {
	repo := evaltest.Folder(t, files{
		".gitignore": "node_modules/\nvendor/\n", "node_modules/dep/cli.js": "dep", "node_modules/.vite/cache": "", "node_modules/.bin/x": "",
		"node_modules/@own/x": "", "lib/i.js": "original", "lib/node_modules/n/i.js": "nested", "vendor/v/v.go": "v",
	})
	must(0, os.Symlink("../dep/cli.js", filepath.Join(repo.Dir, "node_modules/.bin/dep")))
	must(0, os.Symlink("../../lib", filepath.Join(repo.Dir, "node_modules/@own/lib")))
	eachCopy(t, repo, func(c *Copy, copied evaltest.Repo) {
		if got := Below(repo.Dir, c.Expose); !slices.Equal(got, []string{"lib/node_modules", "node_modules", "vendor"}) {
			t.Errorf("shared %q", got)
		}
		copied.Write(files{"lib/i.js": "copy"})
		for name, want := range (files{
			"node_modules/.bin/dep": "dep", "node_modules/@own/lib/i.js": "copy", "lib/node_modules/n/i.js": "nested", "vendor/v/v.go": "v",
		}) {
			if got := copied.Read(name); got != want {
				t.Errorf("%s holds %q", name, got)
			}
		}
		if disk.Exists(filepath.Join(c.Dir, "node_modules/.vite")) {
			t.Error("a cache is shared")
		}
	})
	if repo.Read("node_modules/dep/cli.js") != "dep" {
		t.Error("removing a copy reached the original")
	}
}

func TestEditableInstallsLeadToTheCopy(t *testing.T) {
	const site = ".venv/lib/python3.12/site-packages/"
	repo := evaltest.Folder(t, files{".venv/pyvenv.cfg": "", ".venv/.gitignore": "*"})
	repo.Write(files{
		site + "a.pth":                    repo.Dir + "/src\n/elsewhere\nimport os\n",
		site + "__editable___b_finder.py": "MAPPING = {'b': '" + repo.Dir + "/lib/b', 'renamed': '" + repo.Dir + "/other'}",
	})
	eachCopy(t, repo, func(c *Copy, _ evaltest.Repo) {
		if !slices.Equal(c.Env, []string{"UV_NO_SYNC=1", "PYTHONPATH=" + c.Dir + "/lib:" + c.Dir + "/src"}) {
			t.Errorf("the environment is %q", c.Env)
		}
		if len(c.Warnings) != 1 || !strings.Contains(c.Warnings[0], "renamed is an editable install") {
			t.Errorf("the warnings are %q", c.Warnings)
		}
	})
}

func TestACopyHasItsOwnCargoTarget(t *testing.T) {
	eachCopy(t, evaltest.Folder(t, files{"Cargo.toml": ""}), func(c *Copy, _ evaltest.Repo) {
		if !slices.Equal(c.Env, []string{"CARGO_TARGET_DIR=" + filepath.Join(c.Dir, "target")}) {
			t.Errorf("the environment is %q", c.Env)
		}
	})
}

func TestACopyHasCargosBuildsOfDependenciesAndNoneOfTheProjects(t *testing.T) {
	const lock = `name = "calc"
version = "2.0.0"

name = "calc"
version = "1.0.0"
source = "registry"

name = "md-5"
version = "1.0.0"
source = "registry"

name = "md-5-patched"
version = "1.0.0"
`
	carried := map[string]bool{
		".fingerprint/md-5-aaaaaaaaaaaaaaaa/lib-md5": true, "deps/libmd5-aaaaaaaaaaaaaaaa.rlib": true, "build/md-5-aaaaaaaaaaaaaaaa/out/x.rs": true,
		".fingerprint/calc-bbbbbbbbbbbbbbbb/lib-calc": false, "deps/calc-bbbbbbbbbbbbbbbb": false, "incremental/calc-1/x": false, "calc": false,
		".fingerprint/md-5-patched-cccccccccccccccc/lib-md5": false, "deps/libmd5-cccccccccccccccc.rlib": false,
	}
	repo := evaltest.Folder(t, files{"Cargo.toml": "", "Cargo.lock": lock, ".gitignore": "/target\n", "target/CACHEDIR.TAG": ""})
	for name := range carried {
		repo.Write(files{"target/debug/" + name: "built"})
	}
	eachCopy(t, repo, func(_ *Copy, copied evaltest.Repo) {
		for name, want := range carried {
			if got := copied.Read("target/debug/"+name) == "built"; got != want {
				t.Errorf("%s is in the copy: %t", name, got)
			}
		}
	})
}

func TestPythonImportsTheCopy(t *testing.T) {
	repo := evaltest.Folder(t, files{"src/own.py": "where = 'original'"})
	if out, err := exec.Command("python3", "-m", "venv", "--without-pip", filepath.Join(repo.Dir, ".venv")).CombinedOutput(); err != nil {
		t.Skipf("needs python3 with venv: %v %s", err, out)
	}
	site := repo.At(must(filepath.Glob(filepath.Join(repo.Dir, ".venv/lib/*/site-packages")))[0])
	site.Write(files{"own.pth": filepath.Join(repo.Dir, "src"), "dep.py": "where = 'shared'"})
	eachCopy(t, repo, func(c *Copy, copied evaltest.Repo) {
		copied.Write(files{"src/own.py": "where = 'copy'"})
		python := exec.Command(filepath.Join(c.Dir, ".venv/bin/python"), "-c", "import own, dep; print(own.where, dep.where)")
		python.Env = append(os.Environ(), c.Env...)
		if got := string(must(python.CombinedOutput())); got != "copy shared\n" {
			t.Errorf("got %q", got)
		}
	})
}
