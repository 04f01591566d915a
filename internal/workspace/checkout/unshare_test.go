package checkout

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/helixcoder/helix/internal/eval/evaltest"
)

func TestAPackageThatWritesInsideItselfLeavesTheOriginalAlone(t *testing.T) {
	const store = "node_modules/.pnpm/vitest@4/node_modules/"
	repo := evaltest.New(t, evaltest.Files{"package.json": `{"scripts": {"test": "vitest --typecheck"}}`, ".gitignore": "node_modules\n"})
	repo.Write(evaltest.Files{store + "vitest/dist/cli.js": "cli", store + "chai/index.js": "chai"})
	if err := os.Symlink(".pnpm/vitest@4/node_modules/vitest", filepath.Join(repo.Dir, "node_modules/vitest")); err != nil {
		t.Fatal(err)
	}
	c, err := Current(t.Context(), repo.Dir, "")
	if err != nil {
		t.Fatal(err)
	}
	defer c.Remove()
	copied := repo.At(c.Dir)
	copied.Write(evaltest.Files{"node_modules/vitest/dist/cache": "x"})
	if copied.Read("node_modules/vitest/dist/cli.js") != "cli" || copied.Read(store+"chai/index.js") != "chai" {
		t.Error("the copy lacks the package, or what it depends on")
	}
	if repo.Read("node_modules/vitest/dist/cache") != "" {
		t.Error("the write reached the original")
	}
}
