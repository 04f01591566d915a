// Package chat is the interactive session: a client of the engine that draws
// only its input and status at the bottom of the terminal, and prints all else
// above them, where the terminal's own scrollback and copying apply.
package chat

import (
	"cmp"
	"context"
	"io"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/internal/front/render"
	"github.com/helixcoder/helix/protocol"
)

// Config is an open session, and the terminal to hold it on.
type Config struct {
	Client  *client.Client
	Session protocol.SessionInfo
	Options protocol.Options // with which it was opened
	Prompt  string           // to send at once, if any
	Shell   Shell
	Color   bool
	In      io.Reader
	Out     io.Writer
}

// Run returns when the user leaves or ctx ends. The caller closes the session that
// it ended in, which also stops a run that is still going.
func Run(ctx context.Context, c Config) (session string, err error) {
	inner, cancel := context.WithCancel(ctx)
	defer cancel()
	m := newModel(inner, c)
	_, err = tea.NewProgram(m, tea.WithContext(inner), tea.WithInput(c.In), tea.WithOutput(c.Out), tea.WithoutSignalHandler()).Run()
	return m.session.Session, cmp.Or(ctx.Err(), err, m.err)
}

// A reply is the outcome of work in the background, to be applied to the model.
type reply func()

// conversation is what starts afresh with another session.
type conversation struct {
	session  protocol.SessionInfo
	spent    protocol.CostUpdated
	context  string // for the model, with the next message
	readOnly bool
	planning bool // it is read-only until a plan is accepted
	planned  bool // the model has proposed one
}

func newConversation(session protocol.SessionInfo, readOnly bool) conversation {
	return conversation{session: session, readOnly: readOnly, spent: protocol.CostUpdated{Priced: true}}
}

type model struct {
	ctx     context.Context
	client  *client.Client
	options protocol.Options
	shell   Shell
	conversation
	style  render.Style
	height int

	editor *editor
	queue  []string // typed while busy
	picker *picker  // nil unless one is open
	calls  int      // of commands that wait for the engine
	run    *run     // nil between runs

	unsubscribe context.CancelFunc
	work        []tea.Cmd // to start after this update
	outbox      []string  // lines for the scrollback
	printing    bool
	ticking     bool
	afterCtrlC  bool   // the last key was Ctrl-C, so another leaves
	afterEsc    bool   // likewise, another rewinds
	answerRest  string // what is still to come if the user is typing out "yes" or "no" at a gate
	answerAt    time.Time
	leaving     bool
	err         error
}

func newModel(ctx context.Context, c Config) *model {
	m := &model{
		ctx: ctx, client: c.Client, options: c.Options, shell: c.Shell, style: render.Style{Color: c.Color, Chat: true},
		editor: newEditor(), conversation: newConversation(c.Session, c.Options.ReadOnly),
	}
	if prompt := strings.TrimSpace(c.Prompt); prompt != "" {
		m.queue = []string{prompt}
	}
	m.resize(80, 24)
	return m
}

func (m *model) Init() tea.Cmd {
	m.print(m.style.Paint(render.Bold, "helix") + m.style.Paint(render.Faint, " in "+render.Name(m.session.Workspace)))
	m.print(m.style.Paint(render.Faint, "/help lists keys and commands"))
	m.enter()
	m.recallPrompts()
	m.advance()
	return m.flush()
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case reply:
		msg()
	case tea.WindowSizeMsg:
		m.resize(msg.Width, msg.Height)
	case tea.KeyPressMsg:
		m.press(msg)
	case tea.PasteMsg:
		m.editor.insert(msg.Content)
	}
	m.advance()
	return m, m.flush()
}

func (m *model) resize(width, height int) {
	if width > 0 && height > 0 {
		m.style.Width = width
		m.height = height
		m.editor.resize(width, height/3)
	}
}

func (m *model) busy() bool { return m.run != nil || m.calls > 0 || m.picker != nil }

// advance starts whatever the new state calls for.
func (m *model) advance() {
	for len(m.queue) > 0 && !m.busy() && !m.leaving {
		next := m.queue[0]
		m.queue = m.queue[1:]
		m.dispatch(next)
	}
	m.steer()
	if m.editor.wantsPaths() {
		m.loadPaths()
	}
	if m.editor.wantsCommandFiles() {
		m.withCommandFiles(m.editor.suggest)
	}
	if m.run != nil && !m.ticking {
		m.ticking = true
		ticked := reply(func() { m.ticking = false })
		m.work = append(m.work, tea.Tick(time.Second, func(time.Time) tea.Msg { return ticked }))
	}
}

// background runs do, which must not touch the model, and then applies its reply.
func (m *model) background(do func() reply) {
	m.work = append(m.work, func() tea.Msg { return do() })
}

// call asks the engine for something, and holds back the queue until it has answered.
func call[P, R any](m *model, method func(context.Context, P) (R, error), params P, then func(R)) {
	m.calls++
	m.background(func() reply {
		result, err := method(m.ctx, params)
		return func() {
			m.calls--
			if err != nil {
				m.warn(err.Error())
				m.giveBack()
				return
			}
			then(result)
		}
	})
}

// flush hands over the work that an update has gathered. Commands run side by
// side, so only one at a time may print, or lines would change places.
func (m *model) flush() tea.Cmd {
	work := m.work
	m.work = nil
	switch {
	case m.printing:
	case len(m.outbox) > 0:
		lines := strings.Join(m.outbox, "\n")
		m.outbox = nil
		m.printing = true
		printed := reply(func() { m.printing = false })
		work = append(work, tea.Sequence(tea.Println(lines), func() tea.Msg { return printed }))
	case m.leaving:
		work = append(work, tea.Quit)
	}
	return tea.Batch(work...)
}

// print adds lines that are already clean to the scrollback.
func (m *model) print(lines string) {
	for line := range strings.Lines(lines) {
		// Bubble Tea counts a tab as no width, and prints nothing for an empty string.
		line = strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")
		m.outbox = append(m.outbox, cmp.Or(line, " "))
	}
}

func (m *model) note(message string) {
	m.print(m.style.Event(protocol.Notice{Level: protocol.Info, Message: message}))
}

func (m *model) warn(messages ...string) {
	for _, message := range messages {
		m.print(m.style.Event(protocol.Notice{Level: protocol.Warn, Message: message}))
	}
}
