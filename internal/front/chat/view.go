package chat

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/front/render"
)

const (
	maxQueueRows  = 3
	maxOutputRows = 5

	// asking is the ink of whatever waits for the user. Yellow would be faint on a light background.
	asking = render.Magenta
)

// View never outgrows the terminal, whose top rows could not be redrawn.
func (m *model) View() tea.View {
	if m.leaving {
		return tea.NewView("")
	}
	input := strings.Split(m.editor.area.View(), "\n")
	for i, row := range input {
		input[i] = strings.TrimRight(row, " ")
	}
	below := append(m.menu(), m.style.Paint(render.Faint, m.status()))
	below = last(below, m.height-len(input))
	above := last(slices.Concat(m.unfinished(), []string{""}, m.queued(), m.activity()), m.height-len(input)-len(below))

	rows := slices.Concat(above, input, below)
	for i, row := range rows {
		rows[i] = ansi.Truncate(row, m.style.Width, "…")
	}
	view := tea.NewView(strings.Join(rows, "\n"))
	view.Cursor = m.editor.area.Cursor()
	if view.Cursor != nil {
		view.Cursor.Y += len(above)
	}
	return view
}

func last(rows []string, n int) []string { return rows[max(0, len(rows)-max(0, n)):] }

// unfinished is the block that the model is writing, and the end of what a command has printed.
func (m *model) unfinished() (rows []string) {
	if m.run == nil {
		return nil
	}
	for line := range strings.Lines(m.run.words.Unfinished(m.style)) {
		rows = append(rows, strings.TrimSuffix(line, "\n"))
	}
	output, _ := m.run.output.Load().(string)
	for _, line := range last(slices.Collect(strings.Lines(text.Clean(output))), maxOutputRows) {
		rows = append(rows, m.style.Paint(render.Faint, "    "+strings.TrimSuffix(line, "\n")))
	}
	rows = last(rows, m.height/2)
	for i, row := range rows {
		rows[i] = strings.ReplaceAll(row, "\t", "    ")
	}
	return rows
}

func (m *model) queued() (rows []string) {
	waiting := m.queue
	if m.run != nil {
		waiting = slices.Concat(m.run.unread, m.queue)
	}
	for i, message := range waiting {
		if i == maxQueueRows {
			return append(rows, m.style.Paint(render.Faint, fmt.Sprintf("and %d more", len(waiting)-i)))
		}
		rows = append(rows, m.style.Paint(render.Faint, "queued: "+text.Line(text.Head(message, 1000), 400)))
	}
	return rows
}

// activity says what the run is doing, or what it needs from the user.
func (m *model) activity() []string {
	r := m.run
	switch {
	case m.picker != nil:
		return m.pickerRows()
	case m.proposing():
		return m.wrap(asking, "Enter carries out this plan.", "Type to change it;", "/plan drops it.")
	case r == nil:
		return nil
	case r.stopping:
		return m.wrap(render.Faint, "… stopping", "(Ctrl-C leaves)")
	case r.explaining:
		return m.wrap(asking, "Why not?", "(Enter refuses, Esc goes back)")
	case m.answering():
		return m.wrap(asking, m.gatePhrases()...)
	case len(r.gates) > 0:
		return m.wrap(asking, "A call waits for an answer.", "First send or clear your text.")
	}
	wholeSeconds := func(d time.Duration) string { return d.Truncate(time.Second).String() }
	return m.wrap(render.Faint, r.activity.Status(wholeSeconds), "(Esc interrupts)")
}

// wrap fills rows with phrases, so that none is lost on a narrow terminal.
func (m *model) wrap(ink render.Ink, phrases ...string) (rows []string) {
	for _, phrase := range phrases {
		n := len(rows) - 1
		if n >= 0 && ansi.StringWidth(rows[n]+"  "+phrase) <= m.style.Width {
			rows[n] += "  " + phrase
		} else {
			rows = append(rows, phrase)
		}
	}
	for i, row := range rows {
		rows[i] = m.style.Paint(ink, row)
	}
	return rows
}

// menu shows the choices around the chosen one, and what each command does.
func (m *model) menu() (rows []string) {
	e := m.editor
	first := max(0, e.chosen-maxChoices+1)
	shown := e.choices[first:min(len(e.choices), first+maxChoices)]
	column := 0
	for _, choice := range shown {
		column = max(column, len(choice))
	}
	for i, choice := range shown {
		about := e.describe(choice)
		// The end of a path tells more than its start.
		if over := ansi.StringWidth(choice) + 2 - m.style.Width; over > 0 {
			choice = ansi.TruncateLeft(choice, over+1, "…")
		}
		if about != "" {
			choice = fmt.Sprintf("%-*s  ", column, choice)
		}
		if first+i == e.chosen {
			rows = append(rows, m.style.Paint(render.Cyan, "▸ "+choice)+about)
		} else {
			rows = append(rows, "  "+choice+m.style.Paint(render.Faint, about))
		}
	}
	return rows
}

// status gives up the model's name before the figures, where there is no room for both.
func (m *model) status() string {
	if m.afterCtrlC && m.run == nil {
		return "Ctrl-C again to leave"
	}
	total := m.totals()
	figures := ""
	if m.planning {
		figures = " · planning"
	} else if m.readOnly {
		figures = " · read-only"
	}
	if total.ContextTokens > 0 {
		figures += fmt.Sprintf(" · context %.1fk", float64(total.ContextTokens)/1000)
	}
	if total.ContextWindow > 0 {
		figures += fmt.Sprintf(" (%d%%)", 100*total.ContextTokens/total.ContextWindow)
	}
	figures += " · " + text.USD(total.USD, total.Priced)
	room := m.style.Width - ansi.StringWidth(figures)
	return strings.TrimPrefix(ansi.Truncate(render.Name(m.session.Model), room, "…")+figures, " · ")
}
