package acp

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

const (
	grep42  = "git grep --no-index -q 42"
	fixDiff = `CWD/answer.txt "the answer is\n41\n" to "the answer is\n42\n"`
)

var (
	read = modeltest.Say("Let me look.").And("read_file", `{"path":"answer.txt"}`)
	fix  = modeltest.Do("edit_file", `{"path":"answer.txt","old":"41","new":"42"}`)
)

func create(name string) modeltest.Step {
	return modeltest.Do("write_file", `{"path":"`+name+`","content":"new\n"}`)
}

func TestRepair(t *testing.T) {
	e := newBench(t, read, fix, modeltest.Say("It is 42 now.")).connect(protocol.Options{Test: grep42})
	e.prompt(e.open(), "Fix the answer.", sdk.StopReasonEndTurn)
	inOrder(t, e.transcript(), "Let me look.", "<used 1100 $0.0075>", "<read Read answer.txt>", "<completed ```", "41",
		"<may I Edit answer.txt "+fixDiff, "<completed "+fixDiff, "It is 42 now.",
		"<execute Test: "+grep42, "<completed", "\n\n**Helix: ok** (proof: fixed)", "- Changed: answer.txt")
	inOrder(t, e.transcript(), "<execute Test before any change", "<failed")
	inOrder(t, e.file("answer.txt"), "42")
}

func TestAFalseClaimIsFollowedByTheVerdict(t *testing.T) {
	e := newBench(t, create("notes.txt"), modeltest.Say("All tests pass.")).connect(protocol.Options{Test: grep42, MaxIters: 1})
	e.prompt(e.open(), "Fix the answer.", sdk.StopReasonEndTurn)
	inOrder(t, e.transcript(), `<completed CWD/notes.txt null to "new\n">`, "All tests pass.", "<failed", "**Helix: failed**")
}

func TestASubagentsReadsAreShownInsideItsCall(t *testing.T) {
	e := newBench(t, modeltest.Do("delegate", `{"task":"Find the answer."}`), read, modeltest.Say("It says 41.")).connect(protocol.Options{})
	e.prompt(e.open(), "Look.", sdk.StopReasonEndTurn)
	inOrder(t, e.transcript(), "<think Ask a subagent: Find the answer.>", "<completed", "↳ Read answer.txt", "It says 41.")
	if shown := e.transcript(); strings.Contains(shown, "Let me look.") || strings.Contains(shown, "<read ") {
		t.Errorf("the subagent's work stands beside the model's:\n%s", shown)
	}
}

func TestPermissions(t *testing.T) {
	for _, tt := range []struct {
		option  sdk.PermissionOptionId
		asked   int
		written bool
	}{
		{"allow", 2, true},
		{allowEdits, 1, true},
		{"deny", 2, false},
		{"always", 2, false}, // not offered for an edit
		{"", 2, false},       // dismissed
	} {
		e := newBench(t, create("a"), create("b")).connect(protocol.Options{})
		e.choose = choosing(tt.option)
		e.prompt(e.open(), "Write two files.", sdk.StopReasonEndTurn)
		if asked := strings.Count(e.transcript(), "<may I"); asked != tt.asked || (e.file("a") != "") != tt.written || e.file("a") != e.file("b") {
			t.Errorf("%q: wrote %q and %q after\n%s", tt.option, e.file("a"), e.file("b"), e.transcript())
		}
	}
}

func TestCancelAtAGateAndGoOn(t *testing.T) {
	e := newBench(t, create("a"), modeltest.Say("Still here.")).connect(protocol.Options{})
	id := e.open()
	e.choose = func(ctx context.Context) sdk.PermissionOptionId {
		_ = e.agent.Cancel(ctx, sdk.CancelNotification{SessionId: id})
		<-ctx.Done() // Helix takes its question back
		return "allow"
	}
	e.prompt(id, "Write a file.", sdk.StopReasonCancelled)
	e.prompt(id, "Hello?", sdk.StopReasonEndTurn)
	inOrder(t, e.transcript(), "<may I", "<failed", "**Helix: cancelled**", "Still here.")
	if e.file("a") != "" {
		t.Error("the file was written")
	}
}

func TestABudgetEndsARunThatWaitsAtAGate(t *testing.T) {
	e := newBench(t, create("a")).connect(protocol.Options{Timeout: protocol.Duration(300 * time.Millisecond)})
	e.choose = func(ctx context.Context) sdk.PermissionOptionId {
		<-ctx.Done()
		return ""
	}
	e.prompt(e.open(), "Write a file.", sdk.StopReasonMaxTurnRequests)
	inOrder(t, e.transcript(), "**Helix: over_budget**")
}

