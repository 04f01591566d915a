package snapshot

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/helixcoder/helix/internal/base/disk"
)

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
	copied := must(f.run.Copy(t.Context(), func(path string) bool { return path != "code" }))
	defer copied.Remove()
	c := &fixture{t: t, dir: copied.Dir}
	f.equal([]string{c.read("code"), c.read("test"), c.read("absolute"), c.read("gen/code")}, []string{"new", "old", "old", "generated"})
	f.equal(must(os.Readlink(c.path("outside"))), filepath.Join(filepath.Dir(f.dir), "state"))
	f.equal(must(os.Readlink(c.path(".env"))), f.path(".env"))
	for _, name := range []string{"added", "target"} {
		f.equal(disk.Exists(c.path(name)), false)
	}
	f.equal(listing(f.dir, false), workspace)
}
