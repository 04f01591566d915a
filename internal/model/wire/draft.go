package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/model"
)

const (
	// unnamedTool stands in the conversation for a call whose tool is not known.
	unnamedTool = "unreadable_call"
	callAgain   = `Call again with one whole JSON object. In its strings, write a newline as \n, a tab as \t, a quote as \" and a backslash as \\.`
	fixRefused  = "reword the task, or use another model"
	maxQuoted   = 500 // bytes of a host's words
)

// Draft is a reply that is still arriving.
type Draft struct {
	Usage  model.Usage
	Blocks []*Block

	onText func(string)
	// thinksFirst holds the first text back, since it may be a thought with no opening tag.
	thinksFirst bool
	stopped     bool
	fault       *model.Error
}

// Block is a part of a [Draft]: text, a call, or else only Opaque.
type Block struct {
	Call     bool
	ID, Name string
	Args     []byte
	// Opaque comes back as [Part.Opaque]. It is encoded when the reply is whole.
	Opaque any

	text thoughtFilter
}

// Add appends a block, and returns it.
func (d *Draft) Add(b *Block) *Block {
	d.Blocks = append(d.Blocks, b)
	return b
}

// Write adds text to a block, and shows what of it is no thought.
func (d *Draft) Write(b *Block, text string) {
	if d.thinksFirst && text != "" {
		d.thinksFirst = false
		b.text.closer = closeThink
	}
	d.show(b.text.write(text))
}

func (d *Draft) show(text string) {
	if text != "" {
		d.onText(text)
	}
}

// Say adds text to the last block if that is plain text, and else to a new one.
func (d *Draft) Say(text string) {
	if text == "" {
		return
	}
	if !d.endsInPlainText() {
		d.Add(&Block{})
	}
	d.Write(d.Blocks[len(d.Blocks)-1], text)
}

func (d *Draft) endsInPlainText() bool {
	if len(d.Blocks) == 0 {
		return false
	}
	last := d.Blocks[len(d.Blocks)-1]
	return !last.Call && last.Opaque == nil
}

// Stop notes that the model has finished. Without it the stream counts as cut.
func (d *Draft) Stop() { d.stopped = true }

// Fail notes that the model has stopped short. Usage may still follow.
func (d *Draft) Fail(kind model.Kind, reason string) {
	d.Stop()
	d.fault = &model.Error{Kind: kind}
	switch kind {
	case model.Truncated:
		d.fault.Message = "the reply reached the model's output limit"
		d.fault.Fix = "ask for the work in smaller pieces"
	case model.Overflow:
		d.fault.Message = "the reply filled the model's context window"
		d.fault.Fix = fixOverflow
	case model.Refused:
		d.fault.Message = "the provider refused to answer: " + reason
		d.fault.Fix = fixRefused
	case model.Malformed:
		d.fault.Message = reason
	default:
		d.fault.Message = "the provider broke off the reply: " + reason
	}
}

// message returns the whole message or, with an error, only its text.
func (d *Draft) message(signer string) (model.Message, error) {
	var said strings.Builder
	for _, b := range d.Blocks {
		d.show(b.text.end())
		said.Write(b.text.said)
	}
	textOnly := model.Message{Role: model.Assistant, Text: said.String()}
	if d.fault != nil && d.fault.Kind == model.Malformed {
		// The stream may have ended inside any of its calls, so none of them counts.
		advice := "the provider could not read your call, so nothing was run: " + text.Line(d.fault.Message, maxQuoted) + ". " + callAgain
		textOnly.Calls = []model.Call{{Name: unnamedTool, Args: []byte("{}"), Fault: advice}}
		return textOnly, nil
	}
	if d.fault != nil {
		return textOnly, d.fault
	}
	whole := textOnly
	for _, b := range d.Blocks {
		if b.Call {
			whole.Calls = append(whole.Calls, b.call())
		}
	}
	signed, err := d.signed(signer)
	if err != nil {
		return textOnly, err
	}
	whole.Signed = signed
	return whole, nil
}

// signed returns what the model wants back with this reply, or nil.
func (d *Draft) signed(signer string) (*model.Signed, error) {
	if !slices.ContainsFunc(d.Blocks, func(b *Block) bool { return b.Opaque != nil || len(b.text.thought) > 0 }) {
		return nil, nil
	}
	slots := make([]slot, len(d.Blocks))
	for i, b := range d.Blocks {
		slots[i] = slot{Text: len(b.text.said), Call: b.Call, Thought: string(b.text.thought)}
		if b.Opaque == nil {
			continue
		}
		opaque, err := marshal(b.Opaque)
		if err != nil {
			return nil, err
		}
		slots[i].Opaque = opaque
	}
	data, err := json.Marshal(slots)
	return &model.Signed{By: signer, Data: data}, err
}

// call never repairs arguments: half of a file's content would pass for all of it.
func (b *Block) call() model.Call {
	call := model.Call{ID: b.ID, Name: cmp.Or(b.Name, unnamedTool), Args: []byte("{}")}
	args := bytes.TrimSpace(b.Args)
	var inner string
	if bytes.HasPrefix(args, []byte(`"`)) && json.Unmarshal(args, &inner) == nil { // encoded twice
		args = []byte(strings.TrimSpace(inner))
	}
	switch {
	case b.Name == "":
		call.Fault = "the call names no tool, so nothing was run. " + callAgain
	case len(args) == 0 || string(args) == "null":
	case args[0] == '{' && json.Valid(args):
		call.Args = args
	default:
		call.Fault = "the arguments are not a JSON object, so nothing was run" + syntaxFault(args) + ". " + callAgain
	}
	return call
}

// syntaxFault says where args stop being JSON, if they do, as the rest of a sentence.
// It quotes none of them: half of a secret would pass the redactor.
func syntaxFault(args []byte) string {
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(args, new(json.RawMessage)))
	if !ok {
		return ""
	}
	return fmt.Sprintf(": %v, at byte %d of %d", syntax, syntax.Offset, len(args))
}
