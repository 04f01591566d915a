package agent

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/journal"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/tools"
	"github.com/helixcoder/helix/internal/verify"
	"github.com/helixcoder/helix/internal/workbench"
	"github.com/helixcoder/helix/protocol"
)

// A turn is what the model answers to one request.
type turn struct {
	reply model.Message
	err   error
}

func say(text string) turn { return turn{reply: model.Message{Text: text}} }

func fault(kind model.Kind) turn { return turn{err: &model.Error{Kind: kind, Message: string(kind)}} }

// do makes calls that are written as "tool path".
func do(calls ...string) (t turn) {
	for _, call := range calls {
		name, path, _ := strings.Cut(call, " ")
		args, _ := json.Marshal(map[string]string{"path": path})
		t.reply.Calls = append(t.reply.Calls, model.Call{Name: name, Args: args})
	}
	return t
}

// stage stands in for the model, the tools and the verifier.
type stage struct {
	t           *testing.T
	dir         string
	script      []turn
	verdicts    []verify.Verdict // in order; then ok
	options     protocol.Options
	escalations []Contender
	news        string
	// outcomes are by tool. Any other call succeeds.
	outcomes map[string]tools.Outcome
	took     time.Duration // by each call
	// steering is what the user says during the first verify.
	steering string
	inbox    Inbox

	requests []model.Request
	mu       sync.Mutex
	log      []string // "+path" as a call starts, and "-path" as it ends
	changed  []string
	notices  []string
}

func newStage(t *testing.T, script ...turn) *stage {
	return &stage{t: t, dir: t.TempDir(), script: script, options: protocol.Options{MaxIters: 4, Test: "true"}}
}

func (s *stage) Stream(_ context.Context, req model.Request, _ func(string)) (model.Reply, error) {
	req.Messages = slices.Clone(req.Messages)
	s.requests = append(s.requests, req)
	if len(s.script) == 0 {
		return model.Reply{Message: say("Done.").reply}, nil
	}
	next := s.script[0]
	s.script = s.script[1:]
	next.reply.Calls = slices.Clone(next.reply.Calls)
	return model.Reply{Message: next.reply, Usage: model.Usage{Output: 1}}, next.err
}

func (s *stage) Specs() []model.Tool { return []model.Tool{{Name: "write"}} }

func (s *stage) Guides() string { return "" }

func (s *stage) Prepare(_ context.Context, call model.Call) tools.Step {
	var args struct{ Path string }
	_ = json.Unmarshal(call.Args, &args)
	class := protocol.ClassWrite
	if call.Name == "read" {
		class = protocol.ClassRead
	}
	return tools.Step{ID: call.ID, Tool: call.Name, Args: call.Args, Class: class, Run: func(context.Context, tools.Host) tools.Outcome {
		if outcome, special := s.outcomes[call.Name]; special {
			return outcome
		}
		s.note(&s.log, "+"+args.Path)
		time.Sleep(s.took)
		s.note(&s.log, "-"+args.Path)
		if class == protocol.ClassWrite {
			s.note(&s.changed, args.Path)
		}
		return tools.Outcome{Output: strings.Repeat(args.Path+"\n", 500), Paths: []string{args.Path}}
	}}
}

func (s *stage) note(list *[]string, entry string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*list = append(*list, entry)
}

func (s *stage) Changes() workbench.Changes {
	return workbench.Changes{Files: s.changed, ByModel: len(s.changed) > 0}
}

func (*stage) Objection(context.Context, string, int) string { return "" }

func (*stage) Prompted(_ context.Context, prompt string) (said, refusal string) {
	if prompt == "UNWANTED" {
		return "", "A hook refused the prompt."
	}
	return "", ""
}

func (*stage) Rest(context.Context) {}

func (s *stage) Fingerprint(context.Context) string { return "tree " + strings.Join(s.changed, " ") }

func (s *stage) News() (news string) {
	news, s.news = s.news, ""
	return news
}

func (s *stage) TakeBack(context.Context) error {
	s.changed = nil
	return nil
}

func (s *stage) Blocked() string { return "" }

func (s *stage) Verify(ctx context.Context, _ int) (verify.Verdict, error) {
	if s.steering != "" {
		s.inbox.Put(s.steering)
		s.steering = ""
		return verify.Verdict{}, ctx.Err()
	}
	if len(s.verdicts) == 0 {
		return verify.Verdict{Status: protocol.StatusOK}, nil
	}
	next := s.verdicts[0]
	s.verdicts = s.verdicts[1:]
	return next, nil
}

func (s *stage) emit(p protocol.Payload) {
	if notice, ok := p.(protocol.Notice); ok {
		s.note(&s.notices, notice.Message)
	}
}