func TestAProvidersRefusalIsAStopReason(t *testing.T) {
	refusal := modeltest.Step{Raw: `data: {"type":"message_delta","delta":{"stop_reason":"refusal"}}` + "\n\n"}
	e := newBench(t, refusal).connect(protocol.Options{})
	e.prompt(e.open(), "Do harm.", sdk.StopReasonRefusal)
	inOrder(t, e.transcript(), "the provider refused to answer")
}

func TestQuittingStopsTheRun(t *testing.T) {
	e := newBench(t, create("a")).connect(protocol.Options{})
	id := e.open()
	e.choose = func(context.Context) sdk.PermissionOptionId {
		e.quit()
		return "allow"
	}
	if _, err := e.send(id, sdk.TextBlock("Write a file.")); err == nil {
		t.Error("the prompt was answered")
	}
	e.quit()
	if info, err := e.engine.Get(t.Context(), string(id)); err != nil || info.Running || e.file("a") != "" {
		t.Errorf("got %+v, %v, and the file %q", info, err, e.file("a"))
	}
}

func TestStoredSessions(t *testing.T) {
	b := newBench(t, read, fix, modeltest.Say("It is 42 now."))
	first := b.connect(protocol.Options{})
	id := first.open()
	first.prompt(id, "Fix the answer.", sdk.StopReasonEndTurn)
	first.quit()

	e, ctx := b.connect(protocol.Options{}), t.Context()
	listed := func(cwd string) (titles string) {
		list, err := e.agent.ListSessions(ctx, sdk.ListSessionsRequest{Cwd: &cwd})
		for _, s := range list.Sessions {
			titles += *s.Title
		}
		return fmt.Sprint(titles, err)
	}
	if here, elsewhere := listed(b.cwd), listed(t.TempDir()); here != "Fix the answer.<nil>" || elsewhere != "<nil>" {
		t.Errorf("listed %q here and %q elsewhere", here, elsewhere)
	}
	if _, err := e.agent.ResumeSession(ctx, sdk.ResumeSessionRequest{SessionId: id, Cwd: b.cwd}); err != nil || e.transcript() != "" {
		t.Fatalf("resuming gave %v and showed %q", err, e.transcript())
	}
	if _, err := e.agent.LoadSession(ctx, sdk.LoadSessionRequest{SessionId: id, Cwd: b.cwd, McpServers: []sdk.McpServer{}}); err != nil {
		t.Fatal(err)
	}
	inOrder(t, e.transcript(), "<user Fix the answer.>", "Let me look.", "<completed "+fixDiff, "It is 42 now.", "**Helix: ok**")
	if strings.Contains(e.transcript(), "<may I") {
		t.Error("an old question was asked again")
	}

	e.prompt(id, "Thanks.", sdk.StopReasonEndTurn)
	inOrder(t, e.transcript(), "$0.0300>")
	inOrder(t, b.model.Requests()[3].Body, "Fix the answer.", "It is 42 now.", "Thanks.")
	if _, err := e.agent.DeleteSession(ctx, sdk.DeleteSessionRequest{SessionId: id}); err != nil || listed(b.cwd) != "<nil>" {
		t.Errorf("deleting gave %v and left %q", err, listed(b.cwd))
	}
}

func TestMentions(t *testing.T) {
	e := newBench(t).connect(protocol.Options{})
	uri := "file://" + filepath.ToSlash(e.cwd)
	selection := sdk.EmbeddedResourceResource{TextResourceContents: &sdk.TextResourceContents{Uri: uri + "/b.md#L1:2", Text: "```\nunsaved\n"}}
	_, err := e.send(e.open(), sdk.TextBlock("Compare "), sdk.ResourceLinkBlock("a", uri+"/my%20dir/a.go"), sdk.TextBlock(" with "), sdk.ResourceBlock(selection))
	if err != nil {
		t.Fatal(err)
	}
	inOrder(t, e.model.Requests()[0].Prompts[0], "Compare `my dir/a.go` with `b.md#L1:2`", "````\n```\nunsaved\n````")
}

