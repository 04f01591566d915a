package agent

import (
	"context"
	"errors"
	"sync"

	"github.com/helixcoder/helix/protocol"
)

// errSteered ends work that would keep the model from the user's words.
var errSteered = errors.New("the user has more to say")

// An Inbox holds what the user says during a run. It is safe for concurrent use,
// and a nil Inbox stays empty.
type Inbox struct {
	mu    sync.Mutex
	texts []string
	wake  context.CancelCauseFunc
}

// Put adds text for the model.
func (in *Inbox) Put(text string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.texts = append(in.texts, text)
	if in.wake != nil {
		in.wake(errSteered)
	}
}

// Take empties the inbox.
func (in *Inbox) Take() []string {
	if in == nil {
		return nil
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	texts := in.texts
	in.texts = nil
	return texts
}

// untilText returns a context that ends with errSteered once the inbox holds anything.
func (in *Inbox) untilText(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	if in == nil {
		return ctx, cancel
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.wake = cancel
	if len(in.texts) > 0 {
		cancel(errSteered)
	}
	return ctx, cancel
}

// readInbox gives the model what the user has said meanwhile, and reports whether
// the hooks let any of it through. A run that has been stopped leaves it, to be handed back.
func (r *run) readInbox(ctx context.Context) (told bool) {
	if ctx.Err() != nil {
		return false
	}
	for _, text := range r.Inbox.Take() {
		r.Emit(protocol.RunSteered{Text: text})
		said, refusal := r.Hooks.Prompted(ctx, text)
		if refusal != "" {
			r.notice(protocol.Warn, "%s", refusal)
			continue
		}
		r.Conversation.Pin(text)
		r.tell(said + steerPrefix + text)
		r.opening += "\n\n" + steerPrefix + text
		told = true
	}
	return told
}
