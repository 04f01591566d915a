package protocol

import "encoding/json"

// RunStarted is a run's first event.
type RunStarted struct {
	Prompt    string `json:"prompt"`
	Workspace string `json:"workspace"`
	Provider  string `json:"provider"`
	Model     string `json:"model"`
	// Test is empty when the run is not verified.
	Test     string `json:"test"`
	MaxIters int    `json:"max_iters"`
	// Sandbox is what confines commands: "full", "partial" or "off".
	Sandbox string `json:"sandbox"`
	// Chore is set for a run that does no work on a prompt: "compact", "rewind" or "test".
	Chore string `json:"chore,omitempty"`
}

// RunSteered says that the model is given the text of a [Steer]. Tests that were
// running have been stopped, and have no result.
type RunSteered struct {
	Text string `json:"text"`
}

// SessionRewound says that a run, and all after it, are no longer part of the conversation.
type SessionRewound struct {
	Run    string `json:"run"`
	Undone Undone `json:"undone"`
}

// TextDelta is the next piece of the model's reply.
type TextDelta struct {
	Turn int    `json:"turn"`
	Text string `json:"text"`
}

// TurnDiscarded marks a broken reply, whose text no longer counts.
type TurnDiscarded struct {
	Turn   int    `json:"turn"`
	Reason string `json:"reason"`
}

// Class is the kind of side effect that a tool call has.
type Class string

// The classes. A call to a tool that does not exist is ClassUnknown.
const (
	ClassRead    Class = "read"
	ClassWrite   Class = "write"
	ClassExec    Class = "exec"
	ClassNetwork Class = "network"
	ClassUnknown Class = "unknown"
)

// ToolRequested announces a call by the model. A [ToolCompleted] always follows.
type ToolRequested struct {
	Call  string          `json:"call"`
	Tool  string          `json:"tool"`
	Class Class           `json:"class"`
	Args  json.RawMessage `json:"args"`
}

// Decision is the answer to a gate.
type Decision string

// The decisions. Always allows the same tool with the same arguments for the
// rest of the session.
const (
	Allow  Decision = "allow"
	Always Decision = "always"
	Deny   Decision = "deny"
)

// PermissionRequested opens a gate, which [MethodGateAnswer] answers.
type PermissionRequested struct {
	Gate     string          `json:"gate"`
	Call     string          `json:"call"`
	Tool     string          `json:"tool"`
	Args     json.RawMessage `json:"args"`
	Diff     string          `json:"diff,omitempty"`
	Proposed Decision        `json:"proposed"`
	// TimeoutMS is 0 when the gate waits for its answer.
	TimeoutMS int64 `json:"timeout_ms"`
	// Rules, for [Configure.Allow], would allow this command and others that start like it.
	Rules []string `json:"rules,omitempty"`
}

// ReviewTool is the tool of the gate that asks whether to accept changed tests.
// No call lies behind it, and its arguments are a [Review].
const ReviewTool = "change_tests"

// Review says how the tests were changed.
type Review struct {
	Reason   string   `json:"reason"`
	Findings []string `json:"findings"`
}

// PermissionResolved closes a gate, or records one that needed no answer.
type PermissionResolved struct {
	Gate     string   `json:"gate"`
	Call     string   `json:"call"`
	Decision Decision `json:"decision"`
	// By is "user", "autonomy", "always", "no_responder" or "cancel".
	By string `json:"by"`
}

// ToolCompleted is the outcome of a call.
type ToolCompleted struct {
	Call  string `json:"call"`
	Tool  string `json:"tool"`
	Class Class  `json:"class"`
	OK    bool   `json:"ok"`
	Error string `json:"error,omitempty"`
	// Output is the start and end of what the model was given.
	Output string `json:"output"`
	// Summary is a few words on what a read or a search found.
	Summary    string `json:"summary,omitempty"`
	Diff       string `json:"diff,omitempty"`
	DurationMS int64  `json:"duration_ms"`
}

// CommandOutput is the last lines so far of a command or a test run that takes a
// while, and none once it has ended. Only an interactive session has it.
type CommandOutput struct {
	Lines []string `json:"lines"`
}

// ProbeKind says why a test command ran beside the main verify.
type ProbeKind string

// The side runs.
const (
	ProbeQuick         ProbeKind = "quick"
	ProbeOriginalTests ProbeKind = "original_tests"
	ProbeOldCode       ProbeKind = "old_code"
	// ProbeRetry runs newly red tests once more, in case they are flaky.
	ProbeRetry ProbeKind = "retry"
	// ProbeControl runs the tree as it is in a copy, to learn whether a copy is to blame.
	ProbeControl ProbeKind = "control"
)

// VerifyStarted announces a test command. Iteration is 0 for the baseline, and
// Kind is set for a side run.
type VerifyStarted struct {
	Iteration int       `json:"iteration"`
	Kind      ProbeKind `json:"kind,omitempty"`
	Command   string    `json:"command"`
}

// VerifyResult is the one test result of an iteration.
type VerifyResult struct {
	Iteration  int    `json:"iteration"`
	Passed     bool   `json:"passed"`
	ExitCode   int    `json:"exit_code"`
	DurationMS int64  `json:"duration_ms"`
	Output     string `json:"output"`
	// Reused means that the tree had not changed, so the last result stands.
	Reused bool `json:"reused"`
}

// VerifyBaseline is the test result of the tree before any change.
type VerifyBaseline struct{ VerifyResult }

