package journal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"

	"github.com/helixcoder/helix/protocol"
)

// Entry is one line of a session's file: an event or a record.
type Entry struct {
	protocol.Event
	Record
}

// Entries returns a session's lines in the order in which they were written.
// Unlike [Content], they include the messages that a compaction has replaced.
func (s Store) Entries(id string) (iter.Seq[Entry], error) {
	_, data, err := s.read(id)
	if err != nil {
		return nil, err
	}
	return func(yield func(Entry) bool) {
		for line := range bytes.Lines(data) {
			var entry Entry
			if json.Unmarshal(bytes.Trim(line, padding), &entry) == nil && !yield(entry) {
				return
			}
		}
	}, nil
}

// Before returns a session's conversation as it was just before an event.
func (s Store) Before(id string, seq int64) (Earlier, error) {
	_, data, err := s.read(id)
	if err != nil {
		return Earlier{}, err
	}
	data, _, found := bytes.Cut(data, fmt.Appendf(nil, "\n{\"seq\":%d,", seq))
	if !found {
		return Earlier{}, fmt.Errorf("event %d is missing from the stored session", seq)
	}
	content, err := parse(data)
	return Earlier{Messages: content.Messages, Pins: content.Pins}, err
}
