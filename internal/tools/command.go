package tools

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/internal/base/text"
)

const (
	maxStream = 12 << 10 // bytes shown of each of a command's streams
	// maxCaptured is far more, so that a secret is redacted whole before the text is cut.
	maxCaptured = 256 << 10
)

func (b *Box) runCommand(ctx context.Context, c exec.Command) (exec.Result, error) {
	c.MaxOutput = maxCaptured
	r, err := b.config.Run(ctx, c)
	r.Stdout, r.Stderr = hideBinary(r.Stdout, r.Truncated), hideBinary(r.Stderr, r.Truncated)
	if err != nil {
		current(ctx).partial = r
	}
	return r, err
}

// hideBinary leaves only the type and size of binary output. It needs the very
// bytes, which JSON would change.
func hideBinary(stream string, cut bool) string {
	if !binary(stream) {
		return stream
	}
	size := text.Size(int64(len(stream)))
	if cut {
		size = "at least " + size
	}
	return fmt.Sprintf("[binary data, not shown: %s, %s]", http.DetectContentType([]byte(stream)), size)
}

// binary lets a few NULs pass, which may separate records as in git's -z.
func binary(s string) bool {
	return strings.ContainsRune(s, 0) && (strings.ContainsAny(s, "\x01\x02\x03\x04\x05\x06\uFFFD") || strings.Contains(s, "\x00\x00\x00"))
}

// showStreams returns what a command printed, as paragraphs.
func (b *Box) showStreams(r exec.Result) (parts []string) {
	cut := r.Truncated
	for _, stream := range []string{r.Stdout, r.Stderr} {
		if stream = strings.TrimRight(b.memory.mask(readable(stream)), "\n"); stream != "" {
			parts, cut = append(parts, text.Clip(stream, maxStream)), cut || len(stream) > maxStream
		}
	}
	if cut {
		parts = append(parts, "[the output was cut: ask for less, or send it to a file with sh -c and search that]")
	}
	return parts
}

func (b *Box) showRun(r exec.Result) (output string, failed bool) {
	parts := b.showStreams(r)
	switch {
	case r.TimedOut:
		parts = append(parts, "[timed out and stopped: raise timeout_s if it only needs longer; a server or watcher never ends]")
	case r.ExitCode != 0:
		parts = append(parts, fmt.Sprintf("[exit code %d]", r.ExitCode))
	}
	if failed = r.TimedOut || r.ExitCode != 0; failed && b.config.Explain != nil {
		parts = append(parts, b.config.Explain(r.Stdout+"\n"+r.Stderr))
	}
	return cmp.Or(strings.TrimRight(strings.Join(parts, "\n"), "\n"), "[exit code 0, no output]"), failed
}

// readable is output as a terminal would have left it: without colours, and with
// only the last state of a progress bar.
func readable(output string) string {
	if binary(output) {
		return "[binary data, not shown]"
	}
	lines := strings.Split(strings.ReplaceAll(output, "\x00", "\n"), "\n")
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		lines[i] = line[strings.LastIndexByte(line, '\r')+1:]
	}
	return text.Clean(strings.Join(lines, "\n"))
}
