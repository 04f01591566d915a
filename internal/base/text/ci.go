package text

import (
	"bytes"
	"io"
	"slices"
	"sync"
	"unicode/utf8"
)

// Azure Pipelines, TeamCity and GitHub's older syntax take a command anywhere in
// a line: one of these, and then "[".
var ciPrefixes = []string{"##", "##vso", "##teamcity"}

// WithoutCICommands returns a writer that keeps a CI system from taking any of
// its output for a command, however that is cut into writes. A line that starts
// with "::" starts with ":\:" instead, and "##vso[" becomes "##vso\u005b", which
// in JSON still means the same. It is safe for concurrent use.
func WithoutCICommands(w io.Writer) io.Writer { return &ciFilter{out: w} }

type ciFilter struct {
	out io.Writer

	mu      sync.Mutex
	recent  []byte // the end of the output, enough to hold any prefix
	visible int    // ASCII characters in this line, apart from blanks
}

func (f *ciFilter) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	out := append(make([]byte, 0, len(f.recent)+len(p)), f.recent...)
	for _, c := range p {
		switch {
		case c == '[' && endsInCIPrefix(out):
			out = append(out, `\u005b`...)
		case c == ':' && f.visible == 1 && out[len(out)-1] == ':':
			out = append(out, `\:`...)
		default:
			out = append(out, c)
		}
		// GitHub trims every kind of space first, so no byte beyond ASCII counts.
		if c == '\n' || c == '\r' {
			f.visible = 0
		} else if c > ' ' && c < utf8.RuneSelf {
			f.visible++
		}
	}
	_, err := f.out.Write(out[len(f.recent):])
	f.recent = append(f.recent[:0], out[max(0, len(out)-len("##teamcity")):]...)
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

func endsInCIPrefix(output []byte) bool {
	return slices.ContainsFunc(ciPrefixes, func(prefix string) bool { return bytes.HasSuffix(output, []byte(prefix)) })
}
