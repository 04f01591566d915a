package eval

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/evaltest"
	"github.com/helixcoder/helix/internal/eval/report"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/workspace/checkout"
	"github.com/helixcoder/helix/protocol"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func tasks(n int) *suite.Suite {
	s := &suite.Suite{}
	for i := range n {
		s.Tasks = append(s.Tasks, suite.Task{ID: "../t" + strconv.Itoa(i), Prompt: "p", Grade: suite.Grade{Type: suite.StatusOK}, Solution: "SOLUTION"})
	}
	return s
}

func newPlan(t *testing.T, dir string, s *suite.Suite, settings Settings) *Plan {
	source := must(checkout.Open(t.Context(), dir, nil))
	defer source.Close()
	settings.Samples = max(settings.Samples, 1)
	return must(NewPlan(t.Context(), s, settings, source))
}

// answering makes attempts that cost a dollar, and counts them.
func answering(made *atomic.Int32, edit func(attempt.Job, *report.Attempt)) func(context.Context, attempt.Job) (attempt.Result, error) {
	return func(ctx context.Context, job attempt.Job) (attempt.Result, error) {
		made.Add(1)
		record := report.Attempt{Sample: job.Sample, Passed: true, Status: protocol.StatusOK, CostUSD: new(1.0)}
		edit(job, &record)
		return attempt.Result{Record: record, Patch: []byte(job.Task.ID)}, ctx.Err()
	}
}

func TestWhereAttemptsRun(t *testing.T) {
	repo := evaltest.New(t, evaltest.Files{"a": "1"})
	s := tasks(2)
	s.Tasks[1].Exclude = []string{"a"}
	for _, c := range []struct {
		settings        Settings
		inPlace, pinned bool
	}{
		{Settings{}, true, false}, {Settings{Jobs: 1}, false, false}, {Settings{Samples: 2}, false, false}, {Settings{Demo: true}, false, false},
		{Settings{Samples: 2, Isolate: true}, true, true}, {Settings{Jobs: 2, Isolate: true}, false, true},
	} {
		plan := newPlan(t, repo.Dir, s, c.settings)
		plain, private := plan.Job(0), plan.Job(plan.Len()-1)
		if plain.InPlace != c.inPlace || private.InPlace || (private.Task.Base == repo.Git("rev-parse", "HEAD")) != c.pinned {
			t.Errorf("%+v: got %+v and %+v", c.settings, plain, private)
		}
	}
}

func TestAKeyChangesWithAllThatBearsOnAnAttempt(t *testing.T) {
	repo := evaltest.New(t, evaltest.Files{"a": "1"})
	keys := map[string]string{}
	key := func(s *suite.Suite, settings Settings) string { return newPlan(t, repo.Dir, s, settings).Tasks[0].Key }
	distinct := func(name string, s *suite.Suite, settings Settings) {
		k := key(s, settings)
		if other, taken := keys[k]; taken {
			t.Errorf("%s has the key of %s", name, other)
		}
		keys[k] = name
	}
	distinct("the first", tasks(1), Settings{Jobs: 1})
	if keys[key(tasks(3), Settings{Jobs: 8, Samples: 5, MaxTasks: 2, Name: "renamed", Options: protocol.Options{Workspace: "/moved"}})] == "" {
		t.Error("more tasks, samples or jobs changed the key")
	}
	reworded, based := tasks(1), tasks(1)
	reworded.Tasks[0].Prompt, based.Tasks[0].Base = "other", "main"
	distinct("a prompt", reworded, Settings{Jobs: 1})
	distinct("a model", tasks(1), Settings{Jobs: 1, Options: protocol.Options{Model: "m"}})
	distinct("an option", tasks(1), Settings{Jobs: 1, Options: protocol.Options{MaxIters: 2}})
	distinct("a host", tasks(1), Settings{Jobs: 1, Unstated: []string{"h"}})
	distinct("a shared tree", tasks(1), Settings{})
	distinct("a base", based, Settings{})
	repo.Commit("Move on", evaltest.Files{"a": "2"})
	distinct("an edit", tasks(1), Settings{Jobs: 1})
	distinct("a base that moved", based, Settings{})
}

func TestJobsHoldNoSolutionAndTheirOrderDoesNotMatter(t *testing.T) {
	plan := newPlan(t, t.TempDir(), tasks(3), Settings{Samples: 2, MaxTasks: 2})
	if data := must(json.Marshal(plan.Job(3))); strings.Contains(string(data), "SOLUTION") {
		t.Errorf("got %s", data)
	}
	runner := Runner{Progress: io.Discard, Attempt: answering(new(atomic.Int32), func(job attempt.Job, a *report.Attempt) { a.Passed = job.Sample == 2 })}
	here := runner.Run(t.Context(), Entry{Plan: plan})[0]
	runner.Jobs = 4
	if there := runner.Run(t.Context(), Entry{Plan: plan})[0]; !reflect.DeepEqual(here, there) || here.Summary.Skipped != 1 || here.Summary.Incomplete {
		t.Errorf("got %+v\nand %+v", here, there)
	}
}

