package fleet

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/helixcoder/helix/internal/base/git"
	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/report"
	"github.com/helixcoder/helix/internal/front/cli"
	"github.com/helixcoder/helix/internal/model/modeltest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"helix":       func() { cli.Exit(cli.Main) },
		"helix-fleet": func() { cli.Exit(cli.FleetMain(&Temporal{})) },
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, what string, ready func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !ready(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// startServer starts a real Temporal server on loopback.
func startServer(t *testing.T) *Temporal {
	if _, err := exec.LookPath("temporal"); err != nil {
		t.Skip("needs the temporal program, which .ci/run installs")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, free.Close())
	server := exec.CommandContext(t.Context(), "temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", fmt.Sprint(free.Addr().(*net.TCPAddr).Port))
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	queue := &Temporal{address: free.Addr().String(), namespace: "default", queue: "helix", lostAfter: time.Minute}
	await(t, "the server", func() bool { return queue.Connect(t.Context(), "") == nil })
	t.Cleanup(queue.Close)
	await(t, "the namespace", func() bool { _, err := queue.HasWorkers(t.Context()); return err == nil })
	return queue
}

func TestNoAttemptIsLostOrCountedTwice(t *testing.T) {
	const tasks, samples = 6, 2
	queue, root := startServer(t), t.TempDir()
	repo := git.Repo{Dir: filepath.Join(root, "repo")}
	must(t, os.Mkdir(repo.Dir, 0o755))
	var suite []string
	for i := range tasks {
		suite = append(suite, fmt.Sprintf(`{"id": "t%d", "prompt": "%d", "grade": {"type": "command", "value": "sh -c 'test ! -e suite.json && grep -qx [024] answer'"}}`, i, i))
	}
	must(t, os.WriteFile(filepath.Join(repo.Dir, "suite.json"), []byte(`{"tasks": [`+strings.Join(suite, ",")+`]}`), 0o644))
	// The suite is committed, and must stay out of the workers' copies all the same.
	for _, args := range [][]string{{"init"}, {"add", "."}, {"commit", "-m", "start"}, {"clone", ".", "../ahead"}, {"-C", "../ahead", "commit", "--allow-empty", "-m", "unpushed"}} {
		_, err := repo.Run(t.Context(), args...)
		must(t, err)
	}

	var finished atomic.Int64
	solve := func(r modeltest.Request) modeltest.Step {
		if len(r.Results) == 0 {
			prompt := r.Prompts[0]
			return modeltest.Do("write_file", fmt.Sprintf(`{"path": "answer", "content": "%s\n"}`, prompt[len(prompt)-1:]))
		}
		finished.Add(1)
		return modeltest.Say("Done.")
	}
	command := func(model *modeltest.Server, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), args[0], append(args[1:], "--workspace", repo.Dir)...)
		cmd.Dir, cmd.Stderr, cmd.Env = root, t.Output(), []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir()}
		if model != nil {
			cmd.Env = append(cmd.Env, model.Env()...)
		}
		return cmd
	}
	start := func(cmd *exec.Cmd) (kill func()) {
		must(t, cmd.Start())
		kill = sync.OnceFunc(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
		t.Cleanup(kill)
		return kill
	}
	evalArgs := []string{"eval", "--suite", "repo/suite.json", "--no-test", "--autonomy", "--json", "--samples", fmt.Sprint(samples)}
	submit := slices.Concat([]string{"helix-fleet"}, evalArgs, []string{"--temporal", queue.address, "--lost-after", "5s", "--out", "out"})
	const agent = `sh -c "grep -q TOLD AGENTS.md && cat > answer"`
	work := []string{"helix-fleet", "worker", "--temporal", queue.address, "--jobs", "2", "--allow-net", "--agent-cmd", agent}

	// One worker finishes two attempts and is killed inside two more. The
	// submitter, which has no key, is killed too.
	var begun, stuck atomic.Int64
	killWorker := start(command(modeltest.New(t, func(r modeltest.Request) modeltest.Step {
		if len(r.Results) == 0 && begun.Add(1) > 2 {
			stuck.Add(1)
			return modeltest.Step{Text: "Thinking.", Hang: true}
		}
		return solve(r)
	}), work...))
	killSubmitter := start(command(nil, submit...))
	await(t, "the first worker to be half way", func() bool { return stuck.Load() == 2 })
	start(command(modeltest.New(t, solve), work...))
	killWorker()
	killSubmitter()

	reportOf := func(cmd *exec.Cmd) (r report.Report) {
		out, err := cmd.Output()
		must(t, err)
		must(t, json.Unmarshal(out, &r))
		return r
	}
	remote := reportOf(command(nil, submit...))
	if n := finished.Load(); n != tasks*samples {
		t.Errorf("the models finished %d attempts, want %d", n, tasks*samples)
	}
	local := reportOf(command(modeltest.New(t, solve), slices.Concat([]string{"helix"}, evalArgs)...))
	if got, want := timeless(remote), timeless(local); got != want || remote.Summary.Passed != tasks/2 {
		t.Errorf("the fleet's report:\n%s\nthe local one:\n%s", got, want)
	}
	if history := allPayloads(t, queue); !strings.Contains(history, "grep -qx") || strings.Contains(history, modeltest.Key) {
		t.Error("the histories must hold the tasks, and no key")
	}

	must(t, os.WriteFile(filepath.Join(root, "told.md"), []byte("TOLD"), 0o644))
	contest := func(agent string) string {
		out, _ := command(nil, "helix-fleet", "eval", "--temporal", queue.address, "--suite", "repo/suite.json", "--max-tasks", "1",
			"--test", "test -e answer", "--autonomy", "--allow-net", "--agent-cmd", agent,
			"--variant", "agent=helix", "--variant", "name=plain", "--variant", "instructions=told.md").Output()
		return string(out)
	}
	if out := contest(agent); !regexp.MustCompile(`\nhelix +100.0%.*\nplain +0.0%.*\ntold +100.0%`).MatchString(out) {
		t.Errorf("a contest on the fleet:\n%s", out)
	}
	if out := contest("true"); !strings.Contains(out, "not started with --agent or --agent-cmd for true") {
		t.Errorf("a worker must refuse an agent that it was not given:\n%s", out)
	}

	ahead := command(nil, submit...)
	ahead.Args[len(ahead.Args)-1] = "ahead"
	if out, err := ahead.Output(); err == nil || !strings.Contains(string(out), `"incomplete":true`) || !strings.Contains(string(out), "has no commit") {
		t.Errorf("a worker that lacks the commit must stop the eval: %v, %s", err, out)
	}
}

