package wire

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/model"
)

// MaxName is the longest name of a tool that every provider takes.
const MaxName = 64

// Turn is what one side said before the other spoke. It is never empty, and its
// results come first.
type Turn struct {
	Role  model.Role
	Parts []Part
	Cache bool // chosen by [Format.Breakpoint]
}

// Part is a text, an image, a call, a result, or else only Opaque.
type Part struct {
	Text   string // not blank, unless Opaque belongs to it
	Call   *model.Call
	Result *model.Result
	Image  *model.Image
	// Shows are the images of Result.
	Shows []model.Image
	// Opaque is what this same model attached here and wants back untouched.
	Opaque json.RawMessage
}

// slot is a part of a reply as [model.Signed] stores it. Text and calls stay in
// the message, where they can be redacted; a slot only keeps their place.
type slot struct {
	Text   int             `json:"text,omitempty"` // in bytes
	Call   bool            `json:"call,omitempty"`
	Opaque json.RawMessage `json:"opaque,omitempty"`
	// Thought stood between tags in the text. Some models do worse without it.
	Thought string `json:"thought,omitempty"`
}

// isEmpty reports whether m says nothing. Providers refuse such a message.
func isEmpty(m model.Message) bool {
	return len(m.Results)+len(m.Images)+len(m.Calls) == 0 && blank(m.Text)
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }

// newTurn merges adjacent messages of one role.
func newTurn(messages []model.Message, signer string) Turn {
	turn := Turn{Role: messages[0].Role}
	for _, m := range messages {
		for _, r := range m.Results {
			r.Name = model.Identifier(r.Name, MaxName)
			turn.Parts = append(turn.Parts, Part{Result: &r, Shows: imagesOf(m, r.ID)})
		}
	}
	for _, m := range messages {
		for _, image := range imagesOf(m, "") {
			turn.Parts = append(turn.Parts, Part{Image: &image})
		}
		if !isEmpty(m) {
			turn.Parts = append(turn.Parts, textAndCalls(m, signer)...)
		}
	}
	return turn
}

func imagesOf(m model.Message, call string) []model.Image {
	return slices.DeleteFunc(slices.Clone(m.Images), func(image model.Image) bool { return image.Call != call })
}

// textAndCalls returns a message's text and calls, in the order in which the signer
// gave them and with what it attached.
func textAndCalls(m model.Message, signer string) []Part {
	var parts []Part
	text, calls := m.Text, m.Calls
	for _, s := range slots(m, signer) {
		part := Part{Text: s.Thought + text[:s.Text], Opaque: s.Opaque}
		text = text[s.Text:]
		if s.Call {
			call := calls[0]
			call.Name = model.Identifier(call.Name, MaxName) // a model can invent any name
			part.Call = &call
			calls = calls[1:]
		}
		if part.Call != nil || part.Opaque != nil || !blank(part.Text) {
			parts = append(parts, part)
		}
	}
	return parts
}

// slots returns places for exactly the text and calls of m.
func slots(m model.Message, signer string) []slot {
	var stored []slot
	if m.Signed == nil || m.Signed.By != signer || json.Unmarshal(m.Signed.Data, &stored) != nil {
		return plainSlots(m)
	}
	text, calls := 0, 0
	for _, s := range stored {
		if s.Text < 0 || s.Text > maxStream {
			return plainSlots(m)
		}
		text += s.Text
		if s.Call {
			calls++
		}
	}
	first := slices.IndexFunc(stored, func(s slot) bool { return s.Text > 0 })
	textHasNoSlot := first < 0 && m.Text != ""
	if calls != len(m.Calls) || textHasNoSlot {
		return plainSlots(m)
	}
	if text != len(m.Text) { // it was redacted since, so where one slot's text ends is lost
		for i := range stored {
			stored[i].Text = 0
		}
		stored[first].Text = len(m.Text)
	}
	return stored
}

func plainSlots(m model.Message) []slot {
	return append([]slot{{Text: len(m.Text)}}, slices.Repeat([]slot{{Call: true}}, len(m.Calls))...)
}
