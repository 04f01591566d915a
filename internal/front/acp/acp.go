// Package acp offers the engine to editors over the Agent Client Protocol. It
// is one more client of the engine: requests become commands, and events become
// session updates.
package acp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/protocol"
)

// Config is what every session of a connection shares.
type Config struct {
	Engine  *client.Client
	Options protocol.Options // the editor chooses the workspace
	Version string
	Log     io.Writer // takes what is wrong with the editor's messages
}

// Serve talks to an editor until it closes in, or ctx ends. It then stops the
// editor's runs and releases its sessions.
func Serve(ctx context.Context, c Config, in io.Reader, out io.Writer) error {
	a := &agent{Config: c, sessions: map[sdk.SessionId]*session{}}
	input := &watchedReader{Reader: in}
	a.mu.Lock() // the connection starts serving before it is returned
	a.editor = sdk.NewAgentSideConnection(a, out, input)
	a.editor.SetLogger(slog.New(slog.NewTextHandler(c.Log, &slog.HandlerOptions{Level: slog.LevelWarn})))
	a.mu.Unlock()
	var err error
	select {
	case <-a.editor.Done():
		if !input.ended.Load() {
			err = errors.New("the editor sent a message of over 10 MiB, or a flood of notifications: attach less, and name large files by their paths")
		}
	case <-ctx.Done():
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for id := range a.sessions {
		err = errors.Join(err, a.Engine.Close(context.WithoutCancel(ctx), string(id)))
	}
	return err
}

// watchedReader tells an editor that hung up from one that the SDK cut off,
// since the SDK does not say why a connection ended.
type watchedReader struct {
	io.Reader
	ended atomic.Bool
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.ended.Store(err != nil)
	return n, err
}

// agent is the [sdk.Agent] of one connection.
type agent struct {
	Config

	mu       sync.Mutex
	editor   *sdk.AgentSideConnection
	sessions map[sdk.SessionId]*session
}

func (a *agent) Initialize(context.Context, sdk.InitializeRequest) (sdk.InitializeResponse, error) {
	return sdk.InitializeResponse{
		ProtocolVersion: sdk.ProtocolVersionNumber,
		Meta:            sdk.Meta{"steering": []byte(`{"supported":true}`)},
		AgentInfo:       &sdk.Implementation{Name: "helix", Title: new("Helix"), Version: a.Version},
		AgentCapabilities: sdk.AgentCapabilities{
			LoadSession:        true,
			PromptCapabilities: sdk.PromptCapabilities{EmbeddedContext: true, Image: true},
			McpCapabilities:    sdk.McpCapabilities{Http: true, Sse: true},
			SessionCapabilities: sdk.SessionCapabilities{
				List: &sdk.SessionListCapabilities{}, Resume: &sdk.SessionResumeCapabilities{},
				Close: &sdk.SessionCloseCapabilities{}, Delete: &sdk.SessionDeleteCapabilities{},
			},
		},
	}, nil
}

func (a *agent) NewSession(ctx context.Context, r sdk.NewSessionRequest) (sdk.NewSessionResponse, error) {
	s, err := a.open(ctx, "", r.Cwd, r.McpServers)
	if err != nil {
		return sdk.NewSessionResponse{}, err
	}
	return sdk.NewSessionResponse{SessionId: s.id}, nil
}

func (a *agent) LoadSession(ctx context.Context, r sdk.LoadSessionRequest) (sdk.LoadSessionResponse, error) {
	s, err := a.open(ctx, r.SessionId, r.Cwd, r.McpServers)
	if err != nil {
		return sdk.LoadSessionResponse{}, err
	}
	return sdk.LoadSessionResponse{}, forEditor(s.replay(ctx, true))
}

func (a *agent) ResumeSession(ctx context.Context, r sdk.ResumeSessionRequest) (sdk.ResumeSessionResponse, error) {
	s, err := a.open(ctx, r.SessionId, r.Cwd, r.McpServers)
	if err != nil {
		return sdk.ResumeSessionResponse{}, err
	}
	return sdk.ResumeSessionResponse{}, forEditor(s.replay(ctx, false))
}

// open opens the stored session with that ID, or else a new one.
func (a *agent) open(ctx context.Context, id sdk.SessionId, cwd string, servers []sdk.McpServer) (*session, error) {
	if !filepath.IsAbs(cwd) {
		return nil, invalid("cwd must be an absolute path, not %q", cwd)
	}
	if err := a.release(ctx, id); err != nil { // an editor may load what it has open
		return nil, err
	}
	o := a.Options
	o.Session = string(id)
	o.Workspace = cwd
	o.Interactive = true
	o.Responder = new(true)
	var warnings []string
	switch {
	case len(servers) == 0:
	case o.MCPConfig != "":
		warnings = append(warnings, "the editor's MCP servers are not used, since --mcp-config names others")
	default:
		file, remove, err := writeServers(servers)
		if err != nil {
			return nil, forEditor(err)
		}
		defer remove()
		o.MCPConfig = file
	}
	info, err := a.Engine.Create(context.WithoutCancel(ctx), o) // else it could be left open, and unknown to us
	if err != nil {
		return nil, forEditor(err)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	s := &session{
		id: sdk.SessionId(info.Session), cwd: cwd, stored: info.Seq, view: newView(cwd),
		engine: a.Engine, editor: a.editor, warnings: append(warnings, info.Warnings...),
	}
	a.sessions[s.id] = s
	// The SDK ends ctx once it has answered. Until then the editor does not know the session.
	context.AfterFunc(ctx, func() { s.offerCommands(context.WithoutCancel(ctx)) })
	return s, nil
}

func (a *agent) ListSessions(ctx context.Context, r sdk.ListSessionsRequest) (sdk.ListSessionsResponse, error) {
	all, err := a.Engine.List(ctx)
	list := sdk.ListSessionsResponse{Sessions: []sdk.SessionInfo{}}
	for _, info := range all {
		cwd := info.Workspace
		if r.Cwd != nil {
			cwd = *r.Cwd
			if disk.Resolve(cwd) != info.Workspace {
				continue
			}
		}
		list.Sessions = append(list.Sessions, sdk.SessionInfo{
			SessionId: sdk.SessionId(info.Session), Cwd: cwd, Title: &info.Title, UpdatedAt: new(info.Updated.Format(time.RFC3339)),
		})
	}
	return list, forEditor(err)
}

func (a *agent) CloseSession(ctx context.Context, r sdk.CloseSessionRequest) (sdk.CloseSessionResponse, error) {
	return sdk.CloseSessionResponse{}, a.release(ctx, r.SessionId)
}

func (a *agent) DeleteSession(ctx context.Context, r sdk.DeleteSessionRequest) (sdk.DeleteSessionResponse, error) {
	if err := a.release(ctx, r.SessionId); err != nil {
		return sdk.DeleteSessionResponse{}, err
	}
	return sdk.DeleteSessionResponse{}, forEditor(a.Engine.Delete(ctx, string(r.SessionId)))
}

// release closes a session if this editor has it open.
func (a *agent) release(ctx context.Context, id sdk.SessionId) error {
	a.mu.Lock()
	s := a.sessions[id]
	delete(a.sessions, id)
	a.mu.Unlock()
	if s == nil {
		return nil
	}
	return forEditor(a.Engine.Close(context.WithoutCancel(ctx), string(id)))
}

func (a *agent) session(id sdk.SessionId) (*session, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if s := a.sessions[id]; s != nil {
		return s, nil
	}
	return nil, invalid("session %q is not open: create or load it first", id)
}

func (a *agent) Prompt(ctx context.Context, r sdk.PromptRequest) (sdk.PromptResponse, error) {
	s, err := a.session(r.SessionId)
	if err != nil {
		return sdk.PromptResponse{}, err
	}
	prompt, err := s.readPrompt(r.Prompt)
	if err != nil {
		return sdk.PromptResponse{}, err
	}
	stop, err := s.run(ctx, prompt)
	return sdk.PromptResponse{StopReason: stop}, forEditor(err)
}

// Cancel has nothing left to do: the SDK has ended the prompt's context.
func (*agent) Cancel(context.Context, sdk.CancelNotification) error { return nil }

// The SDK's interface also has these, which Initialize does not offer.

func (*agent) Authenticate(context.Context, sdk.AuthenticateRequest) (sdk.AuthenticateResponse, error) {
	return sdk.AuthenticateResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodAuthenticate)
}

func (*agent) Logout(context.Context, sdk.LogoutRequest) (sdk.LogoutResponse, error) {
	return sdk.LogoutResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodLogout)
}

func (*agent) SetSessionMode(context.Context, sdk.SetSessionModeRequest) (sdk.SetSessionModeResponse, error) {
	return sdk.SetSessionModeResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodSessionSetMode)
}

func (*agent) SetSessionConfigOption(context.Context, sdk.SetSessionConfigOptionRequest) (sdk.SetSessionConfigOptionResponse, error) {
	return sdk.SetSessionConfigOptionResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodSessionSetConfigOption)
}

// forEditor puts an error's words in its message, which is all that editors show.
func forEditor(err error) error {
	if err == nil {
		return nil
	}
	// The engine's own codes mean other things here.
	if refusal, ok := errors.AsType[*protocol.Error](err); ok && refusal.Code != protocol.CodeInternal {
		return invalid("%s", refusal.Message)
	}
	return sdk.NewRequestError(protocol.CodeInternal, err.Error(), nil)
}

func invalid(format string, args ...any) error {
	return sdk.NewRequestError(protocol.CodeInvalidParams, fmt.Sprintf(format, args...), nil)
}
