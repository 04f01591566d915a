package toolchain

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/base/disk"
)

func TestCommandsForAFreshCopy(t *testing.T) {
	pkg := func(fields string) map[string]string {
		return map[string]string{"package.json": `{"devDependencies": {"vitest": "1", "mocha": "1"}, ` + fields + `}`, "node_modules/x": ""}
	}
	for _, c := range []struct {
		files         map[string]string
		test, install string
	}{
		{map[string]string{"go.mod": ""}, "go test ./...", "go mod download"},
		{map[string]string{"pom.xml": "", "mvnw": ""}, "sh mvnw test", "sh mvnw test -B"},
		{map[string]string{"package.json": `{"scripts": {"test": "jest"}}`}, "npm test", "npm install"},
		{pkg(`"scripts": {"test": "vitest run"}`), "npm test", ""},
		{pkg(`"scripts": {"test": "pnpm lint && vitest run --typecheck"}`), "node_modules/.bin/vitest run --typecheck", ""},
		{pkg(`"scripts": {"pretest": "eslint .", "test": "mocha"}`), "node_modules/.bin/mocha", ""},
		{pkg(`"packageManager": "pnpm@9", "scripts": {"test": "vitest"}`), "node_modules/.bin/vitest", ""},
		{pkg(`"scripts": {"test": "xo && npm run build && mocha"}`), "npm test", ""},
		{pkg(`"scripts": {"test": "xo && mocha test/*.js"}`), "npm test", ""},
		{nil, "", ""},
	} {
		dir := t.TempDir()
		for name, content := range c.files {
			if err := disk.Replace(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		got := DetectCommands(dir)
		if got.Test != c.test || !strings.HasPrefix(got.Install, c.install) || (got.Install == "") != (c.install == "") {
			t.Errorf("%v: got %+v", c.files, got)
		}
	}
}