// timeless is a report without what differs from run to run.
func timeless(r report.Report) string {
	r.Summary.LatencyP50MS, r.Summary.LatencyP95MS = nil, nil
	for _, task := range r.Tasks {
		for i := range task.Attempts {
			task.Attempts[i].LatencyMS, task.Attempts[i].Dir = nil, ""
		}
	}
	encoded, _ := json.Marshal(r)
	return string(encoded)
}

func allPayloads(t *testing.T, queue *Temporal) string {
	list, err := queue.client.ListWorkflow(t.Context(), &workflowservice.ListWorkflowExecutionsRequest{})
	must(t, err)
	var all strings.Builder
	for _, info := range list.GetExecutions() {
		for history := queue.client.GetWorkflowHistory(t.Context(), info.GetExecution().GetWorkflowId(), "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); history.HasNext(); {
			event, err := history.Next()
			must(t, err)
			fmt.Fprintln(&all, event, compressing().ToStrings(event.GetWorkflowExecutionStartedEventAttributes().GetInput()))
			if payloads := event.GetActivityTaskCompletedEventAttributes().GetResult(); payloads != nil {
				var result attempt.Result
				must(t, compressing().FromPayloads(payloads, &result))
				fmt.Fprintf(&all, "%+v %s %s\n", result.Record, result.Events, result.Patch)
			}
		}
	}
	return all.String()
}

func TestAResultTooLargeKeepsItsGrade(t *testing.T) {
	noise := make([]byte, 2*maxPayload)
	_, _ = rand.Read(noise)
	got := fitted(attempt.Result{Record: report.Attempt{Passed: true}, Events: noise, Patch: []byte("patch")})
	if !fits(got) || !got.Record.Passed || string(got.Patch) != "patch" || len(got.Record.Warnings) != 1 {
		t.Errorf("%+v", got.Record)
	}
	job := attempt.Job{}
	job.Task.Prompt = fmt.Sprintf("%x", noise)
	if result, err := (&Temporal{}).Attempt(t.Context(), "eval", job); err != nil || !result.Record.Error {
		t.Errorf("a task too large: %+v, %v", result.Record, err)
	}
}
