package verify

import (
	"io"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/sandbox"
)

const (
	maxEnds      = 8 << 10 // of the start and the end together
	maxAlarms    = 4 << 10
	maxShownLine = 1 << 10
	alarmContext = 4 // lines after an alarm
)

// excerpt keeps the useful part of a command's output in fixed memory: its start,
// its end, and the first lines between them that speak of a failure. It is
// written whole lines, and redacts them before it cuts them.
type excerpt struct {
	secrets *redact.Stream
	ends    *sandbox.Capture
	seen    int
	alarms  []string
	size    int // of alarms
	context int
	last    string
}

func newExcerpt(r *redact.Redactor) *excerpt {
	return &excerpt{secrets: r.Stream(), ends: sandbox.NewCapture(maxEnds)}
}

func (x *excerpt) Write(p []byte) (int, error) {
	x.add(x.secrets.Write(string(p)))
	return len(p), nil
}

func (x *excerpt) add(lines string) {
	for line := range strings.Lines(lines) {
		if len(line) > maxShownLine {
			line = text.Clip(line, maxShownLine)
		}
		_, _ = io.WriteString(x.ends, line)
		x.seen += len(line)
		if x.seen < maxEnds/2 || x.size > maxAlarms || line == x.last {
			continue
		}
		x.last = line
		if alarming(line) {
			x.context = alarmContext + 1
		}
		if x.context > 0 {
			x.alarms = append(x.alarms, line)
			x.size += len(line)
			x.context--
		}
	}
}

func alarming(line string) bool {
	line = strings.ToLower(line)
	words := []string{"fail", "error", "panic", "assert", "exception", "not ok", "expected", "●", "✖"}
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(line, word) })
}

func (x *excerpt) String() string {
	x.add(x.secrets.Flush())
	ends := x.ends.String()
	lost := slices.DeleteFunc(x.alarms, func(line string) bool { return strings.Contains(ends, line) })
	if len(lost) == 0 {
		return ends
	}
	return ends + "[From the part left out:]\n" + strings.Join(lost, "")
}
