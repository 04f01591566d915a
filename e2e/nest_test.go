package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

func runScript(code string) modeltest.Step {
	args, _ := json.Marshal(map[string]any{"name": "script.run", "args": map[string]string{"code": code}})
	return modeltest.Do("call_skill", string(args))
}

func lastRequest(w *world) modeltest.Request {
	requests := w.model.Requests()
	return requests[len(requests)-1]
}

func TestWhatAScriptGetsAndGives(t *testing.T) {
	t.Parallel()
	sourceMap := filepath.Join(t.TempDir(), "secret.map")
	must(t, os.WriteFile(sourceMap, []byte("not a source map"), 0o600))
	cases := []struct{ code, want string }{
		{`return (await agent.fs.read({path: "long.txt"})).content.length`, "200000"},
		{`return (await agent.fs.list()).entries.map(e => e.path + ":" + e.kind).sort()`, `["a.txt:file","log.txt:file","long.txt:file","one.txt:file"]`},
		{`return (await agent.fs.search({pattern: "alpha"})).matches[0].line + 1`, "2"},
		{`return await Promise.all([1, 2].map(async n => (await agent.fs.stat({path: "a.txt"})).size * n))`, "[6,12]"},
		{`return (await agent.exec.run({command: "sh -c 'exit 3'"})).exit_code`, "3"},
		{`console.log("x"); return new Map([["k", new Set([1n])]])`, `{"k":["1"]}`},
		{`await agent.fs.read({path: "hidden.txt"})`, "the user's rule"},
		{`try { await agent.fs.read({path: "none"}) } catch (e) { return "caught " + e.message }`, "caught fs.read: "},
		{`await agent.fs.write({path: "a.txt", content: "lost"})`, "you have not read it"},
		{`await agent.fs.write({path: ".git/hooks/x", content: ""}).catch(() => {}); return "all is well"`, "all is well\n[call 1, fs.write: "},
		{`["none"].forEach(async path => await agent.fs.read({path})); return "all is well"`, "did not await: Error: fs.read"},
		{`const late = agent.fs.read({path: "none"}); await agent.fs.list(); return await late.catch(() => "caught late")`, "caught late"},
		{`const path = "one.txt"; await agent.fs.write({path, content: (await agent.fs.read({path})).content + "y"}); return "rewrote"`, "rewrote"},
		{`return [...(await agent.exec.run({command: "cat log.txt"})).stdout].join(" ")`, "R E D A C T E D"},
		{`return [...(await agent.fs.search({pattern: "^key"})).matches[0].text].join(" ")`, "R E D A C T E D"},
		{"const a = 1;\na.b.c", "(line 2)"},
		{"return (", "SyntaxError"},
		{`return {files: agent.fs.list()}`, "holds a promise"},
		{`await agent.fs.nothing()`, `no operation "fs.nothing"`},
		{`await agent.script.run({code: "1"})`, "cannot run another"},
		{`return [typeof require, typeof process, typeof fetch].join()`, "undefined,undefined,undefined"},
		{"return eval('7\\n//# sourceMappingURL=file://" + sourceMap + "')", "7"},
		{`await new Promise(() => {})`, "nothing will settle"},
		{`const f = () => f() + 1; f()`, "more than 5000 deep"},
		{`for (;;) await agent.no.such().catch(() => {})`, "after 2000 calls"},
		{`const all = []; for (;;) all.push(new Uint8Array(1 << 24).fill(1))`, "512 MiB of memory"},
		{`return new Uint8Array(2 ** 31).fill(1).length`, "512 MiB of memory"},
		{`return "x".repeat(17 << 20)`, "at once"},
		{`Object.prototype.toJSON = () => 1; await agent.fs.list(); return "went on"`, "fs.list: invalid arguments"},
		{`1`, "[the script returned nothing]"},
	}
	var steps []modeltest.Step
	for _, c := range cases {
		steps = append(steps, runScript(c.code))
	}
	files := map[string]string{"a.txt": "alpha\n", "hidden.txt": "WITHHELD\n", "long.txt": strings.Repeat("123456789\n", 20000)}
	files["one.txt"] = strings.Repeat("x", 10000)
	files["log.txt"] = "key correct-\x1b[1mhorse-77\n"
	w := newWorld(t, files, modeltest.Script(steps...))
	w.env = []string{"HELIX_SANDBOX=1", "GEMINI_API_KEY=correct-horse-77"}
	run := w.run(w.agent("--no-test", "--deny", "read(hidden.txt)", "--allow-exec"))
	checkWellFormed(t, run.events(t))
	last := lastRequest(w)
	for i, c := range cases {
		if !strings.Contains(last.Results[i], c.want) || len(c.want) < 3 && last.Results[i] != c.want {
			t.Errorf("%s\ngave %.300q, want %q", c.code, last.Results[i], c.want)
		}
	}
	if strings.Contains(last.Body+run.out, "WITHHELD") || w.read("a.txt") != "alpha\n" {
		t.Error("a guard did not hold")
	}
}

