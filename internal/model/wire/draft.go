package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/model"
)

// Draft is a reply that is still arriving.
type Draft struct {
	Usage  model.Usage
	Blocks []*Block

	onText  func(string)
	stopped bool
	fault   *model.Error
}

// Block is a part of a [Draft]: text, a call, or else only Opaque.
type Block struct {
	Call     bool
	ID, Name string
	Args     []byte
	// Opaque comes back as [Part.Opaque]. It is encoded when the reply is whole.
	Opaque any

	text strings.Builder
}

// Add appends a block, and returns it.
func (d *Draft) Add(b *Block) *Block {
	d.Blocks = append(d.Blocks, b)
	return b
}

// Write adds text to a block, and shows it.
func (d *Draft) Write(b *Block, text string) {
	if text != "" {
		b.text.WriteString(text)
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
		d.fault.Fix = "reword the task, or use another model"
	default:
		d.fault.Message = "the provider broke off the reply: " + reason
	}
}

// message returns the whole message or, with an error, only its text.
func (d *Draft) message(signer string) (model.Message, error) {
	var text strings.Builder
	for _, b := range d.Blocks {
		text.WriteString(b.text.String())
	}
	textOnly := model.Message{Role: model.Assistant, Text: text.String()}
	if d.fault != nil {
		return textOnly, d.fault
	}
	whole := textOnly
	for _, b := range d.Blocks {
		if !b.Call {
			continue
		}
		call, err := b.call()
		if err != nil {
			return textOnly, err
		}
		whole.Calls = append(whole.Calls, call)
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
	if !slices.ContainsFunc(d.Blocks, func(b *Block) bool { return b.Opaque != nil }) {
		return nil, nil
	}
	slots := make([]slot, len(d.Blocks))
	for i, b := range d.Blocks {
		slots[i] = slot{Text: b.text.Len(), Call: b.Call}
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
func (b *Block) call() (model.Call, error) {
	args := bytes.TrimSpace(b.Args)
	if len(args) == 0 || string(args) == "null" {
		args = []byte("{}")
	}
	switch {
	case b.Name == "":
		return model.Call{}, &model.Error{Kind: model.Broken, Message: "the model made a call that names no tool"}
	case args[0] != '{' || !json.Valid(args):
		message := fmt.Sprintf("the arguments of the model's call to %s are not a whole JSON object", b.Name)
		return model.Call{}, &model.Error{Kind: model.Broken, Message: message}
	}
	return model.Call{ID: b.ID, Name: b.Name, Args: args}, nil
}
