// Package journal stores a session as one append-only file of JSON lines: its
// events and, beside them, the private messages that a resume needs.
//
// The first line is a record with a [Meta]. Each other line is a record or,
// if it starts with {"seq":, an event just as clients get it.
package journal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/helixcoder/helix/internal/model"
)

// Version is that of the format. A later Helix reads every earlier one.
const Version = 1

// Meta describes a session. It is repeated after each run, so that a list need
// only read both ends of the file.
type Meta struct {
	Workspace string `json:"workspace"`
	Title     string `json:"title"`
	Provider  string `json:"provider"`
	Model     string `json:"model"`
	BaseURL   string `json:"base_url,omitempty"`
}

// Record is a line that is not an event. It has one field besides Version.
type Record struct {
	Version int   `json:"version,omitempty"`
	Meta    *Meta `json:"meta,omitempty"`
	// Message is added to the conversation.
	Message *model.Message `json:"message,omitempty"`
	// History replaces the conversation, after a compaction.
	History []model.Message `json:"history,omitempty"`
	// Pin holds words of the user's, which every compaction keeps.
	Pin string `json:"pin,omitempty"`
	// Rewound replaces the conversation and its pins with earlier ones, which may be none.
	Rewound *Earlier `json:"rewound,omitempty"`
}

// Earlier is a conversation as it once was.
type Earlier struct {
	Messages []model.Message `json:"messages"`
	Pins     []string        `json:"pins"`
}

// Event is an encoded event. Most are only ever passed on, so none is decoded
// until someone needs it.
type Event struct {
	Seq  int64
	JSON []byte
}

// Content is what a session's file holds.
type Content struct {
	Meta     Meta
	Events   []Event
	Messages []model.Message
	Pins     []string
	// Damaged counts the lines that could not be read.
	Damaged int
}

// padding may surround a line. After a power cut, a file can hold NULs where
// data never reached the disk.
const padding = "\x00\uFEFF \r\n"

// parse reads every line that is valid. The events refer to data.
func parse(data []byte) (Content, error) {
	var c Content
	for line := range bytes.Lines(data) {
		line = bytes.Trim(line, padding)
		if len(line) == 0 {
			continue
		}
		if seq, ok := eventSeq(line); ok {
			inOrder := len(c.Events) == 0 || seq > c.Events[len(c.Events)-1].Seq
			if inOrder && json.Valid(line) {
				c.Events = append(c.Events, Event{seq, line})
			} else {
				c.Damaged++
			}
			continue
		}
		var r Record
		err := json.Unmarshal(line, &r)
		switch {
		case r.Version > Version:
			return c, fmt.Errorf("it was stored by a newer Helix (format %d; this one reads %d): upgrade Helix", r.Version, Version)
		case err != nil:
			c.Damaged++
		case r.Meta != nil:
			c.Meta = *r.Meta
		case r.Message != nil:
			c.Messages = append(c.Messages, *r.Message)
		case r.History != nil:
			c.Messages = r.History
		case r.Rewound != nil:
			c.Messages = r.Rewound.Messages
			c.Pins = r.Rewound.Pins
		case r.Pin != "":
			c.Pins = append(c.Pins, r.Pin)
		}
	}
	return c, nil
}

func eventSeq(line []byte) (int64, bool) {
	rest, isEvent := bytes.CutPrefix(line, []byte(`{"seq":`))
	if !isEvent {
		return 0, false
	}
	digits, _, _ := bytes.Cut(rest, []byte(","))
	seq, err := strconv.ParseInt(string(digits), 10, 53)
	return seq, err == nil
}