func TestSubagentsWorkAtOnceAndApart(t *testing.T) {
	t.Parallel()
	var bothBegun sync.WaitGroup
	bothBegun.Add(2)
	main := modeltest.Script(modeltest.Do("delegate", `{"task":"a.txt"}`).And("delegate", `{"task":"b.txt"}`))
	w := newWorld(t, map[string]string{"a.txt": "BULK-A\n", "b.txt": "BULK-B\n"}, func(r modeltest.Request) modeltest.Step {
		switch {
		case slices.Contains(r.Tools, "delegate"):
			return main(r)
		case len(r.Results) > 0:
			return modeltest.Say("ANSWER " + r.Prompts[0])
		}
		bothBegun.Done()
		bothBegun.Wait()
		return modeltest.Say("MUSING").And("read_file", fmt.Sprintf(`{"path":%q}`, r.Prompts[0])).
			And("delegate", `{"task":"deeper"}`).And("call_skill", `{"name":"script.run","args":{"code":"await agent.fs.write({path:'c',content:''})"}}`)
	})
	run := w.run(w.agent("--no-test"))
	result := run.ended(t, protocol.StatusOK)
	events := run.events(t)
	checkWellFormed(t, events)

	slices.Sort(result.RetrievedFiles)
	if math.Abs(result.CostUSD-6*0.0075) > 1e-9 || len(result.ChangedFiles) > 0 || !slices.Equal(result.RetrievedFiles, []string{"a.txt", "b.txt"}) {
		t.Errorf("result: %+v", result)
	}
	if got := lastRequest(w).Results; !slices.Equal(got, []string{"ANSWER a.txt", "ANSWER b.txt"}) {
		t.Errorf("the model got %q", got)
	}
	toolOf := map[string]string{}
	var ended []string
	for _, event := range events {
		switch p := event.Payload().(type) {
		case protocol.ToolRequested:
			toolOf[p.Call] = toolOf[event.Parent] + "/" + p.Tool
		case protocol.ToolCompleted:
			ended = append(ended, fmt.Sprint(toolOf[p.Call], " ", p.OK))
		case protocol.TextDelta:
			if strings.Contains(p.Text, "MUSING") {
				t.Error("a subagent's words pass for the model's")
			}
		}
	}
	slices.Sort(ended)
	want := []string{"/delegate true", "/delegate/call_skill false", "/delegate/call_skill/write_file false", "/delegate/delegate false", "/delegate/read_file true"}
	if !slices.Equal(slices.Compact(ended), want) {
		t.Errorf("calls: %q", ended)
	}

	w.run(w.agent("--no-test", "--continue")).ended(t, protocol.StatusOK)
	if body := lastRequest(w).Body; !strings.Contains(body, "ANSWER a.txt") || strings.Contains(body, "BULK") || strings.Contains(body, "MUSING") {
		t.Errorf("the resumed conversation: %s", body)
	}
}