func TestWhatStopsAnEval(t *testing.T) {
	plan := newPlan(t, t.TempDir(), tasks(5), Settings{})
	ctx, interrupt := context.WithCancel(t.Context())
	for _, c := range []struct {
		maxCost float64
		edit    func(attempt.Job, *report.Attempt)
		tasks   int
		stopped string
	}{
		{5, func(attempt.Job, *report.Attempt) {}, 5, ""},
		{0, func(_ attempt.Job, a *report.Attempt) { a.Error = true }, 5, ""},
		{2.5, func(attempt.Job, *report.Attempt) {}, 3, "$3.00 was spent, which reaches --max-total-cost 2.5"},
		{0, func(_ attempt.Job, a *report.Attempt) { a.Permanent, a.Reason = true, "wrong key" }, 1, "every attempt would meet this fault: wrong key"},
		{0, func(attempt.Job, *report.Attempt) { interrupt() }, 0, interrupted},
	} {
		s := Runner{Progress: io.Discard, MaxCost: c.maxCost, Attempt: answering(new(atomic.Int32), c.edit)}.Run(ctx, Entry{Plan: plan})[0].Summary
		if s.Tasks != c.tasks || s.NotRun != 5-c.tasks || s.Stopped != c.stopped || s.Incomplete != (c.stopped != "") {
			t.Errorf("got %+v, want %d tasks and %q", s, c.tasks, c.stopped)
		}
	}
}

func TestJobsOverlapAndProgressEstimates(t *testing.T) {
	plan := newPlan(t, t.TempDir(), tasks(12), Settings{Jobs: 4})
	synctest.Test(t, func(t *testing.T) {
		var progress strings.Builder
		start := time.Now()
		slow := answering(new(atomic.Int32), func(attempt.Job, *report.Attempt) { time.Sleep(time.Minute) })
		Runner{Progress: &progress, Jobs: 4, Attempt: slow}.Run(t.Context(), Entry{Plan: plan})
		if line := strings.Split(progress.String(), "\n")[5]; time.Since(start) != 3*time.Minute || !strings.HasSuffix(line, "$4.00 so far · about 2m0s left") {
			t.Errorf("it took %s:\n%s", time.Since(start), &progress)
		}
	})
}

func TestAResumeMakesOnlyWhatIsMissing(t *testing.T) {
	workspace, out := t.TempDir(), t.TempDir()
	run := func(settings Settings, maxCost float64, edit func(attempt.Job, *report.Attempt)) (int, report.Report) {
		store, made := must(OpenStore(out, workspace)), new(atomic.Int32)
		defer store.Close()
		r := Runner{Progress: io.Discard, MaxCost: maxCost, Attempt: answering(made, edit)}.Run(t.Context(), Entry{Plan: newPlan(t, workspace, tasks(3), settings), Store: store})[0]
		must(0, store.SaveReport(r))
		return int(made.Load()), r
	}
	fine := func(attempt.Job, *report.Attempt) {}
	_, first := run(Settings{Jobs: 1}, 0, func(job attempt.Job, a *report.Attempt) { a.Error = job.Task.ID == "../t1" })
	must(0, os.WriteFile(filepath.Join(out, first.Tasks[2].Attempts[0].Dir, report.AttemptFile), []byte(`{"version": 1, "pas`), 0o600))
	repaired, _ := run(Settings{Jobs: 1}, 0, fine)
	otherModel, _ := run(Settings{Jobs: 1, Options: protocol.Options{Model: "other"}}, 0, fine)
	capped, _ := run(Settings{Samples: 2}, 5, fine) // three kept attempts and a lost one have cost 4
	rest, last := run(Settings{Samples: 2}, 0, fine)
	again, same := run(Settings{Samples: 2}, 0, fine)
	if got := []int{repaired, otherModel, capped, rest, again}; !slices.Equal(got, []int{2, 3, 1, 2, 0}) || !reflect.DeepEqual(last, same) {
		t.Errorf("made %v", got)
	}
	var predictions strings.Builder
	must(0, must(report.Load(out)).WritePredictions(&predictions, false))
	if want := `{"instance_id":"../t0","model_name_or_path":"/","model_patch":"../t0"}` + "\n"; !strings.HasPrefix(predictions.String(), want) {
		t.Errorf("got %s", &predictions)
	}
}

// A key that drifted would make every user pay for their stored attempts again.
func TestAStoreOfVersion1Resumes(t *testing.T) {
	out := t.TempDir()
	must(0, os.CopyFS(out, os.DirFS("testdata/v1")))
	workspace := evaltest.Folder(t, evaltest.Files{"a": "1"}).Dir
	store := must(OpenStore(out, workspace))
	defer store.Close()
	plan := newPlan(t, workspace, tasks(1), Settings{Jobs: 1, Options: protocol.Options{Provider: "openai", Model: "m"}})
	if got, _ := store.Recall(plan, 0); got == nil || !got.Passed || *got.CostUSD != 0.25 || store.Foreign(plan) != 0 {
		t.Errorf("%s holds %+v", folder(plan, 0), got)
	}
}

func TestFoldersThatCannotBeAStore(t *testing.T) {
	workspace := evaltest.Folder(t, evaltest.Files{"src/a": "1"}).Dir
	busy := filepath.Join(workspace, "busy")
	defer must(OpenStore(busy, workspace)).Close()
	for dir, want := range map[string]string{
		busy: "another eval is using", workspace: "holds the workspace", filepath.Join(workspace, "src"): "files that no eval wrote",
		evaltest.Folder(t, evaltest.Files{report.ReportFile: "mine"}).Dir: "files that no eval wrote",
		evaltest.Folder(t, evaltest.Files{markFile: "2\n"}).Dir:           "upgrade Helix",
	} {
		if _, err := OpenStore(dir, workspace); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", dir, err, want)
		}
	}
}
