package eval

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/ordered"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/protocol"
)

const (
	maxShownTestBytes = 60 << 10
	// minGiveawayBytes is the length from which a line of code is no coincidence.
	minGiveawayBytes = 24
)

const rewriteRequest = `Do not change anything. Write the task description for a change to this repository.

Another engineer will get your description and this repository as it is now. The tests below will then check their work, and they cannot see those tests. Say, as a good issue would, what is wrong or missing and how the code must behave instead, completely enough to pass. Spell exactly the names and messages that the tests rely on. Describe behaviour only: do not say where or how to change the code, and quote neither the tests nor any fix.

Your last message must be the description and nothing else.

The present description:

%s

The change to the tests:

%s`

// Rewriter has a model write prompts from their hidden tests. The model never
// sees a solution.
type Rewriter struct {
	Host    *attempt.Host
	Options protocol.Options
	// All asks for every prompt that has hidden tests, and not only the thin ones.
	All  bool
	Jobs int
	// Log gets a line for each task.
	Log io.Writer
}

// Rewrite changes the prompts in s. Those that it could not rewrite stay as they
// were, and then it returns an error.
func (r Rewriter) Rewrite(ctx context.Context, s *suite.Suite) error {
	var chosen []*suite.Task
	for i, task := range s.Tasks {
		if task.HasThinPrompt() || r.All && task.Grade.HasHiddenTests() {
			chosen = append(chosen, &s.Tasks[i])
		}
	}
	type outcome struct {
		attempt.Answer
		err error
	}
	write := func(ctx context.Context, task *suite.Task) outcome {
		answer, err := r.write(ctx, *task)
		return outcome{answer, err}
	}
	rewritten := 0
	for task, o := range ordered.Map(ctx, chosen, r.Jobs, write) {
		if o.err == nil {
			task.Prompt = withRequest(task.Prompt, o.Summary)
			task.PromptBy = r.Options.Model
			rewritten++
			fmt.Fprintf(r.Log, "rewrote  %s, for %s\n", task.ID, text.USD(o.CostUSD, o.Priced))
		} else {
			fmt.Fprintf(r.Log, "left     %s: %s\n", task.ID, text.Line(r.Host.Redactor.String(o.err.Error()), 400))
		}
		if o.Permanent || ctx.Err() != nil {
			break
		}
	}
	fmt.Fprintf(r.Log, "\nRewrote %s of %s.\n", text.Count(rewritten, "prompt"), text.Count(len(s.Tasks), "task"))
	if rewritten < len(chosen) {
		return fmt.Errorf("%s could not be rewritten, and the suite keeps the old text", text.Count(len(chosen)-rewritten, "prompt"))
	}
	return nil
}

func (r Rewriter) write(ctx context.Context, task suite.Task) (attempt.Answer, error) {
	task.Setup = ""
	r.Options.ReadOnly = true
	trial, err := r.Host.StartTrial(ctx, task, r.Options, "")
	if err != nil {
		return attempt.Answer{}, err
	}
	defer trial.Close()
	tests := trial.HiddenTests()
	answer, err := trial.Ask(ctx, fmt.Sprintf(rewriteRequest, task.Prompt, text.Clip(tests, maxShownTestBytes)))
	switch {
	case err != nil:
		return answer, err
	case answer.Status != protocol.StatusOK || strings.TrimSpace(answer.Summary) == "":
		return answer, errors.New("the model gave no description: " + answer.Reason)
	}
	if line := giveaway(answer.Summary, task.Solution, task.Prompt+tests); line != "" {
		return answer, fmt.Errorf("the model's description holds a line of the solution: %s", line)
	}
	return answer, nil
}

// giveaway returns a line that the solution adds and the description holds,
// unless what the model was shown had it too. A model may work the fix out.
func giveaway(description, solution, shown string) string {
	description = withoutSpace(description)
	shown = withoutSpace(shown)
	for line := range strings.Lines(solution) {
		code, isAdded := strings.CutPrefix(line, "+")
		if !isAdded || strings.HasPrefix(line, "+++") {
			continue
		}
		bare := strings.TrimRight(withoutSpace(code), ";,{")
		if len(bare) >= minGiveawayBytes && strings.Contains(description, bare) && !strings.Contains(shown, bare) {
			return strings.TrimSpace(code)
		}
	}
	return ""
}

func withoutSpace(s string) string { return strings.Join(strings.Fields(s), "") }

// withRequest replaces what a prompt asks for, and keeps its list of names.
func withRequest(prompt, request string) string {
	if _, names, ok := strings.Cut(prompt, suite.NamesIntro); ok {
		return strings.TrimSpace(request) + suite.NamesIntro + names
	}
	return strings.TrimSpace(request)
}
