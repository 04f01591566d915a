package acp

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/protocol"
)

const (
	maxAside  = 2000
	maxListed = 20

	reviewTitle = "Accept the change to the tests"
)

// view turns a session's events into session updates.
type view struct {
	cwd     string
	calls   map[sdk.ToolCallId]toolCall // those that have not ended, test runs too
	prompts map[string]string           // by run
	midLine bool                        // the agent's message so far ends in the model's words
	spent   float64                     // by the runs that have ended
}

func newView(cwd string) *view {
	return &view{cwd: cwd, calls: map[sdk.ToolCallId]toolCall{}, prompts: map[string]string{}}
}

// callID is unique in the session, which a call's own ID is only until a compaction.
func callID(run, call string) sdk.ToolCallId { return sdk.ToolCallId(run + "/" + call) }

func testID(run string, iteration int, kind protocol.ProbeKind) sdk.ToolCallId {
	return callID(run, fmt.Sprintf("test.%d%s", iteration, kind))
}

func (v *view) show(event protocol.Event) []sdk.SessionUpdate {
	run := event.Run
	switch p := event.Payload().(type) {
	case protocol.TextDelta:
		v.midLine = true
		return one(sdk.UpdateAgentMessageText(text.Clean(p.Text)))
	case protocol.TurnDiscarded:
		if v.midLine { // an editor cannot take text back
			return v.aside("The reply above broke off, and does not count.")
		}
	case protocol.RunStarted:
		v.prompts[run] = p.Prompt
	case protocol.SessionRewound:
		return v.aside(fmt.Sprintf("The session was rewound to before %q. What follows that above no longer counts.", text.Line(v.prompts[p.Run], 200)))
	case protocol.Notice:
		return v.aside(p.Message)
	case protocol.ToolRequested:
		if event.Parent != "" {
			return v.startInside(callID(run, event.Parent), callID(run, p.Call), p)
		}
		return v.start(callID(run, p.Call), describe(v.cwd, p))
	case protocol.RunSteered:
		return v.stopAll()
	case protocol.PermissionRequested:
		if p.Tool == protocol.ReviewTool {
			return v.start(callID(run, p.Call), toolCall{title: reviewTitle, kind: sdk.ToolKindOther})
		}
		id := callID(run, p.Call)
		return append(v.unfold(id), sdk.UpdateToolCall(id, sdk.WithUpdateStatus(sdk.ToolCallStatusPending)))
	case protocol.PermissionResolved:
		if id := callID(run, p.Call); v.calls[id].title == reviewTitle {
			return v.end(id, p.Decision != protocol.Deny, nil)
		}
		if p.Decision != protocol.Deny && p.By == "user" {
			return one(sdk.UpdateToolCall(callID(run, p.Call), sdk.WithUpdateStatus(sdk.ToolCallStatusInProgress)))
		}
	case protocol.ToolCompleted:
		id := callID(run, p.Call)
		if p.OK && p.Diff != "" {
			return v.end(id, true, diffContent(v.calls[id].path, p.Diff))
		}
		return v.end(id, p.OK, outputContent(p.Output))
	case protocol.VerifyStarted:
		return v.start(testID(run, p.Iteration, p.Kind), describeTest(p))
	case protocol.VerifyBaseline:
		return v.tested(run, p.VerifyResult, "")
	case protocol.VerifyResult:
		return v.tested(run, p, "")
	case protocol.VerifyProbe:
		return v.tested(run, p.VerifyResult, p.Kind)
	case protocol.CostUpdated:
		return v.usage(p)
	case protocol.RunCompleted:
		v.spent += p.CostUSD
		return append(v.stopAll(), v.say(verdict(p))...)
	}
	return nil
}

func (v *view) stopAll() (updates []sdk.SessionUpdate) {
	for _, id := range slices.Sorted(maps.Keys(v.calls)) {
		updates = append(updates, v.end(id, false, outputContent("Stopped before it had finished."))...)
	}
	return updates
}

func one(update sdk.SessionUpdate) []sdk.SessionUpdate { return []sdk.SessionUpdate{update} }

// say adds a paragraph of Helix's own to the agent's message.
func (v *view) say(paragraph string) []sdk.SessionUpdate {
	if v.midLine {
		paragraph = "\n\n" + paragraph
	}
	v.midLine = false
	return one(sdk.UpdateAgentMessageText(paragraph + "\n\n"))
}

func (v *view) aside(message string) []sdk.SessionUpdate {
	return v.say("> " + text.Line(message, maxAside))
}

