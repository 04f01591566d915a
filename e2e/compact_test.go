package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

func TestAConversationOutlivesTheWindow(t *testing.T) {
	const limit, turns = 60_000, 25
	files := map[string]string{}
	for i := range turns {
		files[fmt.Sprint(i)] = strings.Repeat(fmt.Sprintf("file %d says hello\n", i), 500)
	}
	for name, c := range map[string]struct {
		chatter                     int
		knownWindow, refuseSummary  bool
		wantSummary, wantNoOverflow bool
	}{
		"dropping tool output is enough":  {},
		"a known window is never reached": {knownWindow: true, wantNoOverflow: true},
		"long replies need a summary":     {chatter: 1500, wantSummary: true},
		"even the summary is refused":     {chatter: 1500, refuseSummary: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var turn, overflows atomic.Int64
			w := newWorld(t, files, func(r modeltest.Request) modeltest.Step {
				summary := strings.Contains(r.Body, "replaced by your summary")
				if len(r.Body) > limit || summary && c.refuseSummary {
					overflows.Add(1)
					return modeltest.Fail(400, fmt.Sprintf("prompt is too long: %d tokens > %d maximum", len(r.Body)/4, limit/4))
				}
				step := modeltest.Say("THE-SUMMARY")
				if n := turn.Load(); !summary && n < turns {
					step = modeltest.Say(strings.Repeat("words ", c.chatter)+".").And("read_file", fmt.Sprintf(`{"path":"%d"}`, turn.Add(1)-1))
				}
				step.Usage = model.Usage{Input: int64(len(r.Body) / 4), Output: 10}
				return step
			})
			flags := []string{"--no-test", "--model", "m"}
			if c.knownWindow {
				must(t, os.WriteFile(filepath.Join(w.root, "p.json"), fmt.Appendf(nil, `{"m":{"input":1,"output":1,"window":%d}}`, limit/4), 0o644))
				flags = append(flags, "--prices", "p.json")
			}
			if result := w.run(w.agent(flags...)).ended(t, protocol.StatusOK); len(result.RetrievedFiles) != turns {
				t.Errorf("read %d files", len(result.RetrievedFiles))
			}
			// The next run starts from the compacted conversation, task included.
			w.run(w.command("run", "--workspace", w.ws, "--json", "--no-test", "--continue", "go on")).ended(t, protocol.StatusOK)
			requests := w.model.Requests()
			last := requests[len(requests)-1]
			summarised := strings.Contains(strings.Join(last.Prompts, ""), "THE-SUMMARY")
			if !strings.Contains(last.Body, "do the task") || summarised != c.wantSummary || c.wantNoOverflow != (overflows.Load() == 0) {
				t.Errorf("summarised: %v; %d overflows; prompts: %.300q", summarised, overflows.Load(), last.Prompts)
			}
		})
	}
}

func TestATaskThatCannotFitSaysSo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tiny, func(modeltest.Request) modeltest.Step {
		return modeltest.Fail(400, "prompt is too long: 900 tokens > 100 maximum")
	})
	if result := w.run(w.agent("--no-test")).ended(t, protocol.StatusError); !strings.Contains(result.Reason, "larger window") {
		t.Error(result.Reason)
	}
}
