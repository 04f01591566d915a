package engine

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/protocol"
)

const (
	liveLines     = 5
	liveLineBytes = 200
)

// liveOutput returns what turns a running command's output into events.
func (l *eventLog) liveOutput() func(output string) {
	var mu sync.Mutex
	var shown []string
	return func(output string) {
		// A stream holds back what may be the start of a secret.
		lines := lastLines(l.redactor.Stream().Write(text.Clean(output)))
		mu.Lock()
		defer mu.Unlock()
		if !slices.Equal(lines, shown) {
			shown = lines
			l.emit(protocol.CommandOutput{Lines: lines})
		}
	}
}

func lastLines(output string) []string {
	lines := []string{}
	for _, line := range slices.Backward(strings.Split(output, "\n")) {
		if strings.HasPrefix(line, `{"Time":`) { // an event of go test -json
			var event struct{ Output string }
			_ = json.Unmarshal([]byte(line), &event)
			line = text.Clean(event.Output)
		}
		line = strings.TrimRight(line, " \t\n")
		if line != "" && len(lines) < liveLines {
			lines = slices.Insert(lines, 0, text.Head(line, liveLineBytes))
		}
	}
	return lines
}