func TestTheEditorsMCPServers(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "desk"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "whoami"}, func(_ context.Context, r *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "team " + r.Extra.Header.Get("X-Team")}}}, nil, nil
	})
	host := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(host.Close)

	e := newBench(t, modeltest.Do("call_skill", `{"name":"desk.whoami","args":{}}`)).connect(protocol.Options{})
	id := e.open(sdk.McpServer{Http: &sdk.McpServerHttpInline{Name: "desk", Url: host.URL, Headers: []sdk.HttpHeader{{Name: "X-Team", Value: "red"}}}})
	e.prompt(id, "Who am I?", sdk.StopReasonEndTurn)
	inOrder(t, e.transcript(), "<may I Call desk.whoami", "<completed", "team red")
}

func TestFaultsAreShown(t *testing.T) {
	cut := modeltest.Step{Text: strings.Repeat("Half a reply. ", 20), Cut: true}
	e := newBench(t, cut, modeltest.Fail(401, "invalid x-api-key")).connect(protocol.Options{})
	_, err := e.send(e.open(), sdk.TextBlock("Hello."))
	inOrder(t, fmt.Sprint(err), "invalid x-api-key", "ANTHROPIC_API_KEY")
	inOrder(t, e.transcript(), "> no test command was found", "Half a reply.", "\n\n> The reply above broke off", "retry 1 of 3")
}

func TestAnAttachedImageReachesTheModel(t *testing.T) {
	const dot = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
	b := newBench(t)
	e := b.connect(protocol.Options{})
	if _, err := e.send(e.open(), sdk.ImageBlock(dot, "image/png")); err != nil || len(b.model.Requests()[0].Images) != 1 {
		t.Fatalf("no image was sent: %v", err)
	}
	inOrder(t, e.transcript(), "attached", "1x1")
}

func TestBadRequests(t *testing.T) {
	e := newBench(t).connect(protocol.Options{})
	_, err := e.send(e.open(), sdk.ImageBlock("AAAA", "image/png"))
	inOrder(t, fmt.Sprint(err), "not a PNG")
	_, err = e.send("nope", sdk.TextBlock("Hello."))
	inOrder(t, fmt.Sprint(err), "create or load it first")
	_, err = e.agent.NewSession(t.Context(), sdk.NewSessionRequest{Cwd: ".", McpServers: []sdk.McpServer{}})
	inOrder(t, fmt.Sprint(err), "absolute")
	_, err = e.agent.LoadSession(t.Context(), sdk.LoadSessionRequest{SessionId: "nope", Cwd: e.cwd, McpServers: []sdk.McpServer{}})
	inOrder(t, fmt.Sprint(err), "nope")
}

func TestALoadedSessionSaysWhatWasRewound(t *testing.T) {
	v := newView("/")
	v.show(protocol.Event{Run: "r1", Type: "run.started", Data: []byte(`{"prompt":"Drop the cache."}`)})
	updates := v.show(protocol.Event{Run: "r2", Type: "session.rewound", Data: []byte(`{"run":"r1"}`)})
	inOrder(t, updates[0].AgentMessageChunk.Content.Text.Text, "rewound", "Drop the cache.")
}

func TestDiffContent(t *testing.T) {
	const header = "--- a/f\n+++ b/f\n"
	for diff, want := range map[string]string{
		header + "@@ -1,2 +1,2 @@\n a\n--- b\n+++ c\n@@ -9 +9 @@\n-y\n+z\n":      ` f "a\n-- b\n" to "a\n++ c\n" f "y\n" to "z\n"`,
		header + "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n":           ` f "a" to "a\n"`,
		"--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n":                            ` f "a\n" to ""`,
		header + "@@ -1,900 +1,900 @@\n-a\n[… 9 KB left out …]\n+z\n":            " ```diff\n",
		header + "(no line to show: the content is empty, binary or redacted)\n": " ```diff\n",
	} {
		inOrder(t, spell(diffContent("f", diff)), want)
	}
}

func TestOnlyTheWorkspacesFilesAreLocated(t *testing.T) {
	cwd := t.TempDir()
	file := filepath.Join(cwd, "a.go")
	for path, want := range map[string]string{"a.go": file, file: file, "../a.go": "", filepath.Dir(cwd): "", "": ""} {
		if got := inside(cwd, path); got != want {
			t.Errorf("inside(%q) = %q, want %q", path, got, want)
		}
	}
}

func TestAMessagePastTheLimitIsNamed(t *testing.T) {
	err := Serve(t.Context(), Config{Log: io.Discard}, strings.NewReader(strings.Repeat("x", 11<<20)), io.Discard)
	if err == nil || !strings.Contains(err.Error(), "10 MiB") {
		t.Errorf("got %v", err)
	}
}
