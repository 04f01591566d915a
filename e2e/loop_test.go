package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

var providers = []string{"anthropic", "google", "openai"}

func TestEachProviderRepairsAGoProject(t *testing.T) {
	for _, provider := range providers {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, map[string]string{
				"go.mod":       "module example.com/calc\n\ngo 1.22\n",
				"calc.go":      "package calc\n\nfunc Add(a, b int) int { return a - b }\n",
				"calc_test.go": "package calc\n\nimport \"testing\"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fail()\n\t}\n}\n",
			}, modeltest.Script(
				modeltest.Do("read_file", `{"path":"calc.go"}`).And("no_such_tool", `{}`).And("list_files", `{}`),
				modeltest.Do("edit_file", `{"path":"calc.go","old":"a - b","new":"a + b"}`),
			))
			run := w.run(w.agent("--provider", provider))
			result := run.ended(t, protocol.StatusOK)
			if result.Proof != protocol.ProofFixed || len(result.Tests.Fixed) != 1 || !slices.Equal(result.ChangedFiles, []string{"calc.go"}) {
				t.Errorf("result: %+v", result)
			}
			checkWellFormed(t, run.events(t))
		})
	}
}

// checkWellFormed holds a session's events to the protocol's promises.
func checkWellFormed(t testing.TB, events []protocol.Event) {
	t.Helper()
	running, open := false, map[string]bool{}
	for i, event := range events {
		if event.Seq != int64(i+1) {
			t.Fatalf("event %d has seq %d", i+1, event.Seq)
		}
		if _, first := event.Payload().(protocol.RunStarted); first == running {
			t.Fatalf("event %d, %s: a run is going: %v", event.Seq, event.Type, running)
		}
		running = true
		switch p := event.Payload().(type) {
		case protocol.ToolRequested:
			open[p.Call] = true
		case protocol.ToolCompleted:
			delete(open, p.Call)
		case protocol.RunCompleted:
			running = false
			if len(open) > 0 {
				t.Fatalf("calls never completed: %v", open)
			}
		}
	}
	if running {
		t.Fatal("the last run never ended")
	}
}

func TestCircles(t *testing.T) {
	flip := func(from, to int) modeltest.Step {
		return modeltest.Do("edit_file", fmt.Sprintf(`{"path":"answer.txt","old":"%d","new":"%d"}`, from, to))
	}
	read := modeltest.Do("read_file", readAnswer)
	for name, cycle := range map[string][]modeltest.Step{
		"one read":             {read},
		"an edit of nothing":   {flip(41, 41)},
		"an edit and its undo": {read, flip(41, 43), flip(43, 41)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, tiny, func(r modeltest.Request) modeltest.Step { return cycle[len(r.Results)%len(cycle)] })
			result := w.run(w.agent("--no-test")).ended(t, protocol.StatusFailed)
			requests := w.model.Requests()
			if !strings.Contains(result.Reason, "circles") || len(requests) > 25 || !strings.Contains(requests[len(requests)-1].Body, "You are repeating") {
				t.Errorf("%d requests, and %q", len(requests), result.Reason)
			}
		})
	}
	t.Run("the same check after each real edit is no circle", func(t *testing.T) {
		t.Parallel()
		steps := []modeltest.Step{read}
		for i := 41; i < 55; i++ {
			steps = append(steps, flip(i, i+1), modeltest.Do("read_file", `{"path":"check.sh"}`))
		}
		w := newWorld(t, tiny, modeltest.Script(steps...))
		w.run(w.agent("--no-test")).ended(t, protocol.StatusOK)
	})
}

func TestStepsAreCapped(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tiny, func(r modeltest.Request) modeltest.Step {
		return modeltest.Do("read_file", fmt.Sprintf(`{"path":"%d"}`, len(r.Results)))
	})
	if result := w.run(w.agent("--no-test")).ended(t, protocol.StatusFailed); !strings.Contains(result.Reason, "300 steps") {
		t.Error(result.Reason)
	}
}

