//go:build unix

package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/model/modeltest"
)

func TestTheDemoHostSolvesTheExampleSuite(t *testing.T) {
	t.Parallel()
	suite, err := filepath.Abs("../evals/example.suite.json")
	must(t, err)
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	must(t, err)
	w := newWorld(t, tiny, modeltest.Script())
	cmd := w.command("eval", "--suite", suite, "--min-pass", "0.9", "--json")
	cmd.Env = append(cmd.Env, "GOCACHE="+strings.TrimSpace(string(cache)))
	run := w.run(cmd)
	r := run.report(t)
	if run.code != 0 || !r.Summary.Demo || len(r.Summary.Warnings) > 0 || r.Tasks[0].Attempts[0].Proof != "fixed" || len(w.model.Requests()) > 0 {
		t.Errorf("exit code %d with %s", run.code, run.out)
	}
}
