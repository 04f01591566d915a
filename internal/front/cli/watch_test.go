package cli

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/engine/enginetest"
	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

// impatient presses Ctrl-C when it is asked, and types nothing.
type impatient struct {
	interrupt func()
	done      <-chan struct{}
}

func (i impatient) Read([]byte) (int, error) {
	i.interrupt()
	<-i.done
	return 0, io.EOF
}

func TestCtrlCAtAGateIsNoAnswer(t *testing.T) {
	model := modeltest.New(t, func(modeltest.Request) modeltest.Step { return modeltest.Do("write_file", `{"path":"a","content":""}`) })
	c := enginetest.New(t, model.Env()...)
	session, err := c.Create(t.Context(), protocol.Options{Workspace: t.TempDir(), NoTest: true})
	if err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var out strings.Builder
	a := &app{stdin: impatient{interrupt, t.Context().Done()}, stdout: output{Writer: &out}, stderr: output{Writer: io.Discard}}
	result, err := (&watcher{app: a, client: c, session: session.Session, attended: true}).follow(ctx, "x")
	if err != nil || result.Status != protocol.StatusCancelled || len(model.Requests()) != 1 || !strings.Contains(out.String(), "since the run was stopped") {
		t.Errorf("%v after %d requests:\n%s", err, len(model.Requests()), &out)
	}
}
