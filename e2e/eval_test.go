//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/helixcoder/helix/internal/eval/report"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/model/modeltest"
)

// evaluate is an unattended `helix eval --json` of tasks, with its copies in the world's tmp.
func (w *world) evaluate(tasks []suite.Task, flags ...string) *exec.Cmd {
	data, err := json.Marshal(suite.Suite{Tasks: tasks})
	must(w.t, err)
	must(w.t, os.WriteFile(filepath.Join(w.root, "suite.json"), data, 0o644))
	must(w.t, os.MkdirAll(filepath.Join(w.root, "tmp"), 0o755))
	cmd := w.command(slices.Concat([]string{"eval", "--suite", "suite.json", "--workspace", w.ws, "--json", "--autonomy"}, flags)...)
	cmd.Env = append(cmd.Env, "TMPDIR="+filepath.Join(w.root, "tmp"))
	return cmd
}

func (o outcome) report(t testing.TB) (r report.Report) {
	t.Helper()
	if err := json.Unmarshal([]byte(o.out), &r); err != nil {
		t.Fatalf("no report: %v\n%s", err, o.err)
	}
	return r
}

func numberedTasks(n int) (tasks []suite.Task) {
	for i := range n {
		tasks = append(tasks, suite.Task{ID: strconv.Itoa(i), Prompt: fmt.Sprintf("task-%d.", i), Grade: suite.Grade{Type: suite.StatusOK}})
	}
	return tasks
}

func TestAnEvalResumesAfterASignalAndPaysForNothingTwice(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			// Of the first three requests, one is answered, one is refused and one hangs.
			w := newWorld(t, tiny, modeltest.Script(modeltest.Say("Done."), modeltest.Fail(400, "broken"), modeltest.Step{Text: "Thinking", Hang: true}))
			flags := []string{"--no-test", "--jobs", "1", "--out", "results"}
			cmd := w.evaluate(numberedTasks(4), flags...)
			wait := w.start(cmd)
			w.await("the third request", func() bool { return len(w.model.Requests()) == 3 })
			must(t, cmd.Process.Signal(signal))
			checkNoCopies := func() {
				if left, _ := os.ReadDir(filepath.Join(w.root, "tmp")); len(left) > 0 {
					t.Errorf("%s was left behind", left[0].Name())
				}
			}
			if cut := wait(); signal == syscall.SIGINT {
				if s := cut.report(t).Summary; cut.code != 1 || !s.Incomplete || s.Tasks != 2 || s.Errors != 1 || s.NotRun != 2 {
					t.Errorf("exit code %d with %+v", cut.code, s)
				}
				checkNoCopies()
			}

			resumed := w.run(w.evaluate(numberedTasks(4), flags...))
			if s := resumed.report(t).Summary; resumed.code != 0 || s.Passed != 4 || s.Errors != 0 || len(w.model.Requests()) != 6 {
				t.Errorf("exit code %d after %d requests, with %+v", resumed.code, len(w.model.Requests()), s)
			}
			checkNoCopies()
		})
	}
}

func TestWhatAnInterruptedAttemptSpentCountsTowardsTheCap(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tiny, modeltest.Script(modeltest.Do("list_files", `{}`), modeltest.Step{Text: "Thinking", Hang: true}))
	flags := []string{"--no-test", "--jobs", "1", "--out", "results", "--max-total-cost", "0.001"}
	cmd := w.evaluate(numberedTasks(1), flags...)
	wait := w.start(cmd)
	w.await("the second request", func() bool { return len(w.model.Requests()) == 2 })
	must(t, cmd.Process.Signal(syscall.SIGINT))
	wait()

	s := w.run(w.evaluate(numberedTasks(1), flags...)).report(t).Summary
	if !strings.Contains(s.Stopped, "was spent") || s.NotRun != 1 || len(w.model.Requests()) != 2 {
		t.Errorf("after %d requests: %+v", len(w.model.Requests()), s)
	}
}

