//go:build unix

package e2e

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

func TestSIGTERMEndsARunWhoseReaderHasStalled(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tiny, modeltest.Script(append(fixTiny[:2:2], modeltest.Say(strings.Repeat("word ", 100_000)))...))
	reader, writer, err := os.Pipe()
	must(t, err)
	defer reader.Close()
	defer writer.Close()
	patch := filepath.Join(w.root, "run.patch")
	cmd := w.agent("--no-test", "--patch", patch)
	cmd.Stdout = writer
	wait := w.start(cmd)
	// Stop reading once the long reply has begun.
	words := bufio.NewScanner(reader)
	words.Split(bufio.ScanWords)
	for words.Scan() && words.Text() != "word" {
		continue
	}
	must(t, cmd.Process.Signal(syscall.SIGTERM))
	run := wait()
	if saved, _ := os.ReadFile(patch); run.code != 1 || !strings.Contains(string(saved), "+42") {
		t.Errorf("%+v, with the patch %q", run, saved)
	}
}

func TestAPromptAtTheLimitIsTakenWhateverItHolds(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tiny, modeltest.Script())
	cmd := w.command("run", "--workspace", w.ws, "--no-test", "-")
	cmd.Stdin = strings.NewReader(strings.Repeat("<", protocol.MaxPromptBytes))
	if run := w.run(cmd); run.code != 0 {
		t.Errorf("exit code %d: %s", run.code, run.err)
	}
}
