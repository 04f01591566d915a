package agent

import (
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/journal"
	"github.com/helixcoder/helix/internal/model"
)

// bytesPerToken is a rough guess, used only where the provider has not counted.
const bytesPerToken = 4

const interruptedResult = "Interrupted: this call may or may not have taken effect. Check before you repeat it."

// Conversation is what the model has been told and has said. It only grows,
// except in a compaction, and it is always one that every provider accepts.
type Conversation struct {
	store    func(journal.Record)
	messages []model.Message
	pins     []string

	// The provider counted tokens when the messages had countedBytes.
	tokens       int64
	countedBytes int
	// window is what an overflow showed the model's window to be.
	window int64
	// imageLimit, if known, is how many images the model takes in a request.
	imageLimit *int
}

// NewConversation goes on from stored content, which may be empty or damaged,
// and passes each further change to store.
func NewConversation(stored journal.Content, store func(journal.Record)) *Conversation {
	c := &Conversation{store: store, pins: stored.Pins}
	for _, m := range stored.Messages {
		c.add(m)
	}
	return c
}

// Add appends a message.
func (c *Conversation) Add(m model.Message) {
	c.store(journal.Record{Message: &m})
	c.add(m)
}

// add keeps the two rules of every provider: roles take turns, starting with
// the user, and each call is answered in the very next message. A kill or a
// damaged file can break either.
func (c *Conversation) add(m model.Message) {
	last := &model.Message{Role: model.Assistant}
	if len(c.messages) > 0 {
		last = &c.messages[len(c.messages)-1]
	}
	switch {
	case m.Role == model.Assistant:
		if last.Role == model.Assistant {
			c.add(model.Message{Role: model.User, Text: "Go on."})
		}
		c.messages = append(c.messages, m)
	case last.Role == model.User:
		last.Text = strings.TrimSpace(last.Text + "\n\n" + m.Text)
		last.Images = slices.Concat(last.Images, m.Images)
	default:
		answer := model.Message{Role: model.User, Text: m.Text, Images: m.Images}
		for _, call := range last.Calls {
			result := model.Result{ID: call.ID, Name: call.Name, Output: interruptedResult, Failed: true}
			if i := slices.IndexFunc(m.Results, func(r model.Result) bool { return r.ID == call.ID }); i >= 0 {
				result = m.Results[i]
			}
			answer.Results = append(answer.Results, result)
		}
		if answer.Text != "" || len(answer.Results) > 0 {
			c.messages = append(c.messages, answer)
		}
	}
}

// followedBy returns a copy of messages that ends with the user's text and images.
func followedBy(messages []model.Message, text string, images ...model.Image) []model.Message {
	c := Conversation{messages: slices.Clone(messages)}
	c.add(model.Message{Role: model.User, Text: text, Images: images})
	return c.messages
}

// Pin marks words of the user's that no compaction may lose.
func (c *Conversation) Pin(words string) {
	c.pins = append(c.pins, words)
	c.store(journal.Record{Pin: words})
}

// Withdraw tells the model, once, that the latest request was cut short. Unmarked, it
// would be read together with the next as one order.
func (c *Conversation) Withdraw() {
	if len(c.pins) > 0 && c.pins[len(c.pins)-1] != withdrawnNote {
		c.Add(model.Message{Role: model.User, Text: withdrawnNote})
		c.Pin(withdrawnNote)
	}
}

// Rewind goes back to an earlier state of the conversation.
func (c *Conversation) Rewind(to journal.Earlier) {
	c.store(journal.Record{Rewound: &to})
	*c = *NewConversation(journal.Content{Messages: to.Messages, Pins: to.Pins}, c.store)
}

func (c *Conversation) replace(messages []model.Message) {
	c.messages = messages
	c.tokens, c.countedBytes = 0, 0
	c.store(journal.Record{History: messages})
}

// ModelChanged forgets what was learnt of the model's limits and token counts.
func (c *Conversation) ModelChanged() {
	c.window = 0
	c.imageLimit = nil
	c.tokens, c.countedBytes = 0, 0
}

// Empty reports whether nothing has been said yet.
func (c *Conversation) Empty() bool { return len(c.messages) == 0 }

// measured takes the provider's count of the conversation as it is now.
func (c *Conversation) measured(tokens int64) {
	if tokens > 0 {
		c.tokens = tokens
		c.countedBytes = size(c.messages)
	}
}

// estimate is the size in tokens of the next request. Some hosts count only what
// they have not cached or dropped, so it is never taken to be far below the guess.
func (c *Conversation) estimate() int64 {
	bytes := size(c.messages)
	return max(c.tokens+int64((bytes-c.countedBytes)/bytesPerToken), int64(bytes/(bytesPerToken+1)))
}

func size(messages []model.Message) (bytes int) {
	for _, m := range messages {
		bytes += len(m.Text)
		for _, image := range m.Images {
			bytes += imageSize(image)
		}
		for _, call := range m.Calls {
			bytes += len(call.Name) + len(call.Args)
		}
		for _, result := range m.Results {
			bytes += len(result.Output)
		}
	}
	return bytes
}
