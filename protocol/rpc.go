package protocol

import (
	"encoding/json"
	"time"
)

// RPCPath takes a JSON-RPC 2.0 [Request] by POST.
const RPCPath = "/v1/rpc"

// EventsPath is where GET streams a session's events. The Last-Event-ID header
// resumes after that seq, with no gap and no repeat.
func EventsPath(session string) string { return "/v1/sessions/" + session + "/events" }

// The methods, each with its params and result.
const (
	MethodSessionCreate    = "session.create"    // Options → SessionInfo
	MethodSessionList      = "session.list"      // → SessionList
	MethodSessionGet       = "session.get"       // SessionRef → SessionInfo
	MethodSessionConfigure = "session.configure" // Configure → SessionInfo
	MethodSessionCompact   = "session.compact"   // SessionRef → RunRef
	MethodSessionCommands  = "session.commands"  // SessionRef → CommandList
	MethodSessionDiff      = "session.diff"      // Target → Diff
	MethodSessionUndo      = "session.undo"      // Target → Undone
	MethodSessionRedo      = "session.redo"      // Target → Undone
	MethodSessionHistory   = "session.history"   // SessionRef → History
	MethodSessionRewind    = "session.rewind"    // Rewind → RunRef
	MethodSessionClose     = "session.close"     // SessionRef
	MethodSessionDelete    = "session.delete"    // SessionRef
	MethodRunStart         = "run.start"         // RunStart → RunRef
	MethodRunSteer         = "run.steer"         // Steer
	MethodRunTest          = "run.test"          // RunTest → RunRef
	MethodRunVerify        = "run.verify"        // SessionRef → RunRef
	MethodRunCancel        = "run.cancel"        // SessionRef
	MethodGateAnswer       = "gate.answer"       // GateAnswer
)

// Request is a JSON-RPC 2.0 request. Without an ID it gets no response.
type Request struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params,omitempty"`
}

// Response is a JSON-RPC 2.0 response.
type Response struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *Error          `json:"error,omitempty"`
}

// Error is a failed call. Its message names the cause and the fix.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Error codes: JSON-RPC's own, then Helix's.
const (
	CodeParse          = -32700
	CodeInvalidRequest = -32600
	CodeNoMethod       = -32601
	CodeInvalidParams  = -32602
	CodeInternal       = -32603

	CodeNotFound  = -32001 // no such session, gate or run
	CodeBusy      = -32002 // the session or workspace is in use, or the engine is full
	CodeForbidden = -32003 // more than the operator allows
)

// SessionRef names a session.
type SessionRef struct {
	Session string `json:"session"`
}

// SessionInfo describes a session.
type SessionInfo struct {
	Session   string `json:"session"`
	Workspace string `json:"workspace"`
	Provider  string `json:"provider"`
	Model     string `json:"model"`
	// Title is the start of the first prompt.
	Title   string    `json:"title"`
	Updated time.Time `json:"updated"`
	// Seq is that of the latest event. It is 0 in a list, as is Running.
	Seq     int64 `json:"seq,omitempty"`
	Running bool  `json:"running,omitempty"`
	// Bytes is the size of the stored session.
	Bytes int64 `json:"bytes,omitempty"`
	// Warnings are for the user, from opening or configuring the session.
	Warnings []string `json:"warnings,omitempty"`
}

// SessionList holds the engine's sessions, newest first.
type SessionList struct {
	Sessions []SessionInfo `json:"sessions"`
}

// Configure changes an open session. A zero field changes nothing. Rules may be
// added at any time, and the rest only between runs.
type Configure struct {
	Session  string   `json:"session"`
	Provider string   `json:"provider,omitempty"`
	Model    string   `json:"model,omitempty"`
	Effort   string   `json:"effort,omitempty"`
	ReadOnly *bool    `json:"read_only,omitempty"`
	Allow    []string `json:"allow,omitempty"`
	Deny     []string `json:"deny,omitempty"`
	// Save keeps Allow for the workspace's later interactive sessions.
	Save bool `json:"save,omitempty"`
	// Responder is as in [Options], for the gates that open from now on.
	Responder *bool `json:"responder,omitempty"`
}

