package attempt

import (
	"errors"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
)

const (
	maxErrorLines  = 4
	maxQuotedLines = 8
)

var errorLine = text.Pattern(`(?i)(error|exception|panic|fatal)(\[\w+\])?[:\]]|\berror\b|^\S+:\d+(:\d+)?: |^E {3}|not found|no such file`)

// errorLines picks the first lines of a failed command's output that read like
// errors, since the first error is most often the cause of the rest.
func errorLines(output string) string {
	var lines []string
	for line := range strings.Lines(output) {
		if len(lines) == maxErrorLines {
			break
		}
		short := text.Line(line, 300)
		if errorLine().MatchString(line) && !slices.Contains(lines, short) {
			lines = append(lines, short)
		}
	}
	return strings.Join(lines, "\n")
}

// Quote indents the last lines of a command's output, to stand below a line about it.
func Quote(output string) string {
	if strings.TrimSpace(output) == "" {
		return ""
	}
	const indent = "         | "
	lines := strings.Split(strings.TrimSpace(output), "\n")
	lines = lines[max(0, len(lines)-maxQuotedLines):]
	return indent + strings.Join(lines, "\n"+indent) + "\n"
}

// commandError is the failure of a setup command or of an outside agent.
type commandError struct{ reason, output string }

func (e commandError) Error() string { return e.reason }

// FailureOutput returns what a command printed, if err is its failure.
func FailureOutput(err error) string {
	failed, _ := errors.AsType[commandError](err)
	return failed.output
}
