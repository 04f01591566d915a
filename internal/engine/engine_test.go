package engine_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/engine"
	"github.com/helixcoder/helix/internal/engine/enginetest"
	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

func code(err error) int {
	if refusal, ok := errors.AsType[*protocol.Error](err); ok {
		return refusal.Code
	}
	return 0
}

func open(t testing.TB, c *client.Client, o protocol.Options) string {
	t.Helper()
	info, err := c.Create(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return info.Session
}

func TestGates(t *testing.T) {
	touch := modeltest.Do("run_command", `{"command":"touch a","timeout_s":5}`)
	model := modeltest.New(t, modeltest.Script(
		touch, modeltest.Do("run_command", `{"timeout_s":5,"command":"touch a"}`), modeltest.Do("run_command", `{"command":"touch b"}`),
		modeltest.Do("write_file", `{"path":"c","content":""}`), modeltest.Do("write_file", `{"path":"d","content":""}`),
	))
	c, dir := enginetest.New(t, model.Env()...), t.TempDir()
	session := open(t, c, protocol.Options{Workspace: dir, NoTest: true, AllowExec: true})
	answers := []protocol.Decision{protocol.Always, protocol.Deny, protocol.Allow}
	var by []string
	result, err := c.Run(t.Context(), session, "go", func(event protocol.Event) error {
		switch p := event.Payload().(type) {
		case protocol.PermissionResolved:
			by = append(by, p.By)
		case protocol.PermissionRequested:
			if _, err := c.Start(t.Context(), session, "again"); code(err) != protocol.CodeBusy {
				t.Errorf("a second run: %v", err)
			}
			if p.Tool == "write_file" {
				if _, err := c.Configure(t.Context(), protocol.Configure{Session: session, Allow: []string{"write"}}); err != nil {
					return err
				}
			}
			answer := protocol.GateAnswer{Session: session, Gate: p.Gate, Decision: answers[0], Reason: "NOT-B"}
			answers = answers[1:]
			if first, second := c.Answer(t.Context(), answer), c.Answer(t.Context(), answer); first != nil || code(second) != protocol.CodeNotFound {
				t.Errorf("answering twice: %v, %v", first, second)
			}
		}
		return nil
	})
	if err != nil || !slices.Equal(by, []string{"user", "always", "user", "user"}) || !slices.Equal(result.ChangedFiles, []string{"a", "c", "d"}) {
		t.Errorf("%v, resolved by %v: %+v", err, by, result)
	}
	if told := model.Requests()[3].Results[2]; !strings.Contains(told, "NOT-B") {
		t.Errorf("the model was told %q", told)
	}
	if _, err := c.Configure(t.Context(), protocol.Configure{Session: session, Allow: []string{"exec"}}); code(err) != protocol.CodeInvalidParams {
		t.Errorf("a rule that allows every command: %v", err)
	}
}

func TestConfigureAndCompact(t *testing.T) {
	model := modeltest.New(t, modeltest.Script(modeltest.Say(strings.Repeat("long ", 500)), modeltest.Say("SUMMARY")))
	c := enginetest.New(t, model.Env()...)
	session := open(t, c, protocol.Options{Workspace: t.TempDir(), Test: "false", Interactive: true})
	if result, err := c.Run(t.Context(), session, "THE-TASK", nil); err != nil || result.Status != protocol.StatusOK {
		t.Fatalf("a turn that changes nothing must not run the tests: %+v, %v", result, err)
	}
	run, err := c.Compact(t.Context(), session)
	if err == nil {
		_, err = c.Follow(t.Context(), session, run, nil)
	}
	if _, refused := c.Configure(t.Context(), protocol.Configure{Session: session, Model: "other", Deny: []string{"nothing"}}); err != nil || refused == nil {
		t.Fatal(err, refused)
	}
	info, err := c.Configure(t.Context(), protocol.Configure{Session: session, Provider: "google", ReadOnly: new(true)})
	if err != nil || info.Model != "gemini-2.5-flash" {
		t.Fatal(info, err)
	}
	if _, err := c.Run(t.Context(), session, "next", nil); err != nil {
		t.Fatal(err)
	}
	last := model.Requests()[2]
	if last.API != "google" || slices.Contains(last.Tools, "write_file") || strings.Contains(last.Body, "long long") ||
		!strings.Contains(last.Body, "THE-TASK") || !strings.Contains(last.Body, "SUMMARY") {
		t.Errorf("%+v", last)
	}
}

func TestAClientGetsNoMoreThanTheOperatorGave(t *testing.T) {
	dir, elsewhere := disk.Resolve(t.TempDir()), t.TempDir()
	if err := errors.Join(os.Mkdir(filepath.Join(dir, ".git"), 0o755), os.Mkdir(filepath.Join(dir, "sub"), 0o755), os.Symlink(elsewhere, filepath.Join(dir, "link"))); err != nil {
		t.Fatal(err)
	}
	env := enginetest.Env(t, modeltest.New(t, modeltest.Script()).Env()...)
	connect := func(operator *protocol.Options) *client.Client {
		e := engine.New(engine.Config{Env: env, Operator: operator})
		t.Cleanup(e.Close)
		return client.InProcess(e)
	}
	owner := connect(nil)
	private := open(t, owner, protocol.Options{Workspace: elsewhere, NoTest: true})
	if _, err := owner.Run(t.Context(), private, "private", nil); err != nil {
		t.Fatal(err)
	}

	hour := protocol.Duration(time.Hour)
	c := connect(&protocol.Options{Workspace: dir, Provider: "openai", Test: "true", MaxCost: 1, Timeout: hour, Allow: []string{"fs.edit"}})
	for _, o := range []protocol.Options{
		{Workspace: elsewhere}, {Workspace: filepath.Join(dir, "link")}, {Workspace: filepath.Join(dir, ".git")}, {Workspace: dir + "/.."},
		{Provider: "google"}, {BaseURL: "http://127.0.0.1:1"}, {Prices: "p.json"}, {MCPConfig: "m.json"}, {Test: "touch x"}, {QuickTest: "touch x"},
		{AllowExec: true}, {AllowNet: true}, {Autonomy: true}, {Allow: []string{"write"}}, {Sandbox: "off"}, {Expose: []string{"/"}}, {Hide: []string{dir}},
		{AllowTestEdits: true}, {KnownFailures: true}, {NoBaseline: true}, {MaxIters: 5}, {MaxCost: 2}, {Timeout: 2 * hour}, {TestTimeout: hour},
	} {
		if _, err := c.Create(t.Context(), o); code(err) != protocol.CodeForbidden {
			t.Errorf("%+v: %v", o, err)
		}
	}
	session := open(t, c, protocol.Options{Workspace: filepath.Join(dir, "sub"), Model: "gpt-4o", MaxCost: 0.5, ReadOnly: true, Deny: []string{"git.*"}})
	if _, err := c.Configure(t.Context(), protocol.Configure{Session: session, Allow: []string{"write"}}); code(err) != protocol.CodeForbidden {
		t.Errorf("a rule added later: %v", err)
	}

	list, _ := c.List(t.Context())
	_, getErr := c.Get(t.Context(), private)
	_, openErr := c.Create(t.Context(), protocol.Options{Session: private})
	_, undoErr := c.Undo(t.Context(), protocol.Target{Workspace: elsewhere})
	errs := []error{getErr, openErr, undoErr, c.Delete(t.Context(), private)}
	for _, err := range c.Events(t.Context(), private, 0) {
		errs = append(errs, err)
	}
	if len(list) != 1 || slices.Contains(errs, nil) {
		t.Errorf("another workspace's session: listed %+v, %v", list, errs)
	}

	narrowed := connect(&protocol.Options{Workspace: dir, NoTest: true, Deny: []string{"read(sub/**)"}})
	if _, err := narrowed.Create(t.Context(), protocol.Options{Workspace: filepath.Join(dir, "sub")}); code(err) != protocol.CodeForbidden {
		t.Errorf("below a rule on a path: %v", err)
	}
}

var rpcCases = map[string]string{
	`{`:                                `"id":null,"error":{"code":-32700`,
	`[]`:                               `"code":-32600`,
	`{"id":7,"method":"session.list"}`: `"id":7,"error":{"code":-32600`,
	`{"jsonrpc":"2.0","id":"a","method":"session.list"}`:                              `{"jsonrpc":"2.0","id":"a","result":{"sessions":[]}}`,
	`{"jsonrpc":"2.0","method":"session.list"}`:                                       ``,
	`[{"jsonrpc":"2.0","id":1,"method":"no"},{"jsonrpc":"2.0","method":"no"}]`:        `[{"jsonrpc":"2.0","id":1,"error":{"code":-32601`,
	`{"jsonrpc":"2.0","id":1,"method":"session.create","params":{"denny":["write"]}}`: `"code":-32602,"message":"params: unknown field \"denny\""`,
	`{"jsonrpc":"2.0","id":1,"method":"run.start","params":{"prompt":"x"}}`:           `"code":-32602`,
	`{"jsonrpc":"2.0","id":1,"method":"run.cancel","params":{"session":"x"}}`:         `"code":-32001`,
}

func post(e *engine.Engine, body string) string {
	reply := httptest.NewRecorder()
	e.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, protocol.RPCPath, strings.NewReader(body)))
	return reply.Body.String()
}

func TestJSONRPC(t *testing.T) {
	e := engine.New(engine.Config{Env: enginetest.Env(t)})
	for body, want := range rpcCases {
		if got := post(e, body); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %s", body, got)
		}
	}
}

func FuzzRPC(f *testing.F) {
	for body := range rpcCases {
		f.Add(body)
	}
	// An operator with no workspace offers only the demo, so no input reaches real files.
	e := engine.New(engine.Config{Env: enginetest.Env(f), Operator: &protocol.Options{}})
	f.Cleanup(e.Close)
	f.Fuzz(func(t *testing.T, body string) {
		if got := post(e, body); got != "" && !json.Valid([]byte(got)) || strings.Contains(got, `"code":-32603`) {
			t.Errorf("%q", got)
		}
	})
}