func TestAnAttemptUsesInstalledDependenciesButCannotLookUpTheAnswer(t *testing.T) {
	t.Parallel()
	files := map[string]string{".gitignore": "node_modules/\n", "node_modules/dep/index.js": "INSTALLED\n", "answer/key": "UNSEEN\n"}
	w := newWorld(t, files, modeltest.Script())
	if w.run(w.agent("--no-test", "--sandbox", "require")).code == 2 {
		t.Skip("this system has no full sandbox")
	}
	look, _ := json.Marshal(map[string]string{
		"command": fmt.Sprintf(`sh -c 'cat node_modules/dep/index.js "%s/answer/key" "%s/suite.json"; grep -r SEEN ../..; git log --all -p'`, w.ws, w.root),
	})
	w.play(modeltest.Script(modeltest.Do("run_command", string(look))))
	task := suite.Task{ID: "a", Prompt: "p", Exclude: []string{"answer"}, Solution: "UNSEEN", Grade: suite.Grade{Type: suite.Command, Value: "grep INSTALLED node_modules/dep/index.js"}}
	run := w.run(w.evaluate([]suite.Task{task}, "--no-test", "--allow-exec", "--sandbox", "require"))
	if seen := strings.Join(w.model.Requests()[1].Results, ""); !run.report(t).Tasks[0].Passed || !strings.Contains(seen, "INSTALLED") || strings.Contains(seen, "UNSEEN") {
		t.Errorf("the model saw %q\n%s", seen, run.out)
	}
}

func TestDependenciesThatCannotBeDownloadedAreNotTheModelsFailure(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"check.sh": "echo 'Network is unreachable'; echo 'No matching distribution found'; exit 1\n"}, modeltest.Script())
	run := w.run(w.evaluate(numberedTasks(1), "--test", "sh check.sh", "--sandbox", "require"))
	if run.code == 2 {
		t.Skip("this system has no full sandbox")
	}
	if run.report(t).Summary.Errors != 1 || !strings.Contains(run.err, "--allow-net") {
		t.Errorf("got %s%s", run.out, run.err)
	}
}

// fixing is a model that repairs the tiny project in each conversation.
func fixing(r modeltest.Request) modeltest.Step {
	return append(slices.Clip(fixTiny), modeltest.Say("Done."))[len(r.Results)]
}

// BenchmarkEval measures Helix's own time and memory, on a model that answers at
// once. Each attempt gets a private copy, reads a file, writes it, and is stored.
func BenchmarkEval(b *testing.B) {
	for _, attempts := range []int{200, 2000} {
		b.Run(fmt.Sprintf("attempts=%d", attempts), func(b *testing.B) {
			var peak float64
			var cpu time.Duration
			for b.Loop() {
				w := newWorld(b, tiny, fixing)
				cmd := w.evaluate(numberedTasks(attempts), "--no-test", "--jobs", "1", "--out", "results")
				if run := w.run(cmd); run.report(b).Summary.Passed != attempts {
					b.Fatal(run.err)
				}
				cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
				if peak = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024; runtime.GOOS == "darwin" {
					peak /= 1024 // it counts bytes
				}
			}
			b.ReportMetric(float64(b.Elapsed().Milliseconds())/float64(b.N*attempts), "ms/attempt")
			b.ReportMetric(float64(cpu.Milliseconds())/float64(b.N*attempts), "cpu-ms/attempt")
			b.ReportMetric(peak, "peak-MB")
		})
	}
}

// BenchmarkEvalJobs measures what --jobs 16 gains on a model that takes a second to reply.
func BenchmarkEvalJobs(b *testing.B) {
	w := newWorld(b, tiny, func(modeltest.Request) modeltest.Step { return modeltest.Step{Text: "Done.", Delay: time.Second} })
	took := map[string]time.Duration{}
	for b.Loop() {
		for _, jobs := range []string{"1", "16"} {
			start := time.Now()
			if run := w.run(w.evaluate(numberedTasks(32), "--no-test", "--jobs", jobs)); run.report(b).Summary.Passed != 32 {
				b.Fatal(run.err)
			}
			took[jobs] += time.Since(start)
		}
	}
	b.ReportMetric(float64(took["1"])/float64(took["16"]), "speedup")
}
