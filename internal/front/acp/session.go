package acp

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/internal/front/render"
	"github.com/helixcoder/helix/protocol"
)

// session is a session that the editor has open.
type session struct {
	id     sdk.SessionId
	cwd    string // as the editor spells it, links and all
	stored int64  // the seq of the last event from before it was opened
	engine *client.Client
	editor *sdk.AgentSideConnection

	// busy makes a prompt wait for the end of the one that it has cancelled.
	busy     sync.Mutex
	view     *view
	warnings []string // shown with the first reply, there being no place for them before
}

// replay brings the view up to date with the stored conversation, and may show it.
func (s *session) replay(ctx context.Context, show bool) error {
	s.busy.Lock()
	defer s.busy.Unlock()
	if s.stored == 0 {
		return nil
	}
	for event, err := range s.engine.Events(ctx, string(s.id), 0) {
		if err != nil {
			return err
		}
		payload := event.Payload()
		updates := s.view.show(event)
		if started, ok := payload.(protocol.RunStarted); ok && started.Prompt != "" {
			updates = append(updates, sdk.UpdateUserMessageText(started.Prompt))
		}
		if steered, ok := payload.(protocol.RunSteered); ok {
			updates = append(updates, sdk.UpdateUserMessageText(steered.Text))
		}
		if !show {
			updates = nil
		}
		if err := s.send(ctx, updates); err != nil || event.Seq >= s.stored {
			return err
		}
	}
	return nil
}

// offerCommands lists the user's command files, since an editor may refuse any other.
func (s *session) offerCommands(ctx context.Context) {
	list, _ := s.engine.Commands(ctx, string(s.id)) // the session may be closed by now
	var commands []sdk.AvailableCommand
	for _, c := range list.Commands {
		input := &sdk.AvailableCommandInput{Unstructured: &sdk.UnstructuredCommandInput{Hint: c.Hint}}
		commands = append(commands, sdk.AvailableCommand{Name: c.Name, Description: c.Description, Input: input})
	}
	if commands != nil {
		_ = s.send(ctx, one(sdk.SessionUpdate{AvailableCommandsUpdate: &sdk.SessionAvailableCommandsUpdate{AvailableCommands: commands}}))
	}
}

// run follows one prompt to its end. If ctx ends, the run is cancelled.
func (s *session) run(ctx context.Context, prompt protocol.RunStart) (sdk.StopReason, error) {
	s.busy.Lock()
	defer s.busy.Unlock()
	return s.follow(ctx, prompt)
}

func (s *session) follow(ctx context.Context, prompt protocol.RunStart) (sdk.StopReason, error) {
	questions := newQuestions(s)
	defer questions.close()
	detached := context.WithoutCancel(ctx) // a cancelled run's last updates still count
	if ctx.Err() != nil {
		return sdk.StopReasonCancelled, nil
	}
	ref, err := s.engine.StartWith(detached, prompt)
	if err != nil {
		return "", err
	}
	result, err := s.engine.Follow(ctx, string(s.id), ref, func(event protocol.Event) error {
		var updates []sdk.SessionUpdate
		for _, warning := range s.warnings {
			updates = append(updates, s.view.aside(warning)...)
		}
		s.warnings = nil
		payload := event.Payload()
		if err := s.send(detached, append(updates, s.view.show(event)...)); err != nil {
			return err
		}
		switch p := payload.(type) {
		case protocol.PermissionRequested:
			questions.ask(ctx, p, s.view.proposal(event.Run, p))
		case protocol.PermissionResolved:
			questions.withdraw(p.Gate)
		}
		return nil
	})
	cancelled := err == nil && result.Status == protocol.StatusCancelled
	switch {
	case ctx.Err() != nil || cancelled:
		return sdk.StopReasonCancelled, nil
	case err != nil:
		return "", err
	case len(result.Unread) > 0: // the editor was told that the model would get it
		return s.follow(ctx, protocol.RunStart{Session: prompt.Session, Prompt: strings.Join(result.Unread, "\n\n")})
	case result.Refused:
		return sdk.StopReasonRefusal, nil
	case result.Status == protocol.StatusError:
		return "", errors.New(result.Reason)
	case result.Status == protocol.StatusOverBudget:
		return sdk.StopReasonMaxTurnRequests, nil
	}
	return sdk.StopReasonEndTurn, nil
}

func (s *session) send(ctx context.Context, updates []sdk.SessionUpdate) error {
	for _, update := range updates {
		if err := s.editor.SessionUpdate(ctx, sdk.SessionNotification{SessionId: s.id, Update: update}); err != nil {
			return err
		}
	}
	return nil
}

// readPrompt names each mentioned file and image where it was mentioned, and puts the
// text that the editor attached after the user's own words.
func (s *session) readPrompt(blocks []sdk.ContentBlock) (protocol.RunStart, error) {
	var words, attached strings.Builder
	var images []string
	attach := func(base64 string) {
		name := fmt.Sprintf("attachment-%d", len(images)+1)
		fmt.Fprintf(&words, "[%s]", name)
		images = append(images, "data:;name="+name+";base64,"+base64)
	}
	for _, b := range blocks {
		switch {
		case b.Text != nil:
			words.WriteString(b.Text.Text)
		case b.ResourceLink != nil:
			fmt.Fprintf(&words, "`%s`", s.mention(b.ResourceLink.Uri))
		case b.Resource != nil && b.Resource.Resource.TextResourceContents != nil:
			resource := b.Resource.Resource.TextResourceContents
			name := s.mention(resource.Uri)
			fmt.Fprintf(&words, "`%s`", name)
			fmt.Fprintf(&attached, "\n\n`%s`, from the editor:\n%s", name, render.Fenced("", resource.Text))
		case b.Resource != nil && b.Resource.Resource.BlobResourceContents != nil:
			attach(b.Resource.Resource.BlobResourceContents.Blob)
		case b.Image != nil:
			attach(b.Image.Data)
		default:
			return protocol.RunStart{}, invalid("Helix reads only text and images: send the prompt without audio")
		}
	}
	return protocol.RunStart{Session: string(s.id), Prompt: words.String() + attached.String(), Image: &images}, nil
}

// mention turns the URI of a file in the workspace into the path that tools take.
func (s *session) mention(uri string) string {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" {
		return uri
	}
	path, err := filepath.Rel(s.cwd, filepath.FromSlash(u.Path))
	if err != nil || !filepath.IsLocal(path) {
		return uri
	}
	return strings.TrimSuffix(filepath.ToSlash(path)+"#"+u.Fragment, "#")
}
