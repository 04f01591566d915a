package wire

import (
	"bytes"
	"slices"
	"strings"
)

// closeThink can come with no opening tag, which a chat template has then put in the prompt.
const closeThink = "</think>"

var thoughtTags = []string{"<think>", "<thinking>", "<thought>", closeThink}

// thoughtFilter parts a streamed text into what is said, and what some models
// think aloud between tags. A tag between backticks is only text.
type thoughtFilter struct {
	said, thought []byte
	unopened      bool // the thought had no opening tag, so it has been shown

	held   []byte // may yet turn out to be a tag or a thought
	closer string // the tag that ends the thought in held, if one is open
	inCode bool
	fresh  []byte // what was said since the last call
}

// write takes the next piece of the text, and returns what can be shown.
func (f *thoughtFilter) write(piece string) string {
	f.fresh = f.fresh[:0]
	for i := range len(piece) {
		f.held = append(f.held, piece[i])
		f.examineHeld()
	}
	return string(f.fresh)
}

// end returns the rest of what can be shown. A tag that was never closed opens a
// thought if the text starts with it, and is only mentioned otherwise.
func (f *thoughtFilter) end() string {
	f.fresh = f.fresh[:0]
	opened := f.closer != "" && bytes.HasPrefix(f.held, []byte("<"+f.closer[len("</"):]))
	if opened && len(bytes.TrimSpace(f.said)) == 0 {
		f.hide()
	}
	f.say()
	return string(f.fresh)
}

// examineHeld decides, after each byte, whether to show, hide or go on holding.
func (f *thoughtFilter) examineHeld() {
	switch {
	case f.closer != "":
		if bytes.HasSuffix(f.held, []byte(f.closer)) {
			f.hide()
		}
	case f.justAfterThought():
		f.hide()
	case f.inCode || !f.mayBeTag():
		f.say()
	case string(f.held) == closeThink:
		f.closeUnopened()
	case slices.Contains(thoughtTags, string(f.held)):
		f.closer = "</" + string(f.held[len("<"):])
	}
}

// justAfterThought reports whether held is the space between a thought and the first word.
func (f *thoughtFilter) justAfterThought() bool {
	return len(f.said) == 0 && len(f.thought) > 0 && len(bytes.TrimSpace(f.held)) == 0
}

func (f *thoughtFilter) mayBeTag() bool {
	return f.held[0] == '<' && slices.ContainsFunc(thoughtTags, func(tag string) bool { return strings.HasPrefix(tag, string(f.held)) })
}

// closeUnopened makes a thought of all that was said, unless the tag is a word in a sentence.
func (f *thoughtFilter) closeUnopened() {
	if len(f.thought) > 0 || bytes.HasSuffix(f.said, []byte(" ")) {
		f.say()
		return
	}
	f.unopened = len(bytes.TrimSpace(f.said)) > 0
	f.thought = f.said
	f.said = nil
	f.fresh = nil
	f.hide()
}

func (f *thoughtFilter) say() {
	if bytes.Count(f.held, []byte("`"))%2 == 1 {
		f.inCode = !f.inCode
	}
	f.said = append(f.said, f.held...)
	f.fresh = append(f.fresh, f.held...)
	f.held = f.held[:0]
}

func (f *thoughtFilter) hide() {
	f.thought = append(f.thought, f.held...)
	f.held = f.held[:0]
	f.closer = ""
}
