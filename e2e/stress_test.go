//go:build unix

package e2e

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

var stressRuns = flag.Int("stress", 24, "how many seeds TestFaults tries")

// TestFaults has a run meet provider faults and a signal at some moment. The
// seed fixes the script, the signal and its delay, but not the scheduler.
func TestFaults(t *testing.T) {
	for seed := range *stressRuns {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			t.Parallel()
			stress(t, rand.New(rand.NewPCG(uint64(seed), 0)))
		})
	}
}

// version is a file's content. It is long, so that a kill can fall inside its write.
func version(n int) string { return strings.Repeat(fmt.Sprintf("version %d\n", n), 5000) + "end\n" }

func faultyScript(random *rand.Rand) (steps []modeltest.Step) {
	for i := range 8 {
		file := fmt.Sprint("f", random.IntN(3))
		write := modeltest.Do("read_file", fmt.Sprintf(`{"path":%q}`, file)).And("write_file", fmt.Sprintf(`{"path":%q,"content":%q}`, file, version(i+1)))
		cut, truncated := write, write
		cut.Cut, truncated.Truncated = true, true
		choices := []modeltest.Step{
			write, write, write, cut, truncated, modeltest.Fail(429, "slow down"), modeltest.Fail(503, "overloaded"),
			modeltest.Do("write_file", fmt.Sprintf(`{"path":"new/%d","content":%q}`, i, version(i))),
			modeltest.Do("read_file", fmt.Sprintf(`{"path":%q}`, file)).And("delete_file", fmt.Sprintf(`{"path":%q}`, file)),
			modeltest.Do("run_command", fmt.Sprintf(`{"command":"sh move.sh %s moved%d"}`, file, i)),
		}
		steps = append(steps, choices[random.IntN(len(choices))])
	}
	if random.IntN(5) == 0 {
		steps = append(steps, modeltest.Fail(400, "broken for good"))
	}
	return steps
}

func stress(t *testing.T, random *rand.Rand) {
	// Both scripts leave a process behind, which holds the pipe.
	w := newWorld(t, map[string]string{
		"f0": version(0), "f1": version(0), "f2": version(0),
		"check.sh": "sleep 600 3<>pipe &\n", "move.sh": "sleep 600 3<>pipe &\nmv $1 $2\n",
	}, modeltest.Script())
	pipe := filepath.Join(w.ws, "pipe")
	must(t, syscall.Mkfifo(pipe, 0o600))
	before := tree(t, w.ws)

	steps := faultyScript(random)
	signal := []syscall.Signal{0, syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL, syscall.SIGKILL}[random.IntN(5)]
	atRequest, delay := 1+random.IntN(len(steps)), time.Duration(random.IntN(30_000))*time.Microsecond
	reached, script := make(chan struct{}), modeltest.Script(steps...)
	reach := sync.OnceFunc(func() { close(reached) })
	w.play(func(r modeltest.Request) modeltest.Step {
		if atRequest--; atRequest == 0 {
			reach()
		}
		return script(r)
	})
	w.env = []string{"HELIX_SANDBOX=1"}
	cmd := w.agent("--test", "sh check.sh", "--allow-exec", "--provider", providers[random.IntN(len(providers))])
	wait := w.start(cmd)
	go func() {
		<-reached
		time.Sleep(delay)
		_ = cmd.Process.Signal(signal)
	}()
	run := wait()
	reach()
	if signal != syscall.SIGKILL {
		checkWellFormed(t, run.events(t))
	}
	w.await("every process to end", func() bool { return !alive(pipe) })
	for name, content := range tree(t, w.ws) {
		if first, _, _ := strings.Cut(content, "\n"); !strings.HasSuffix(name, ".sh") && !strings.Contains(name, ".helix") && content != "folder" && content != strings.Repeat(first+"\n", 5000)+"end\n" {
			t.Errorf("%s is half written: %d bytes", name, len(content))
		}
	}

	w.play(modeltest.Script())
	resumed := w.run(w.agent("--no-test", "--continue", "--provider", providers[random.IntN(len(providers))]))
	resumed.ended(t, protocol.StatusOK)
	checkWellFormed(t, w.run(w.command("sessions", "show", "--json", resumed.events(t)[0].Session)).events(t))

	undo := w.run(w.command("undo", "--workspace", w.ws))
	if after := tree(t, w.ws); !maps.Equal(before, after) {
		t.Errorf("after %v and undo the tree has %v\n%+v", signal, slices.Sorted(maps.Keys(after)), undo)
	}
}

// tree returns the content of each file and folder below dir.
func tree(t testing.TB, dir string) map[string]string {
	found := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			found[name] = "folder"
		} else if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(filepath.Join(dir, name))
			found[name] = string(content)
		}
		return err
	}))
	return found
}
