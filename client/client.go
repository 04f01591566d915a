// Package client is the Go client of Helix protocol v1. It talks to a served
// engine, or to one in the same process, in exactly the same way.
//
// An error from the engine is a [*protocol.Error].
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"github.com/helixcoder/helix/protocol"
)

// Client calls one engine. It is safe for concurrent use.
type Client struct {
	url   string
	token string
	http  *http.Client
}

// New returns a client of the engine that `helix serve` offers at url.
func New(url, token string) *Client {
	return &Client{url: strings.TrimRight(url, "/"), token: token, http: http.DefaultClient}
}

// InProcess returns a client that hands its requests straight to an engine's
// handler, with no port.
func InProcess(engine http.Handler) *Client {
	return &Client{url: "http://localhost", http: &http.Client{Transport: handlerTransport{engine}}}
}

// Create opens a new session, or a stored one if the options name it.
func (c *Client) Create(ctx context.Context, o protocol.Options) (protocol.SessionInfo, error) {
	return call[protocol.SessionInfo](ctx, c, protocol.MethodSessionCreate, o)
}

// List returns the engine's sessions, newest first.
func (c *Client) List(ctx context.Context) ([]protocol.SessionInfo, error) {
	list, err := call[protocol.SessionList](ctx, c, protocol.MethodSessionList, struct{}{})
	return list.Sessions, err
}

// Get describes a session, open or stored.
func (c *Client) Get(ctx context.Context, session string) (protocol.SessionInfo, error) {
	return call[protocol.SessionInfo](ctx, c, protocol.MethodSessionGet, protocol.SessionRef{Session: session})
}

// Configure changes an open session.
func (c *Client) Configure(ctx context.Context, change protocol.Configure) (protocol.SessionInfo, error) {
	return call[protocol.SessionInfo](ctx, c, protocol.MethodSessionConfigure, change)
}

// Compact starts a run that only shortens the conversation.
func (c *Client) Compact(ctx context.Context, session string) (protocol.RunRef, error) {
	return call[protocol.RunRef](ctx, c, protocol.MethodSessionCompact, protocol.SessionRef{Session: session})
}

// Commands lists the command files and skills that a prompt can call.
func (c *Client) Commands(ctx context.Context, session string) (protocol.CommandList, error) {
	return call[protocol.CommandList](ctx, c, protocol.MethodSessionCommands, protocol.SessionRef{Session: session})
}

// Diff returns what the target run changed.
func (c *Client) Diff(ctx context.Context, t protocol.Target) (protocol.Diff, error) {
	return call[protocol.Diff](ctx, c, protocol.MethodSessionDiff, t)
}

// Undo takes back what [Client.Diff] shows. A second Undo restores it.
func (c *Client) Undo(ctx context.Context, t protocol.Target) (protocol.Undone, error) {
	return call[protocol.Undone](ctx, c, protocol.MethodSessionUndo, t)
}

// Redo makes again what the last [Client.Undo] took back.
func (c *Client) Redo(ctx context.Context, t protocol.Target) (protocol.Undone, error) {
	return call[protocol.Undone](ctx, c, protocol.MethodSessionRedo, t)
}

// Close cancels the session's run, if any, and releases the session. It stays
// stored unless it is ephemeral.
func (c *Client) Close(ctx context.Context, session string) error {
	return command(ctx, c, protocol.MethodSessionClose, protocol.SessionRef{Session: session})
}

// Delete removes a stored session that is not open.
func (c *Client) Delete(ctx context.Context, session string) error {
	return command(ctx, c, protocol.MethodSessionDelete, protocol.SessionRef{Session: session})
}

// Start starts a run and returns at once. [Client.Run] also follows it.
func (c *Client) Start(ctx context.Context, session, prompt string) (protocol.RunRef, error) {
	return c.StartWith(ctx, protocol.RunStart{Session: session, Prompt: prompt})
}

// StartWith is [Client.Start] for a run that has more than a prompt.
func (c *Client) StartWith(ctx context.Context, start protocol.RunStart) (protocol.RunRef, error) {
	return call[protocol.RunRef](ctx, c, protocol.MethodRunStart, start)
}

