package chat

import (
	"context"
	"fmt"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/sandbox"
)

// maxTold is how much of a command's output the model gets.
const maxTold = 16 << 10

// A Shell runs a command line of the user's own, with the user's own rights.
type Shell func(ctx context.Context, workspace, line string) (output string, exitCode int, err error)

// runShell shows what a command prints, and keeps that for the next message.
func (m *model) runShell(line string) {
	if line == "" {
		m.warn("put a command after the !, as in !git status")
		return
	}
	ctx, cancel := context.WithCancel(m.ctx)
	m.run = &run{stop: cancel}
	m.run.activity.Start("running")
	live := &m.run.output
	ctx = sandbox.Watch(ctx, func(output string) { live.Store(output) })
	workspace := m.session.Workspace
	m.background(func() reply {
		defer cancel()
		output, code, err := m.shell(ctx, workspace, line)
		output = strings.TrimRight(text.Clean(output), "\n")
		end := fmt.Sprintf("exit code %d", code)
		if ctx.Err() != nil {
			end = "interrupted"
		} else if err != nil {
			end = err.Error()
		}
		return func() {
			m.run = nil
			m.editor.forgetFiles()
			m.showOutput(output)
			m.context += fmt.Sprintf("[The user ran `%s` (%s), which printed:]\n%s\n", line, end, text.Clip(output, maxTold))
			if code != 0 || err != nil {
				m.warn(end)
				m.giveBack()
			}
		}
	})
}

// showOutput keeps outside text from the margin, where it could pass for Helix's.
func (m *model) showOutput(output string) {
	for line := range strings.Lines(text.Clean(output)) {
		m.print("    " + line)
	}
}