func (s *stage) run() protocol.RunCompleted {
	a := &Agent{
		Conversation: NewConversation(journal.Content{}, func(journal.Record) {}),
		Instructions: NewInstructions(s.dir, func(string) bool { return false }, func(string) {}),
		Redactor:     redact.New(),
		Emit:         s.emit,
	}
	return a.Run(s.t.Context(), Task{Prompt: "THE-TASK", Options: s.options, Contender: Contender{Model: s}, Escalations: s.escalations, Tools: s, Verifier: s, Hooks: s, Inbox: &s.inbox})
}

// lastTold is the latest message of the nth request.
func (s *stage) lastTold(n int) model.Message {
	messages := s.requests[n].Messages
	return messages[len(messages)-1]
}

func red(feedback string) verify.Verdict {
	return verify.Verdict{Status: protocol.StatusFailed, Feedback: feedback}
}

func TestWritesRunAloneAndNeighbouringReadsTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStage(t, do("read a", "read a", "write b", "write c", "read d"))
		s.took = time.Second
		s.run()
		if got := strings.Join(s.log, " "); got != "+a +a -a -a +b -b +c -c +d -d" {
			t.Errorf("the calls ran as %s", got)
		}
	})
}

func TestOnlyTruncatedRepliesInARowEndARun(t *testing.T) {
	cut := slices.Repeat([]turn{fault(model.Truncated)}, maxMisfires)
	apart := newStage(t, slices.Concat(cut, []turn{do("read a")}, cut)...)
	if result := apart.run(); result.Status != protocol.StatusOK {
		t.Errorf("with a whole reply between them: %+v", result)
	}
	inARow := newStage(t, append(cut, fault(model.Truncated))...)
	if result := inARow.run(); result.Status != protocol.StatusError {
		t.Errorf("in a row: %+v", result)
	}
}