// CommandList holds the user's command files and skills.
type CommandList struct {
	Commands []Command `json:"commands"`
}

// Command is a stored prompt. A run whose prompt is "/NAME ARGUMENTS" uses it.
type Command struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Hint says what arguments it takes.
	Hint string `json:"hint,omitempty"`
}

// MaxPromptBytes is the size of the longest prompt.
const MaxPromptBytes = 4 << 20

// RunStart starts a run in a session that has none going.
type RunStart struct {
	Session string `json:"session"`
	Prompt  string `json:"prompt"`
	// Context goes to the model before the prompt, but does not count as the user's
	// words: no event shows it, and a compaction may drop it.
	Context string `json:"context,omitempty"`
	// Image is as in [Options], for this prompt. It is a pointer so that a RunStart stays comparable.
	Image *[]string `json:"image,omitempty"`
}

// RunTest starts a run that only runs the tests, narrowed to some names or files if
// any are given. Its result's summary is their report.
type RunTest struct {
	Session string   `json:"session"`
	Tests   []string `json:"tests,omitempty"`
}

// Steer is text for the model of a run that is going. A [RunSteered] says when the
// model gets it. If the run ends first, it is among [RunCompleted.Unread].
type Steer struct {
	Session string `json:"session"`
	Text    string `json:"text"`
}

// History is the prompts of a session's conversation, oldest first.
type History struct {
	Exchanges []Exchange `json:"exchanges"`
	// CostUSD is that of all the runs that have ended, rewound ones too.
	CostUSD float64 `json:"cost_usd"`
}

// Exchange is a prompt, and what came of it.
type Exchange struct {
	Run string `json:"run"`
	// Seq is that of the run's first event.
	Seq    int64  `json:"seq"`
	Prompt string `json:"prompt"`
	// Status and Summary are empty until the run has ended.
	Status  Status `json:"status"`
	Summary string `json:"summary"`
}

// Rewind takes the files and the conversation back to just before the run of an [Exchange].
type Rewind struct {
	Session string `json:"session"`
	Run     string `json:"run"`
}

// RunRef names a run that has started.
type RunRef struct {
	Run string `json:"run"`
	// After is the seq of the last event before the run: follow from there.
	After int64 `json:"after"`
}

// GateAnswer answers a [PermissionRequested].
type GateAnswer struct {
	Session  string   `json:"session"`
	Gate     string   `json:"gate"`
	Decision Decision `json:"decision"`
	// Reason is passed to the model with a refusal.
	Reason string `json:"reason,omitempty"`
}

// Target names the latest run that changed anything: in a session or, with no
// session given, in a workspace.
type Target struct {
	Session   string `json:"session,omitempty"`
	Workspace string `json:"workspace,omitempty"`
	// All stands for every run of the session, or of the workspace's latest session.
	All bool `json:"all,omitempty"`
	// Back has an undo pass over the runs that are undone, so that it never redoes.
	Back bool `json:"back,omitempty"`
}

// Diff is what a run changed. Run is empty if no run has changed anything.
type Diff struct {
	Run   string   `json:"run"`
	Files []string `json:"files"`
	// Patch is for `git apply`. It is byte-exact, so not redacted, and travels
	// as base64.
	Patch []byte `json:"patch"`
	// Gaps say, in sentences, what the run may have changed beyond that.
	Gaps []string `json:"gaps,omitempty"`
}

// Undone is the outcome of an undo or a redo.
type Undone struct {
	// Files are as they were before.
	Files []string `json:"files"`
	// Removed are those of Files that do not exist any more.
	Removed []string `json:"removed,omitempty"`
	// Conflicts are left alone. Those without a failure have changed again since the run.
	Conflicts []string `json:"conflicts"`
	// Failures say why some of the conflicts could not be written.
	Failures map[string]string `json:"failures,omitempty"`
	// Redid means that changes were made again, not taken back.
	Redid bool `json:"redid,omitempty"`
	// Kept is a folder in the workspace. It holds files that were taken away, and
	// may be the only copy of something.
	Kept string `json:"kept,omitempty"`
	// Gaps are those of the [Diff].
	Gaps []string `json:"gaps,omitempty"`
}
