package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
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
	if n := len(d.Blocks); n == 0 || d.Blocks[n-1].Call || d.Blocks[n-1].Opaque != nil {
		d.Add(&Block{})
	}
	d.Write(d.Blocks[len(d.Blocks)-1], text)
}

// Stop notes that the model has finished. Without it the stream counts as cut.
func (d *Draft) Stop() { d.stopped = true }

// Fail notes that the model has stopped short. Usage may still follow.
func (d *Draft) Fail(kind model.Kind, reason string) {
	d.Stop()
	d.fault = &model.Error{Kind: kind}
	switch kind {
	case model.Truncated:
		d.fault.Message, d.fault.Fix = "the reply reached the model's output limit", "ask for the work in smaller pieces"
	case model.Overflow:
		d.fault.Message, d.fault.Fix = "the reply filled the model's context window", fixOverflow
	case model.Refused:
		d.fault.Message, d.fault.Fix = "the provider refused to answer: "+reason, "reword the task, or use another model"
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
	cut := model.Message{Role: model.Assistant, Text: text.String()}
	if d.fault != nil {
		return cut, d.fault
	}
	whole, slots, signed := cut, make([]slot, len(d.Blocks)), false
	for i, b := range d.Blocks {
		slots[i] = slot{Text: b.text.Len(), Call: b.Call}
		if b.Opaque != nil {
			opaque, err := marshal(b.Opaque)
			if err != nil {
				return cut, err
			}
			slots[i].Opaque, signed = opaque, true
		}
		if b.Call {
			call, err := b.call()
			if err != nil {
				return cut, err
			}
			whole.Calls = append(whole.Calls, call)
		}
	}
	if signed {
		data, err := json.Marshal(slots)
		if err != nil {
			return cut, err
		}
		whole.Signed = &model.Signed{By: signer, Data: data}
	}
	return whole, nil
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