func TestNestedInstructionsAreGivenOnceAndAgainAfterACompaction(t *testing.T) {
	s := newStage(t, do("read sub/a"), do("read sub/b"), fault(model.Overflow), do("read sub/c"))
	if err := os.Mkdir(filepath.Join(s.dir, "sub"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(s.dir, "sub", "AGENTS.md"), []byte("USE-TABS"), 0o644); err != nil {
		t.Fatal(err)
	}
	s.run()
	for request, want := range map[int]bool{1: true, 2: false, 4: true} {
		if got := strings.Contains(s.lastTold(request).Text, "USE-TABS"); got != want {
			t.Errorf("request %d ends with the instructions: %v", request, got)
		}
	}
}

func TestFeedbackGoesBackUntilTheIterationsRunOut(t *testing.T) {
	s := newStage(t, do("write a"), say("one"), do("write b"), say("two"))
	s.verdicts = []verify.Verdict{red("FIRST"), red("SECOND"), red("THIRD")}
	s.options.MaxIters = 2
	result := s.run()
	if result.Status != protocol.StatusFailed || result.Iterations != 2 || len(s.requests) != 4 || s.lastTold(2).Text != "FIRST" {
		t.Errorf("after %d requests: %+v", len(s.requests), result)
	}
}

func TestAModelInCirclesIsStoppedAndStillVerified(t *testing.T) {
	s := newStage(t, slices.Repeat([]turn{do("read a")}, 20)...)
	result := s.run()
	if result.Status != protocol.StatusFailed || result.Iterations != 1 || len(s.requests) != maxRepeats+1 {
		t.Errorf("after %d requests: %+v", len(s.requests), result)
	}
}

func TestARunThatWasKeptFromAllItsWorkIsBlocked(t *testing.T) {
	s := newStage(t, do("refused a"))
	s.outcomes = map[string]tools.Outcome{"refused": {Output: "no", Failed: true, Denied: true, Declined: &tools.Declined{}}}
	s.verdicts = []verify.Verdict{red("STILL-RED")}
	if result := s.run(); result.Status != protocol.StatusBlocked || len(s.requests) != 2 {
		t.Errorf("after %d requests: %+v", len(s.requests), result)
	}
}

func finishing(summary string, gaveUp bool) tools.Outcome {
	return tools.Outcome{Finish: &tools.Finish{Summary: summary, GaveUp: gaveUp}}
}

func TestAFinishCountsUnlessAnotherCallNeedsAttention(t *testing.T) {
	s := newStage(t, do("finish", "miss a"), do("break a", "finish"), do("write a", "finish"))
	s.outcomes = map[string]tools.Outcome{"finish": finishing("DID-IT", false), "miss": {Failed: true}, "break": {Doubtful: true}}
	result := s.run()
	if result.Status != protocol.StatusOK || result.Summary != "DID-IT" || len(s.requests) != 3 || !s.lastTold(1).Results[0].Failed {
		t.Errorf("after %d requests: %+v", len(s.requests), result)
	}
}

func TestGivingUpFailsEvenOnGreenTests(t *testing.T) {
	s := newStage(t, do("cannot", "done"))
	s.outcomes = map[string]tools.Outcome{"cannot": finishing("NO-WAY", true), "done": finishing("FINE", false)}
	if result := s.run(); result.Status != protocol.StatusFailed || !result.GaveUp || len(s.requests) != 1 {
		t.Errorf("after %d requests: %+v", len(s.requests), result)
	}
}

func TestAnAnswerThatChangesNothingEndsTheRun(t *testing.T) {
	s := newStage(t, do("write a"), say("Wrote a."), do("read b"), say("That failure is older."))
	s.verdicts = slices.Repeat([]verify.Verdict{red("RED")}, 4)
	if result := s.run(); result.Summary != "Wrote a.\n\nThat failure is older." || len(s.requests) != 4 {
		t.Errorf("after %d requests: %+v", len(s.requests), result)
	}
}

func TestNewsComesWithTheNextResults(t *testing.T) {
	s := newStage(t, do("read a"), do("read b"))
	s.news = "RED-BASELINE"
	if s.run(); s.lastTold(1).Text != "RED-BASELINE" || s.lastTold(2).Text != "" {
		t.Errorf("told %q, then %q", s.lastTold(1).Text, s.lastTold(2).Text)
	}
}

func TestRepliesThatAreNeitherCallsNorAnswers(t *testing.T) {
	for reply, misfires := range map[string]bool{
		" \n": true,
		"Adding it.\n<function=write>\n<parameter=path>a</parameter>\n</function>": true,
		`<tool_call>{"name": "write", "arguments": {}}</tool_call>`:                true,
		"```json\n{\"name\": \"write\", \"arguments\": {}}\n```":                   true,
		`[TOOL_CALLS]write{"path": "a"}`:                                           true,
		"Some models send <function=write> as text, which is a fault.":             false,
		`The file holds {"name": "demo"}`:                                          false,
	} {
		s := newStage(t, slices.Repeat([]turn{say(reply)}, 10)...)
		result := s.run()
		if misfires != (result.Status == protocol.StatusFailed) || misfires != (len(s.requests) == maxMisfires+1) {
			t.Errorf("%q, after %d requests: %+v", reply, len(s.requests), result)
		}
	}
}

func TestTheUserHearsOfACallThatCouldNotBeRead(t *testing.T) {
	s := newStage(t, turn{reply: model.Message{Calls: []model.Call{{Name: "write", Args: []byte("{}"), Fault: "broken"}}}}, say("Done."))
	s.run()
	if len(s.notices) != 1 || !strings.Contains(s.notices[0], "could not be read") {
		t.Errorf("notices: %q", s.notices)
	}
}

func TestAnEscalationStartsAfreshWithItsOwnIterations(t *testing.T) {
	stronger := newStage(t, do("write b"), say("one"), do("write c"), say("two"))
	s := newStage(t, do("write a"), say("one"), do("write litter"), say("CHEAP-ACCOUNT"))
	s.escalations = []Contender{{Model: stronger}, {Model: nil}}
	s.verdicts = slices.Repeat([]verify.Verdict{red("RED")}, 3)
	s.options.MaxIters = 2
	result := s.run()
	if result.Status != protocol.StatusOK || result.Iterations != 4 || !slices.Equal(result.ChangedFiles, []string{"b", "c"}) {
		t.Errorf("%+v", result)
	}
	opening := stronger.requests[0].Messages
	if len(opening) != 1 || !strings.HasPrefix(opening[0].Text, "THE-TASK") || !strings.Contains(opening[0].Text, "CHEAP-ACCOUNT") {
		t.Errorf("the stronger model got %+v", opening)
	}
}

// A request that ends with the model's own reply is one that providers refuse.
func TestSteeringDuringAVerifyCostsARequestOnlyIfTheModelIsToldOfIt(t *testing.T) {
	for steering, requests := range map[string]int{"WANTED": 3, "UNWANTED": 2} {
		s := newStage(t, do("write a"), say("Wrote a."))
		s.steering = steering
		result := s.run()
		if result.Status != protocol.StatusOK || len(s.requests) != requests || s.lastTold(requests-1).Role != model.User {
			t.Errorf("%s, after %d requests: %+v", steering, len(s.requests), result)
		}
	}
}