// Test starts a run that only runs the tests, or some of them.
func (c *Client) Test(ctx context.Context, session string, tests []string) (protocol.RunRef, error) {
	return call[protocol.RunRef](ctx, c, protocol.MethodRunTest, protocol.RunTest{Session: session, Tests: tests})
}

// Steer gives text to the running model, with its next tool results.
func (c *Client) Steer(ctx context.Context, session, text string) error {
	return command(ctx, c, protocol.MethodRunSteer, protocol.Steer{Session: session, Text: text})
}

// History lists the prompts of an open or stored session.
func (c *Client) History(ctx context.Context, session string) (protocol.History, error) {
	return call[protocol.History](ctx, c, protocol.MethodSessionHistory, protocol.SessionRef{Session: session})
}

// Rewind starts a run that takes the files and the conversation back to just before another.
func (c *Client) Rewind(ctx context.Context, session, run string) (protocol.RunRef, error) {
	return call[protocol.RunRef](ctx, c, protocol.MethodSessionRewind, protocol.Rewind{Session: session, Run: run})
}

// Verify starts a run that judges the change since the session's base, with no
// model, and returns at once. [Client.Follow] follows it.
func (c *Client) Verify(ctx context.Context, session string) (protocol.RunRef, error) {
	return call[protocol.RunRef](ctx, c, protocol.MethodRunVerify, protocol.SessionRef{Session: session})
}

// Cancel asks the session's run to stop. It still ends with run.completed.
func (c *Client) Cancel(ctx context.Context, session string) error {
	return command(ctx, c, protocol.MethodRunCancel, protocol.SessionRef{Session: session})
}

// Answer answers an open gate.
func (c *Client) Answer(ctx context.Context, answer protocol.GateAnswer) error {
	return command(ctx, c, protocol.MethodGateAnswer, answer)
}

func command[P any](ctx context.Context, c *Client, method string, params P) error {
	_, err := call[struct{}](ctx, c, method, params)
	return err
}

func call[R, P any](ctx context.Context, c *Client, method string, params P) (result R, err error) {
	request := protocol.Request{JSONRPC: "2.0", ID: json.RawMessage("1"), Method: method}
	request.Params, err = json.Marshal(params)
	if err != nil {
		return result, err
	}
	body, err := json.Marshal(request)
	if err != nil {
		return result, err
	}
	reply, err := c.send(ctx, http.MethodPost, protocol.RPCPath, body, http.Header{"Content-Type": {"application/json"}})
	if err != nil {
		return result, err
	}
	defer reply.Body.Close()
	var response protocol.Response
	if err := json.NewDecoder(reply.Body).Decode(&response); err != nil {
		return result, fmt.Errorf("%s did not answer %s as a Helix engine does: %w", c.url, method, err)
	}
	if response.Error != nil {
		return result, response.Error
	}
	err = json.Unmarshal(response.Result, &result)
	return result, err
}

// send makes one request, and turns a refusal at the HTTP level into an error.
func (c *Client) send(ctx context.Context, method, path string, body []byte, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header
	if c.token != "" {
		header.Set("Authorization", "Bearer "+c.token)
	}
	reply, err := c.http.Do(request)
	if dial, ok := errors.AsType[*net.OpError](err); ok && dial.Op == "dial" {
		return nil, fmt.Errorf("no engine answers at %s: check that `helix serve` is running there (%w)", c.url, dial.Err)
	}
	if err != nil || reply.StatusCode < http.StatusMultipleChoices {
		return reply, err
	}
	defer reply.Body.Close()
	detail, _ := io.ReadAll(io.LimitReader(reply.Body, 512))
	message := fmt.Sprintf("the engine answered %d: %s", reply.StatusCode, bytes.TrimSpace(detail))
	switch reply.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, &protocol.Error{Code: protocol.CodeForbidden, Message: message}
	case http.StatusNotFound:
		return nil, &protocol.Error{Code: protocol.CodeNotFound, Message: message}
	}
	if reply.StatusCode < http.StatusInternalServerError {
		return nil, &protocol.Error{Code: protocol.CodeInvalidRequest, Message: message}
	}
	return nil, fmt.Errorf("%s%s: %s", c.url, path, message)
}