// VerifyProbe is the result of a side run.
type VerifyProbe struct {
	VerifyResult
	Kind ProbeKind `json:"kind"`
}

// CostUpdated carries the run's totals so far.
type CostUpdated struct {
	USD float64 `json:"usd"`
	// Priced is false when the model has no known price, so USD means nothing.
	Priced bool `json:"priced"`
	// InputTokens leaves out cached input.
	InputTokens      int64 `json:"input_tokens"`
	CacheReadTokens  int64 `json:"cache_read_tokens"`
	CacheWriteTokens int64 `json:"cache_write_tokens"`
	// OutputTokens includes thinking.
	OutputTokens int64 `json:"output_tokens"`
	// ContextTokens is the size of the conversation now, not a total.
	ContextTokens int64 `json:"context_tokens"`
	// ContextWindow is 0 when the model's window is unknown.
	ContextWindow int64 `json:"context_window"`
	// EscalatedTo is the model that has taken the run over, if one has.
	EscalatedTo string `json:"escalated_to,omitempty"`
}

// Level is a notice's importance.
type Level string

// The levels.
const (
	Info Level = "info"
	Warn Level = "warn"
)

// Notice tells the user of a retry, a compaction, a weaker sandbox and the like.
type Notice struct {
	Level   Level  `json:"level"`
	Message string `json:"message"`
	// WaitMS is how long the run now pauses, before a retry.
	WaitMS int64 `json:"wait_ms,omitempty"`
}

// Status is how a run ended. The engine decides it from evidence.
type Status string

// The statuses.
const (
	StatusOK          Status = "ok"
	StatusFailed      Status = "failed"
	StatusNeedsReview Status = "needs_review"
	StatusBlocked     Status = "blocked"
	StatusOverBudget  Status = "over_budget"
	StatusCancelled   Status = "cancelled"
	StatusError       Status = "error"
)

// Proof is how strong the evidence for a status is.
type Proof string

// The proofs.
const (
	ProofNone         Proof = "none"
	ProofTestsChanged Proof = "tests_changed"
	ProofFixed        Proof = "fixed"
	ProofNewTests     Proof = "new_tests"
	ProofHeld         Proof = "held"
	// ProofSuspect means that the code seems written to get round the tests.
	ProofSuspect Proof = "suspect"
)

// TestChanges names tests by how their result differs from the baseline.
type TestChanges struct {
	Fixed        []string `json:"fixed,omitempty"`
	Broken       []string `json:"broken,omitempty"`
	StillFailing []string `json:"still_failing,omitempty"`
	NoLongerRun  []string `json:"no_longer_run,omitempty"`
	// OriginalsFailing are the tests, as they were, that fail on the new code.
	OriginalsFailing []string `json:"originals_failing,omitempty"`
}

// RunCompleted is a run's last event.
type RunCompleted struct {
	Status Status `json:"status"`
	Proof  Proof  `json:"proof"`
	// Summary is the model's own account of its work.
	Summary string `json:"summary"`
	// Reason is the engine's own account of the status.
	Reason         string      `json:"reason"`
	CostUSD        float64     `json:"cost_usd"`
	Iterations     int         `json:"iterations"`
	RetrievedFiles []string    `json:"retrieved_files"`
	ChangedFiles   []string    `json:"changed_files"`
	OpenRisks      []string    `json:"open_risks"`
	Tests          TestChanges `json:"tests,omitzero"`
	// GaveUp says that the model declared that it cannot do the task.
	GaveUp bool `json:"gave_up,omitempty"`
	// Permanent marks an error that every further run would meet too, such as a
	// wrong key or model name.
	Permanent bool `json:"permanent,omitempty"`
	// Refused marks an error that is the provider's filters stopping the reply.
	Refused bool `json:"refused,omitempty"`
	// Unread has the text of each [Steer] that came too late for the model.
	Unread []string `json:"unread,omitempty"`
}

// EventType implements [Payload].
func (RunStarted) EventType() string { return "run.started" }

// EventType implements [Payload].
func (RunSteered) EventType() string { return "run.steered" }

// EventType implements [Payload].
func (SessionRewound) EventType() string { return "session.rewound" }

// EventType implements [Payload].
func (TextDelta) EventType() string { return "text.delta" }

// EventType implements [Payload].
func (TurnDiscarded) EventType() string { return "turn.discarded" }

// EventType implements [Payload].
func (ToolRequested) EventType() string { return "tool.requested" }

// EventType implements [Payload].
func (PermissionRequested) EventType() string { return "permission.requested" }

// EventType implements [Payload].
func (PermissionResolved) EventType() string { return "permission.resolved" }

// EventType implements [Payload].
func (ToolCompleted) EventType() string { return "tool.completed" }

// EventType implements [Payload].
func (CommandOutput) EventType() string { return "command.output" }

// EventType implements [Payload].
func (VerifyStarted) EventType() string { return "verify.started" }

// EventType implements [Payload].
func (VerifyResult) EventType() string { return "verify.result" }

// EventType implements [Payload].
func (VerifyBaseline) EventType() string { return "verify.baseline" }

// EventType implements [Payload].
func (VerifyProbe) EventType() string { return "verify.probe" }

// EventType implements [Payload].
func (CostUpdated) EventType() string { return "cost.updated" }

// EventType implements [Payload].
func (Notice) EventType() string { return "notice" }

// EventType implements [Payload].
func (RunCompleted) EventType() string { return "run.completed" }
