package snapshot

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func (f *fixture) copyOf(t *testing.T, content files) (*fixture, Shared) {
	t.Setenv("PYTHONPATH", "")
	t.Setenv("CARGO_TARGET_DIR", "")
	c := setUp(t, content)
	return c, must(Share(t.Context(), f.dir, c.dir))
}

func TestShareNodeModules(t *testing.T) {
	f := setUp(t, files{
		"node_modules/dep/cli.js": "dep", "node_modules/.bin/dep": "-> ../dep/cli.js", "node_modules/.vite/cache": "",
		"node_modules/@own/lib": "-> ../../packages/lib", "packages/lib/i.js": "original", "packages/lib/node_modules/n/i.js": "nested",
		"gone/node_modules/x/i.js": "", ".gitignore": "vendor/\ndist/\n.env\n", "vendor/v/v.go": "v", "dist/out.js": "", ".env": "",
	})
	c, shared := f.copyOf(t, files{"packages/lib/i.js": "copy"})
	f.equal(shared, Shared{Expose: []string{f.path("node_modules"), f.path("packages/lib/node_modules"), f.path("vendor")}})
	for name, want := range (files{
		"node_modules/.bin/dep": "dep", "node_modules/@own/lib/i.js": "copy", "packages/lib/node_modules/n/i.js": "nested", "vendor/v/v.go": "v",
	}) {
		f.equal(c.read(name), want)
	}
	for _, name := range []string{"node_modules/.vite", "gone", "dist", ".env"} {
		f.equal(exists(c.path(name)), false)
	}
	f.check(os.RemoveAll(c.dir))
	f.equal(f.read("node_modules/dep/cli.js"), "dep")
}

func TestShareEditableInstalls(t *testing.T) {
	const site = ".venv/lib/python3.12/site-packages/"
	f := setUp(t, files{".venv/pyvenv.cfg": "", ".venv/.gitignore": "*"})
	f.write(files{
		site + "a.pth":                    f.path("src") + "\n/elsewhere\nimport os\n",
		site + "__editable___b_finder.py": "MAPPING = {'b': '" + f.path("lib/b") + "', 'renamed': '" + f.path("other") + "'}",
	})
	c, shared := f.copyOf(t, nil)
	f.equal(shared.Env, []string{"UV_NO_SYNC=1", "PYTHONPATH=" + c.path("lib") + string(filepath.ListSeparator) + c.path("src")})
	f.equal(len(shared.Warnings), 1)
	f.contains(shared.Warnings[0], "renamed is an editable install")
}

func TestACopyHasItsOwnCargoTarget(t *testing.T) {
	c, shared := setUp(t, files{"Cargo.toml": ""}).copyOf(t, nil)
	c.equal(shared.Env, []string{"CARGO_TARGET_DIR=" + c.path("target")})
}

func TestPythonImportsTheCopy(t *testing.T) {
	f := setUp(t, files{"src/own.py": "where = 'original'"})
	if out, err := exec.Command("python3", "-m", "venv", "--without-pip", f.path(".venv")).CombinedOutput(); err != nil {
		t.Skipf("needs python3 with venv: %v %s", err, out)
	}
	site := must(filepath.Rel(f.dir, sitePackages(f.path(".venv"))[0]))
	f.write(files{site + "/own.pth": f.path("src"), site + "/dep.py": "where = 'shared'"})
	c, shared := f.copyOf(t, files{"src/own.py": "where = 'copy'"})
	python := exec.Command(c.path(".venv/bin/python"), "-c", "import own, dep; print(own.where, dep.where)")
	python.Env = append(os.Environ(), shared.Env...)
	f.equal(strings.TrimSpace(string(must(python.CombinedOutput()))), "copy shared")
}

func TestCopy(t *testing.T) {
	f := setUp(t, files{
		".gitignore": "gen/\ntarget/\n.env\n", "gen/code": "generated", "target/CACHEDIR.TAG": "", ".env": "secret",
		"code": "old", "test": "old", "node_modules/dep/i.js": "old", "outside": "-> ../state",
	})
	f.write(files{"absolute": "-> " + f.path("test")})
	for _, name := range []string{"code", "test", "added/test", "node_modules/dep/i.js"} {
		f.edit(name, "new")
	}
	workspace := listing(f.dir, false)
	c := &fixture{t: t, dir: t.TempDir()}
	must(f.run.Copy(t.Context(), c.dir, func(path string) bool { return path != "code" }))
	f.equal([]string{c.read("code"), c.read("test"), c.read("absolute"), c.read("gen/code")}, []string{"new", "old", "old", "generated"})
	f.equal(must(os.Readlink(c.path("outside"))), filepath.Join(filepath.Dir(f.dir), "state"))
	f.equal(must(os.Readlink(c.path(".env"))), f.path(".env"))
	for _, name := range []string{"added", "target"} {
		f.equal(exists(c.path(name)), false)
	}
	f.equal(listing(f.dir, false), workspace)
}
