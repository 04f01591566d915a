package chat

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"github.com/helixcoder/helix/internal/base/text"
)

// Text beyond these sizes is shown as a label, and sent whole.
const (
	maxInlineBytes = 2000
	maxInlineLines = 20
)

// editor is the input: a text area with history, pastes and completion.
type editor struct {
	area   textarea.Model
	pastes []string // label, text, label, text and so on

	history []string
	back    int    // how many entries ago the text on show was sent; 0: it is new
	draft   string // the new text, while an old one is on show

	completion
}

func newEditor() *editor {
	area := textarea.New()
	area.SetStyles(textarea.Styles{Cursor: textarea.CursorStyle{Blink: true}})
	area.SetVirtualCursor(false)
	area.SetPromptFunc(2, func(line textarea.PromptInfo) string {
		if line.LineNumber == 0 {
			return "> "
		}
		return "  "
	})
	area.ShowLineNumbers = false
	area.DynamicHeight = true
	area.MaxContentHeight = math.MaxInt32
	area.KeyMap.InsertNewline.SetKeys("ctrl+j", "alt+enter", "shift+enter")
	area.Focus()
	return &editor{area: area}
}

func (e *editor) resize(width, maxHeight int) {
	e.area.MaxHeight = max(1, maxHeight)
	e.area.SetWidth(width)
	e.write("")
}

// write inserts at the cursor, and keeps that in sight, which the text area does only in an update.
func (e *editor) write(s string) {
	e.area.InsertString(s)
	e.area, _ = e.area.Update(nil)
}

func (e *editor) empty() bool { return e.area.Value() == "" }

// value is the text with its pastes in place.
func (e *editor) value() string { return strings.NewReplacer(e.pastes...).Replace(e.area.Value()) }

// take empties the editor into the history, and returns what it held.
func (e *editor) take() string {
	value := strings.TrimSpace(e.value())
	if value != "" {
		e.history = append(slices.DeleteFunc(e.history, func(old string) bool { return old == value }), value)
	}
	e.back = 0
	e.set("")
	return value
}

func (e *editor) set(value string) {
	e.area.Reset()
	e.pastes = nil
	e.insert(value)
	e.choices = nil
}

// prepend puts messages before whatever is being typed.
func (e *editor) prepend(messages []string) {
	if len(messages) > 0 {
		e.set(strings.TrimSpace(strings.Join(append(messages, e.value()), "\n")))
	}
}

// insert adds pasted text. The text area would turn tabs into spaces, so text
// with tabs is also kept aside.
func (e *editor) insert(pasted string) {
	pasted = text.Clean(pasted)
	lines := strings.Count(strings.TrimSuffix(pasted, "\n"), "\n") + 1
	large := lines > maxInlineLines || len(pasted) > maxInlineBytes
	if large || strings.Contains(pasted, "\t") {
		label := fmt.Sprintf("[paste %d: %s]", len(e.pastes)/2+1, text.Count(lines, "line"))
		e.pastes = append(e.pastes, label, pasted)
		pasted = label
	}
	e.write(pasted)
	e.suggest()
}

// continueLine turns a backslash before the cursor into a line break, for
// terminals that cannot tell Enter from Shift-Enter.
func (e *editor) continueLine() bool {
	if !strings.HasSuffix(e.beforeCursor(), `\`) {
		return false
	}
	e.replace(`\`, "\n")
	return true
}

func (e *editor) beforeCursor() string {
	line := []rune(strings.Split(e.area.Value(), "\n")[e.area.Line()])
	return string(line[:min(len(line), e.area.Column())])
}

// replace puts with in the place of old, which is just before the cursor.
func (e *editor) replace(old, with string) {
	keep := len(e.beforeCursor()) - len(old)
	for len(e.beforeCursor()) > keep {
		e.area, _ = e.area.Update(tea.KeyPressMsg{Code: tea.KeyBackspace})
	}
	e.write(with)
}

func (e *editor) press(key tea.KeyPressMsg) {
	row := e.area.LineInfo()
	onFirstRow := e.area.Line() == 0 && row.RowOffset == 0
	onLastRow := e.area.Line() == e.area.LineCount()-1 && row.RowOffset == row.Height-1
	switch {
	case key.String() == "up" && onFirstRow:
		e.recall(e.back + 1)
	case key.String() == "down" && onLastRow:
		e.recall(e.back - 1)
	default:
		// Its commands only reach for the system's clipboard, which is the terminal's business.
		e.area, _ = e.area.Update(key)
		e.suggest()
	}
}

func (e *editor) recall(back int) {
	if back < 0 || back > len(e.history) {
		return
	}
	if e.back == 0 {
		e.draft = e.value()
	}
	e.back = back
	if back == 0 {
		e.set(e.draft)
	} else {
		e.set(e.history[len(e.history)-back])
	}
}
