package chat

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/engine/enginetest"
	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

const patience = 30 * time.Second

// open starts a session on a real engine, in a workspace whose test wants 42 in answer.txt.
func open(t *testing.T, steps ...modeltest.Step) (Config, *modeltest.Server) {
	t.Helper()
	server, workspace := modeltest.New(t, modeltest.Script(steps...)), t.TempDir()
	for name, content := range map[string]string{
		"answer.txt": "41\n", "src/deep/main.go": "", "src/my notes.md": "", ".gitignore": "domain.log\n", "domain.log": "",
	} {
		if err := disk.Replace(filepath.Join(workspace, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	c := Config{Client: enginetest.New(t, server.Env()...), Shell: shell}
	c.Options = protocol.Options{Workspace: workspace, Interactive: true, Test: "git grep --no-index -q 42 answer.txt"}
	var err error
	c.Session, err = c.Client.Create(t.Context(), c.Options)
	if err != nil {
		t.Fatal(err)
	}
	return c, server
}

func shell(ctx context.Context, workspace, line string) (string, int, error) {
	cmd := exec.CommandContext(ctx, "sh", "-c", line)
	cmd.Dir = workspace
	output, _ := cmd.CombinedOutput()
	return string(output), cmd.ProcessState.ExitCode(), nil
}

// A driver stands in for Bubble Tea's loop, so that a test can see between two updates.
type driver struct {
	*model
	t       *testing.T
	server  *modeltest.Server
	inbox   chan tea.Msg
	printed string
	quit    bool
}

func drive(t *testing.T, steps ...modeltest.Step) *driver {
	t.Helper()
	t.Parallel()
	c, server := open(t, steps...)
	d := newDriver(t, c)
	d.server = server
	return d
}

func newDriver(t *testing.T, c Config) *driver {
	d := &driver{model: newModel(t.Context(), c), t: t, inbox: make(chan tea.Msg, 1024)}
	go d.execute(d.Init())
	return d
}

func (d *driver) execute(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	msg := cmd()
	if batch, ok := msg.(tea.BatchMsg); ok {
		for _, cmd := range batch {
			go d.execute(cmd)
		}
	} else if sequence := reflect.ValueOf(msg); sequence.Kind() == reflect.Slice {
		for i := range sequence.Len() {
			d.execute(sequence.Index(i).Interface().(tea.Cmd))
		}
	} else {
		d.inbox <- msg
	}
}

func (d *driver) update(msg tea.Msg) {
	switch reflect.TypeOf(msg) {
	case reflect.TypeOf(tea.Println()()):
		d.printed += reflect.ValueOf(msg).Field(0).String() + "\n"
	case reflect.TypeOf(tea.Quit()):
		d.quit = true
	default:
		_, cmd := d.Update(msg)
		go d.execute(cmd)
	}
}

var (
	enter = tea.KeyPressMsg{Code: tea.KeyEnter}
	tab   = tea.KeyPressMsg{Code: tea.KeyTab}
	esc   = tea.KeyPressMsg{Code: tea.KeyEscape}
	up    = tea.KeyPressMsg{Code: tea.KeyUp}
	down  = tea.KeyPressMsg{Code: tea.KeyDown}
	ctrlC = tea.KeyPressMsg{Code: 'c', Mod: tea.ModCtrl}
	ctrlS = tea.KeyPressMsg{Code: 's', Mod: tea.ModCtrl}
	ctrlJ = tea.KeyPressMsg{Code: 'j', Mod: tea.ModCtrl}
)

// messages turns the strings among inputs into the keys that type them.
func messages(inputs ...tea.Msg) (all []tea.Msg) {
	for _, input := range inputs {
		typed, ok := input.(string)
		if !ok {
			all = append(all, input)
		}
		for _, r := range typed {
			all = append(all, tea.KeyPressMsg{Code: r, Text: string(r)})
		}
	}
	return all
}

func (d *driver) input(inputs ...tea.Msg) {
	for _, msg := range messages(inputs...) {
		d.update(msg)
	}
}

func (d *driver) screen() string { return d.printed + d.View().Content }

func (d *driver) until(what string, done func() bool) {
	d.t.Helper()
	for deadline := time.After(patience); !done(); {
		select {
		case msg := <-d.inbox:
			d.update(msg)
		case <-deadline:
			d.t.Fatalf("waited in vain for %s:\n%s", what, d.screen())
		}
	}
}

// settle waits until the chat has nothing to do but wait for the user.
func (d *driver) settle() {
	d.t.Helper()
	d.until("the user's turn", func() bool {
		return (!d.busy() || d.picker != nil || d.run != nil && len(d.run.gates) > 0 && d.calls == 0) && !d.printing
	})
}

func (d *driver) say(line string) {
	d.t.Helper()
	d.input(line, enter)
	d.settle()
}

func (d *driver) shows(wanted ...string) {
	d.t.Helper()
	for _, want := range wanted {
		if !strings.Contains(d.screen(), want) {
			d.t.Errorf("the screen lacks %q:\n%s", want, d.screen())
		}
	}
}

func (d *driver) lacks(unwanted string) {
	d.t.Helper()
	if strings.Contains(d.screen(), unwanted) {
		d.t.Errorf("the screen has %q:\n%s", unwanted, d.screen())
	}
}

func (d *driver) holds(want string) {
	d.t.Helper()
	if got := d.editor.value(); got != want {
		d.t.Errorf("the editor holds %q, want %q", got, want)
	}
}

func (d *driver) file(name string) string {
	data, _ := os.ReadFile(filepath.Join(d.session.Workspace, name))
	return string(data)
}

func (d *driver) lastRequest() modeltest.Request {
	requests := d.server.Requests()
	return requests[len(requests)-1]
}
