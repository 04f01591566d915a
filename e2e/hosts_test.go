package e2e

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

func TestARetiredDefaultGivesWayAndANamedModelDoesNot(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tiny, func(r modeltest.Request) modeltest.Step {
		if r.Model == "gpt-4o-mini" {
			return modeltest.Fail(404, "The model `gpt-4o-mini` has been deprecated")
		}
		return modeltest.Say("Done.")
	})
	successor := new(model.Catalog).Lookup("gpt-4o-mini").Successor
	want := new(model.Catalog).Lookup(successor).Cost(model.Usage{Input: 1000, Output: 100})
	for _, flags := range [][]string{{"--provider", "openai"}, {"--continue"}} {
		run := w.run(w.agent(append(flags, "--no-test")...))
		if cost := run.ended(t, protocol.StatusOK).CostUSD; math.Abs(cost-want) > 1e-12 || !strings.Contains(run.out, "going on with "+successor) {
			t.Errorf("%s: want a notice and a cost of %v in\n%s", flags, want, run.out)
		}
	}
	named := w.run(w.agent("--no-test", "--provider", "openai", "--model", "gpt-4o-mini")).ended(t, protocol.StatusError)
	if !strings.Contains(named.Reason, successor) {
		t.Errorf("the reason is %q", named.Reason)
	}
}

func TestALongPromptsPriceReachesTheBudget(t *testing.T) {
	t.Parallel()
	long := modeltest.Do("read_file", readAnswer)
	long.Usage = model.Usage{Input: 500_000, Output: 10_000}
	w := newWorld(t, tiny, modeltest.Script(long))
	w.run(w.agent("--no-test", "--provider", "openai", "--model", "gpt-6.1-sol", "--max-cost", "2")).ended(t, protocol.StatusOverBudget)
}

func TestAGatewayGetsItsTokenAndHeaders(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tiny, modeltest.Script())
	w.env = []string{"ANTHROPIC_API_KEY=", "ANTHROPIC_AUTH_TOKEN=" + modeltest.Key, "ANTHROPIC_CUSTOM_HEADERS=x-team: a"}
	w.run(w.agent("--no-test")).ended(t, protocol.StatusOK)
	if header := w.model.Requests()[0].Header; header.Get("X-Team") != "a" || header.Get("X-Api-Key") != "" {
		t.Errorf("the headers are %v", header)
	}
}

func TestACallWithBrokenArgumentsIsAnsweredAndNotRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tiny, modeltest.Script(modeltest.Do("list_files", `{"path":"ans`)))
	w.run(w.agent("--no-test")).ended(t, protocol.StatusOK)
	if results := w.model.Requests()[1].Results; len(results) != 1 || !strings.Contains(results[0], "not a JSON object") {
		t.Errorf("the model was told %q", results)
	}
}

func TestGuidesAreListedWithinABound(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tiny, modeltest.Script())
	system := func(flags ...string) string {
		w.run(w.agent(append(flags, "--no-test")...)).ended(t, protocol.StatusOK)
		requests := w.model.Requests()
		return requests[len(requests)-1].System
	}
	bare := system()
	guides := map[string]string{}
	for n := range 200 {
		guides[fmt.Sprintf(".claude/skills/g%03d/SKILL.md", n)] = "---\ndescription: " + strings.Repeat("Words. ", 100) + "\n---\nSteps."
	}
	must(t, writeMissing(filepath.Join(w.root, "home"), guides))
	listed := system("--deny", "skill.g001")
	lacks := func(s string) bool { return !strings.Contains(listed, s) }
	if slices.ContainsFunc([]string{"skill.g000: Words.", "131 more"}, lacks) || !lacks("g001") || len(listed)-len(bare) > 8<<10+200 {
		t.Errorf("the system prompt grew by %d bytes to\n%s", len(listed)-len(bare), listed)
	}
	if denied := system("--deny", "skill.*"); denied != bare || strings.Contains(bare, "Guides") {
		t.Errorf("with no guide to offer, the system prompt is\n%s", denied)
	}
}
