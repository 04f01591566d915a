package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/protocol"
)

const (
	// maxBody holds the longest prompt even if each byte is escaped, as < is by \u003c.
	maxBody  = 6*protocol.MaxPromptBytes + 1<<20
	maxBatch = 100
)

// ServeHTTP answers protocol v1.
func (e *Engine) ServeHTTP(w http.ResponseWriter, r *http.Request) { e.routes.ServeHTTP(w, r) }

func (e *Engine) newRoutes() *http.ServeMux {
	routes := http.NewServeMux()
	routes.HandleFunc("POST "+protocol.RPCPath, e.serveRPC)
	routes.HandleFunc("GET "+protocol.EventsPath("{id}"), e.serveEvents)
	return routes
}

func (e *Engine) serveRPC(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, "the request is larger than the limit of "+text.Size(maxBody), http.StatusRequestEntityTooLarge)
		return
	}
	var batch []json.RawMessage
	isBatch := json.Unmarshal(body, &batch) == nil && len(batch) > 0 && len(batch) <= maxBatch
	if !isBatch {
		batch = []json.RawMessage{body}
	}
	var responses []protocol.Response
	for _, request := range batch {
		if response := e.respond(r.Context(), request); response.ID != nil {
			responses = append(responses, response)
		}
	}
	w.Header().Set("Content-Type", "application/json")
	switch {
	case len(responses) == 0:
		w.WriteHeader(http.StatusNoContent)
	case isBatch:
		_ = json.NewEncoder(w).Encode(responses)
	default:
		_ = json.NewEncoder(w).Encode(responses[0])
	}
}

// respond carries out one request. The response to a notification has no ID.
func (e *Engine) respond(ctx context.Context, raw []byte) protocol.Response {
	response := protocol.Response{JSONRPC: "2.0", ID: json.RawMessage("null")}
	var request protocol.Request
	err := json.Unmarshal(raw, &request)
	switch {
	case !json.Valid(raw):
		response.Error = &protocol.Error{Code: protocol.CodeParse, Message: "the request is not JSON: " + err.Error()}
	case err != nil || request.JSONRPC != "2.0" || request.Method == "":
		if request.ID != nil {
			response.ID = request.ID
		}
		response.Error = &protocol.Error{Code: protocol.CodeInvalidRequest, Message: fmt.Sprintf(
			`send {"jsonrpc": "2.0", "id": …, "method": …, "params": {…}}, or an array of up to %d of them`, maxBatch)}
	default:
		response.ID = request.ID
		response.Result, err = e.method(request.Method)(ctx, request.Params)
		if err != nil {
			response.Error = coded(err, protocol.CodeInternal)
		}
	}
	return response
}

type method func(context.Context, json.RawMessage) (json.RawMessage, error)

func (e *Engine) method(name string) method {
	switch name {
	case protocol.MethodSessionCreate:
		return typed(e.create)
	case protocol.MethodSessionList:
		return typed(e.list)
	case protocol.MethodSessionGet:
		return typed(e.get)
	case protocol.MethodSessionConfigure:
		return typed(e.configure)
	case protocol.MethodSessionDiff:
		return typed(e.diff)
	case protocol.MethodSessionUndo:
		return typed(e.undo)
	case protocol.MethodSessionRedo:
		return typed(e.redo)
	case protocol.MethodSessionHistory:
		return typed(e.history)
	case protocol.MethodSessionRewind:
		return onSession(e, e.rewind)
	case protocol.MethodSessionDelete:
		return typed(e.remove)
	case protocol.MethodSessionClose:
		return onSession(e, func(s *session, _ protocol.SessionRef) (struct{}, error) { return struct{}{}, e.release(s) })
	case protocol.MethodSessionCompact:
		return onSession(e, func(s *session, _ protocol.SessionRef) (protocol.RunRef, error) { return s.compact() })
	case protocol.MethodSessionCommands:
		return onSession(e, func(s *session, _ protocol.SessionRef) (protocol.CommandList, error) { return s.commands(), nil })
	case protocol.MethodRunStart:
		return onSession(e, e.startRun)
	case protocol.MethodRunTest:
		return onSession(e, (*session).test)
	case protocol.MethodRunSteer:
		return onSession(e, (*session).steer)
	case protocol.MethodRunVerify:
		return onSession(e, func(s *session, _ protocol.SessionRef) (protocol.RunRef, error) { return s.verify() })
	case protocol.MethodRunCancel:
		return onSession(e, func(s *session, _ protocol.SessionRef) (struct{}, error) {
			s.stop()
			return struct{}{}, nil
		})
	case protocol.MethodGateAnswer:
		return onSession(e, func(s *session, p protocol.GateAnswer) (struct{}, error) { return struct{}{}, s.gates.answer(p) })
	}
	return func(context.Context, json.RawMessage) (json.RawMessage, error) {
		return nil, refuse(protocol.CodeNoMethod, "there is no method %q", text.Line(name, 100))
	}
}

// typed refuses unknown params: a misspelt "deny" must not pass for no rule.
func typed[P, R any](handle func(context.Context, P) (R, error)) method {
	return func(ctx context.Context, raw json.RawMessage) (json.RawMessage, error) {
		var params P
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&params); err != nil && len(raw) > 0 {
			return nil, refuse(protocol.CodeInvalidParams, "params: %s", strings.TrimPrefix(err.Error(), "json: "))
		}
		result, err := handle(ctx, params)
		if err != nil {
			return nil, err
		}
		return json.Marshal(result)
	}
}

// onSession is typed for a method whose params name an open session.
func onSession[P, R any](e *Engine, handle func(*session, P) (R, error)) method {
	return func(ctx context.Context, raw json.RawMessage) (json.RawMessage, error) {
		return typed(func(_ context.Context, params P) (result R, err error) {
			var ref protocol.SessionRef
			_ = json.Unmarshal(raw, &ref) // typed has decoded it once
			if ref.Session == "" {
				return result, refuse(protocol.CodeInvalidParams, `params: "session" is missing`)
			}
			s, err := e.session(ref.Session)
			if err != nil {
				return result, err
			}
			return handle(s, params)
		})(ctx, raw)
	}
}