func (v *view) start(id sdk.ToolCallId, call toolCall) []sdk.SessionUpdate {
	v.calls[id] = call
	options := []sdk.ToolCallStartOpt{sdk.WithStartKind(call.kind), sdk.WithStartStatus(sdk.ToolCallStatusInProgress)}
	if call.args != nil {
		options = append(options, sdk.WithStartRawInput(call.args))
	}
	if call.path != "" {
		options = append(options, sdk.WithStartLocations([]sdk.ToolCallLocation{{Path: call.path}}))
	}
	return one(sdk.StartToolCall(id, call.title, options...))
}

// startInside shows a call of a subagent or a script. ACP has no nesting, so a read
// becomes a line of its parent's content, and any other call is marked as inner.
func (v *view) startInside(parentID, id sdk.ToolCallId, p protocol.ToolRequested) []sdk.SessionUpdate {
	call := describe(v.cwd, p)
	call.title = "↳ " + call.title
	parent := v.calls[parentID]
	if p.Class != protocol.ClassRead {
		return v.start(id, call)
	}
	call.folded = true
	v.calls[id] = call
	if parent.folded {
		return nil
	}
	parent.reads = append(parent.reads, call.title)
	v.calls[parentID] = parent
	return one(sdk.UpdateToolCall(parentID, sdk.WithUpdateContent(parent.readsContent())))
}

// unfold gives a folded call a place of its own, as a question about it needs.
func (v *view) unfold(id sdk.ToolCallId) []sdk.SessionUpdate {
	call := v.calls[id]
	if !call.folded {
		return nil
	}
	call.folded = false
	return v.start(id, call)
}

func (v *view) end(id sdk.ToolCallId, ok bool, content []sdk.ToolCallContent) []sdk.SessionUpdate {
	call := v.calls[id]
	delete(v.calls, id)
	if call.folded {
		return nil
	}
	content = append(call.readsContent(), content...)
	status := sdk.ToolCallStatusFailed
	if ok {
		status = sdk.ToolCallStatusCompleted
	}
	return one(sdk.UpdateToolCall(id, sdk.WithUpdateStatus(status), sdk.WithUpdateContent(content)))
}

func (v *view) tested(run string, result protocol.VerifyResult, kind protocol.ProbeKind) []sdk.SessionUpdate {
	id := testID(run, result.Iteration, kind)
	if _, started := v.calls[id]; !started {
		return nil // an earlier result stands, and has been shown
	}
	return v.end(id, result.Passed, outputContent(result.Output))
}

// proposal is a gate's call, with all that the user needs to judge it.
func (v *view) proposal(run string, gate protocol.PermissionRequested) sdk.ToolCallUpdate {
	id := callID(run, gate.Call)
	call := v.calls[id]
	content := outputContent(string(gate.Args)) // a title may be cut short
	var review protocol.Review
	if gate.Diff != "" {
		content = diffContent(call.path, gate.Diff)
	} else if gate.Tool == protocol.ReviewTool && json.Unmarshal(gate.Args, &review) == nil {
		content = outputContent(review.Reason + "\n" + strings.Join(review.Findings, "\n"))
	}
	return sdk.ToolCallUpdate{
		ToolCallId: id, Title: sdk.PatchSet(call.title), Kind: sdk.PatchSet(call.kind),
		RawInput: sdk.PatchSet(gate.Args), Content: sdk.PatchSet(content),
	}
}

// usage reports the cost of the whole session, as ACP wants it, if it has a price.
func (v *view) usage(cost protocol.CostUpdated) []sdk.SessionUpdate {
	if cost.ContextWindow == 0 {
		return nil
	}
	update := &sdk.SessionUsageUpdate{Used: cost.ContextTokens, Size: cost.ContextWindow}
	if cost.Priced {
		update.Cost = &sdk.Cost{Amount: v.spent + cost.USD, Currency: "USD"}
	}
	return one(sdk.SessionUpdate{UsageUpdate: update})
}

// verdict is the engine's account of a run, since ACP's stop reasons cannot tell
// green from red.
func verdict(r protocol.RunCompleted) string {
	head := "**Helix: " + string(r.Status) + "**"
	if r.Proof != protocol.ProofNone && r.Proof != "" {
		head += " (proof: " + string(r.Proof) + ")"
	}
	lines := []string{head + ". " + text.Line(r.Reason, maxAside)}
	if len(r.ChangedFiles) > 0 {
		lines = append(lines, "- Changed: "+text.Line(text.List(r.ChangedFiles, maxListed), maxAside))
	}
	for _, risk := range r.OpenRisks {
		lines = append(lines, "- Risk: "+text.Line(risk, maxAside))
	}
	return strings.Join(lines, "\n")
}
