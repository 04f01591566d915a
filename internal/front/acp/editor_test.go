package acp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/internal/engine/enginetest"
	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

// bench is a real engine with a scripted model, and a workspace.
type bench struct {
	t      *testing.T
	model  *modeltest.Server
	engine *client.Client
	cwd    string
}

func newBench(t *testing.T, steps ...modeltest.Step) bench {
	b := bench{t: t, model: modeltest.New(t, modeltest.Script(steps...)), cwd: t.TempDir()}
	b.engine = enginetest.New(t, b.model.Env()...)
	if err := os.WriteFile(filepath.Join(b.cwd, "answer.txt"), []byte("the answer is\n41\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	return b
}

func (b bench) file(name string) string {
	content, _ := os.ReadFile(filepath.Join(b.cwd, name))
	return string(content)
}

// editor is an ACP client that keeps a transcript of what it is shown.
type editor struct {
	sdk.Client // Helix may call nothing but the two methods below
	bench
	agent    *sdk.ClientSideConnection
	quit     func()
	commands chan []sdk.AvailableCommand
	// choose answers a request for permission.
	choose func(context.Context) sdk.PermissionOptionId

	mu    sync.Mutex
	shown strings.Builder
}

func (b bench) connect(o protocol.Options) *editor {
	o.Sandbox = "off"
	agentIn, editorOut := io.Pipe()
	editorIn, agentOut := io.Pipe()
	served := make(chan error, 1)
	go func() {
		served <- Serve(context.Background(), Config{Engine: b.engine, Options: o, Log: io.Discard}, agentIn, agentOut)
	}()
	e := &editor{bench: b, choose: choosing("allow"), commands: make(chan []sdk.AvailableCommand, 1)}
	e.agent = sdk.NewClientSideConnection(e, editorOut, editorIn)
	e.agent.SetLogger(slog.New(slog.DiscardHandler))
	e.quit = sync.OnceFunc(func() {
		editorOut.Close()
		editorIn.Close()
		if err := <-served; err != nil {
			b.t.Error(err)
		}
	})
	b.t.Cleanup(e.quit)
	hello, err := e.agent.Initialize(b.t.Context(), sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber})
	if err != nil || !hello.AgentCapabilities.LoadSession {
		b.t.Fatalf("got %+v, %v", hello, err)
	}
	return e
}

func choosing(option sdk.PermissionOptionId) func(context.Context) sdk.PermissionOptionId {
	return func(context.Context) sdk.PermissionOptionId { return option }
}

func (e *editor) open(servers ...sdk.McpServer) sdk.SessionId {
	e.t.Helper()
	opened, err := e.agent.NewSession(e.t.Context(), sdk.NewSessionRequest{Cwd: e.cwd, McpServers: append([]sdk.McpServer{}, servers...)})
	if err != nil {
		e.t.Fatal(err)
	}
	return opened.SessionId
}

func (e *editor) send(id sdk.SessionId, blocks ...sdk.ContentBlock) (sdk.StopReason, error) {
	response, err := e.agent.Prompt(e.t.Context(), sdk.PromptRequest{SessionId: id, Prompt: blocks})
	return response.StopReason, err
}

func (e *editor) prompt(id sdk.SessionId, text string, want sdk.StopReason) {
	e.t.Helper()
	if got, err := e.send(id, sdk.TextBlock(text)); got != want || err != nil {
		e.t.Fatalf("got %q, %v; want %q after\n%s", got, err, want, e.transcript())
	}
}

func (e *editor) SessionUpdate(_ context.Context, n sdk.SessionNotification) error {
	switch u := n.Update; {
	case u.AgentMessageChunk != nil:
		e.note("%s", u.AgentMessageChunk.Content.Text.Text)
	case u.UserMessageChunk != nil:
		e.note("<user %s>", u.UserMessageChunk.Content.Text.Text)
	case u.ToolCall != nil:
		e.note("<%s %s>", u.ToolCall.Kind, u.ToolCall.Title)
	case u.ToolCallUpdate != nil:
		status, _ := u.ToolCallUpdate.Status.Value()
		content, _ := u.ToolCallUpdate.Content.Value()
		e.note("<%s%s>", status, spell(content))
	case u.AvailableCommandsUpdate != nil:
		e.commands <- u.AvailableCommandsUpdate.AvailableCommands
	case u.UsageUpdate != nil:
		e.note("<used %d $%.4f>", u.UsageUpdate.Used, u.UsageUpdate.Cost.Amount)
	}
	return nil
}

func (e *editor) RequestPermission(ctx context.Context, r sdk.RequestPermissionRequest) (sdk.RequestPermissionResponse, error) {
	title, _ := r.ToolCall.Title.Value()
	content, _ := r.ToolCall.Content.Value()
	e.note("<may I %s%s>", title, spell(content))
	if option := e.choose(ctx); option != "" {
		return sdk.RequestPermissionResponse{Outcome: sdk.RequestPermissionOutcome{Selected: &sdk.RequestPermissionOutcomeSelected{OptionId: option}}}, nil
	}
	return sdk.RequestPermissionResponse{Outcome: sdk.RequestPermissionOutcome{Cancelled: &sdk.RequestPermissionOutcomeCancelled{}}}, nil
}

func spell(content []sdk.ToolCallContent) (spelt string) {
	for _, c := range content {
		if c.Diff == nil {
			spelt += " " + c.Content.Content.Text.Text
			continue
		}
		before, _ := json.Marshal(c.Diff.OldText)
		spelt += fmt.Sprintf(" %s %s to %q", c.Diff.Path, before, c.Diff.NewText)
	}
	return spelt
}

func (e *editor) note(format string, args ...any) {
	e.mu.Lock()
	defer e.mu.Unlock()
	fmt.Fprintf(&e.shown, format, args...)
}

func (e *editor) transcript() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return strings.ReplaceAll(e.shown.String(), e.cwd+string(filepath.Separator), "CWD/")
}

// inOrder checks that text has the fragments, one after the other.
func inOrder(t *testing.T, text string, fragments ...string) {
	t.Helper()
	rest := text
	for _, fragment := range fragments {
		var found bool
		if _, rest, found = strings.Cut(rest, fragment); !found {
			t.Fatalf("want %q next in\n%s", fragment, text)
		}
	}
}
