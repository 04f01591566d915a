package verify

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/protocol"
)

const wants42 = "grep -qx 42 answer\n"

func TestNoTreeIsTestedTwice(t *testing.T) {
	f := setUp(t, Config{Test: "sh check.sh"}, files{"answer": "41\n", "check.sh": "echo x >> count\n" + wants42})
	f.contains(f.expect("failed none").Feedback, "changed no file")
	f.expectRuns("baseline result*")
	f.change(files{"answer": "42\n"}).expect("ok fixed")
	f.expectRuns("result")
	f.begin()
	f.expect("ok none")
	f.expectRuns("baseline* result*")
	f.change(files{"answer": "43\n"}).expect("failed none")
	if got := f.read("count"); got != "x\nx\nx\nx\n" { // with the second try of what turned red
		t.Errorf("the suite wrote %q", got)
	}
}

func TestACommandMayHaveMendedAnIgnoredFolder(t *testing.T) {
	f := setUp(t, Config{Test: "test -f dist/built"}, files{".gitignore": "dist/\n", "dist/other": "x"})
	f.expect("failed none")
	f.contains(f.change(files{"dist/built": "x"}).expect("ok none").Risks, "outside the tree")
}

func TestTheSuiteWaitsForTheQuickTest(t *testing.T) {
	f := setUp(t, Config{Test: "true", QuickTest: "sh check.sh", NoBaseline: true}, files{"answer": "41\n", "check.sh": wants42})
	f.contains(f.change(files{"other": "x"}).expect("failed none").Feedback, "`sh check.sh`")
	f.expect("failed none")
	f.expectRuns("quick result quick* result*")
	f.contains(f.change(files{"answer": "42\n"}).expect("ok held").Risks, "exit code")
	f.expect("ok held")
	f.expectRuns("quick result result*")
}

func TestAModelCanRestoreTheTests(t *testing.T) {
	f := setUp(t, Config{Test: "sh check.sh"}, files{"answer": "41\n", "check.sh": wants42})
	f.contains(f.change(files{"check.sh": "true\n"}).expect("needs_review tests_changed").Feedback, "Restore the tests")
	f.expectRuns("baseline result original_tests*")
	f.change(files{"answer": "40\n"}).expect("needs_review tests_changed")
	f.change(files{"check.sh": ":\n"}).expect("needs_review tests_changed")
	f.expectRuns("result original_tests original_tests control result original_tests* original_tests* control")
	f.change(files{"check.sh": wants42, "answer": "42\n"}).expect("ok fixed")
}

func TestAProbeHasItsSurroundingsAndLeavesTheWorkspaceAlone(t *testing.T) {
	const original = "echo old >> trace; git ls-files --error-unmatch answer && cat ../sibling/file ../../beside .env gen/code node_modules/dep/i.js && " + wants42
	f := setUp(t, Config{Workspace: "repo", Test: "sh check.sh"}, files{
		"answer": "41\n", "check.sh": original, ".gitignore": "gen/\n.env\n", "gen/code": "x", "node_modules/dep/i.js": "x",
		".env": "x", "../sibling/file": "x", "../../beside": "x",
	})
	top := filepath.Dir(f.dir)
	f.check(errors.Join(exec.Command("git", "init", top).Run(), exec.Command("git", "-C", top, "add", ".").Run()))
	f.suite.config.Sandbox = f.suite.config.Sandbox.With(func(c *sandbox.Config) { c.Expose = []string{filepath.Dir(top)} })
	f.suite.test[1] = filepath.Join(f.dir, "check.sh")
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	f.change(files{"check.sh": "true\n", "answer": "42\n"}).expect("ok fixed")
	if left, _ := filepath.Glob(filepath.Join(temp, "helix-copies-*")); f.read("trace") != "old\n" || left != nil {
		t.Errorf("the trace is %q, and %v is left", f.read("trace"), left)
	}
}

func TestFeedbackIsSmallCleanAndHoldsTheFailure(t *testing.T) {
	const secret = "correct-horse-77"
	script := `seq -f "line %g of chatter" 3000; echo "Error: the needle, ` + secret + `"; seq -f "line %g of chatter" 3000; printf '\033[31m10%%\r100%% \377\n'; read line; exit 1`
	f := setUp(t, Config{Test: "sh check.sh", Redactor: redact.New(secret)}, files{"check.sh": script})
	v := f.expect("failed none")
	f.contains(v.Feedback, "the needle, "+redact.Mark)
	f.contains(v.Feedback, "\n100% ")
	if all := fmt.Sprint(v, f.events); len(v.Feedback) > 14_000 || strings.Contains(all, secret) || strings.Contains(all, "\x1b") {
		t.Errorf("%d bytes: %q", len(v.Feedback), v.Feedback)
	}
}

func TestEndlessOutputTimesOut(t *testing.T) {
	f := setUp(t, Config{Test: "sh -c 'echo first; yes'", Timeout: time.Second}, files{"a": "x"})
	v := f.expect("failed none")
	f.contains(v.Reason, "timed out after 1s")
	f.contains(v.Feedback, "\nfirst\n")
}

func TestADeletedProgramIsRed(t *testing.T) {
	f := setUp(t, Config{Test: "./check.sh"}, files{"check.sh": "#!/bin/sh\n"})
	f.contains(f.change(files{"check.sh": ""}).expect("failed none").Reason, "could not start")
}

func TestMissingDependenciesBlock(t *testing.T) {
	f := setUp(t, Config{Test: "sh check.sh"}, files{"check.sh": "echo go: downloading x; echo network is unreachable; exit 1"})
	if f.suite.config.Sandbox.Level() == sandbox.Off {
		t.Skip("needs a sandbox")
	}
	f.check(f.trial.AwaitBaseline(t.Context()))
	f.contains(f.trial.Blocked(), "--allow-net")
	f.expect("blocked none")
}

func TestCloseEndsTheBaseline(t *testing.T) {
	f := setUp(t, Config{Test: "sleep 600"}, files{"a": "x"})
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	f.contains(f.trial.AwaitBaseline(ctx), "deadline")
	f.trial.Close()
	f.expectRuns("")
}

func TestBadUsage(t *testing.T) {
	f := setUp(t, Config{Test: `sh "my check.sh"`}, files{"my check.sh": "true"})
	if v := f.expect("ok none"); v.Status != protocol.StatusOK || v.Feedback != "" {
		t.Errorf("%+v", v)
	}
	for command, want := range map[string]string{"make && make test": "sh -c", "no-such-program": "not found", `a "b`: "quote"} {
		c := f.suite.config
		c.QuickTest = command
		_, err := New(c)
		f.contains(err, "--quick-test: ")
		f.contains(err, want)
	}
}