func TestATruncatedCallIsNeverRun(t *testing.T) {
	t.Parallel()
	half := modeltest.Do("write_file", `{"path":"half.txt","content":"one\ntwo\nthree\n"}`)
	half.Truncated = true
	w := newWorld(t, tiny, func(modeltest.Request) modeltest.Step { return half })
	w.run(w.agent("--no-test")).ended(t, protocol.StatusError)
	if requests := w.model.Requests(); w.read("half.txt") != "" || len(requests) != 4 || !strings.Contains(requests[1].Body, "smaller pieces") {
		t.Errorf("%d requests; the file holds %q", len(requests), w.read("half.txt"))
	}
}

func TestATurnsResultsAreCappedTogether(t *testing.T) {
	t.Parallel()
	step := modeltest.Say("Reading.")
	for range 40 {
		step = step.And("read_file", `{"path":"big.txt"}`)
	}
	w := newWorld(t, map[string]string{"big.txt": strings.Repeat("a line of ordinary length, as files have them\n", 5000)}, modeltest.Script(step))
	w.run(w.agent("--no-test")).ended(t, protocol.StatusOK)
	if last := w.model.Requests()[1]; len(last.Results) != 40 || len(last.Body) > 250_000 {
		t.Errorf("%d results in %d bytes", len(last.Results), len(last.Body))
	}
}

func TestTheFirstRequestIsSmall(t *testing.T) {
	t.Parallel()
	for _, provider := range providers {
		w := newWorld(t, tiny, modeltest.Script())
		w.run(w.agent("--provider", provider, "--test", "true")).ended(t, protocol.StatusOK)
		if size := len(w.model.Requests()[0].Body); size > 5600 {
			t.Errorf("%s: %d bytes", provider, size)
		}
	}
}

func TestControlBytesNeverReachTheScreen(t *testing.T) {
	t.Parallel()
	unsafe := regexp.MustCompile("[\x00-\x08\x0b-\x1f\x7f-\u009f\u202e]")
	for _, format := range []string{"--json=false", "--json"} {
		w := newWorld(t, map[string]string{"check.sh": `printf '\033]0;title\007\033[2J'; exit 1`}, modeltest.Script(
			modeltest.Do("write_file", `{"path":"a\u001b[2J\u202eb","content":"\u001b[31m\u009b"}`).And("x\x1b[2J", `{"\u001b":1}`),
			modeltest.Say("x\x1b]52;c;eA==\x07\u009b2J\u202ey"),
		))
		run := w.run(w.agent(format, "--test", "sh check.sh", "--max-iters", "1"))
		if run.code != 1 || !strings.Contains(run.out, "write_file") || unsafe.MatchString(run.out+run.err) {
			t.Errorf("exit code %d and %q", run.code, run.out+run.err)
		}
	}
}

func TestABudgetHoldsAtAHostThatCountsNoTokens(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tiny, func(r modeltest.Request) modeltest.Step {
		call := fmt.Sprintf(`{"index":0,"function":{"name":"read_file","arguments":"{\"path\":\"%d\"}"}}`, len(r.Results))
		return modeltest.Step{Raw: `data: {"choices":[{"delta":{"tool_calls":[` + call + `]},"finish_reason":"tool_calls"}]}` + "\n\ndata: [DONE]\n\n"}
	})
	run := w.run(w.agent("--no-test", "--provider", "openai", "--max-cost", "0.001"))
	if run.ended(t, protocol.StatusOverBudget); len(w.model.Requests()) > 20 || strings.Count(run.out, "no token counts") != 1 {
		t.Errorf("%d requests, and %s", len(w.model.Requests()), run.out)
	}
}

func TestADenyRuleCannotQuietlyHideTheTests(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tiny, modeltest.Script())
	run := w.run(w.agent("--test", "true", "--deny", "read(hidden/**)"))
	result := run.ended(t, protocol.StatusOK)
	if payloads[protocol.RunStarted](run.events(t))[0].Sandbox != "full" {
		t.Skip("only the full sandbox hides files")
	}
	if !strings.Contains(strings.Join(result.OpenRisks, ""), "hidden from the tests") {
		t.Errorf("open risks: %q", result.OpenRisks)
	}
	if run := w.run(w.agent("--test", "sh ./check.sh", "--deny", "read(*.sh)")); run.code != 2 || !strings.Contains(run.err, "deny write") {
		t.Errorf("a hidden test script: %+v", run)
	}
}
