package journal

import (
	"bytes"
	"encoding/json"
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
