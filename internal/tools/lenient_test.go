package tools

import (
	"encoding/json"
	"testing"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/policy"
)

// slips are calls with a slip of form, and what they are taken for. "" is a refusal.
var slips = []struct{ tool, given, want string }{
	{"read_file", `{"file_path":"a","offset":"2","limit":" 1 "}`, `{"limit":1,"offset":2,"path":"a"}`},
	{"read_file", `{"filePath":"a","offset":null,"limit":""}`, `{"path":"a"}`},
	{"edit_file", `{"path":"a","old_string":"one","new_string":"","replace_all":"False","extra":[]}`, `{"all":false,"new":"","old":"one","path":"a"}`},
	{"edit_file", `{"path":"a","edits":[{"oldText":"one","newText":"1"},{"oldText":"two","newText":"2"}]}`, `{"edits":[{"new":"1","old":"one"},{"new":"2","old":"two"}],"path":"a"}`},
	{"write_file", `{"path":"b.json","content":{"z":1,"a":"<"}}`, `{"content":"{\n  \"z\": 1,\n  \"a\": \"<\"\n}\n","path":"b.json"}`},
	{"list_files", `{"pattern":"*.go"}`, `{"glob":"*.go"}`},
	{"search_files", `{"query":"one","include":"a","-C":"1"}`, `{"context":1,"glob":"a","pattern":"one"}`},
	{"search_files", `{"pattern":"ONE","-i":true,"-n":true,"output_mode":"content","head_limit":5}`, `{"ignore_case":true,"limit":5,"pattern":"ONE"}`},
	{"read_file", `{"path":"a","start_line":2,"end_line":"4"}`, `{"limit":3,"offset":2,"path":"a"}`},
	{"run_command", `{"cmd":["echo","a b"],"timeout":120000,"description":"greet"}`, `{"command":"echo 'a b'","timeout_s":120}`},
	{"run_command", `{"command":"true","timeout":30}`, `{"command":"true","timeout_s":30}`},
	{"delegate", `{"description":"look","prompt":"find a","subagent_type":"Explore"}`, `{"agent":"Explore","task":"find a"}`},

	{"read_file", `{"path":"a","file_path":"b"}`, ""},
	{"read_file", `{"path":"a","limit":1,"end_line":2}`, ""},
	{"read_file", `{"file":"a","file_path":"b"}`, ""},
	{"read_file", `{"path":"a","encoding":"latin1"}`, ""},
	{"write_file", `{"path":"b","content":null}`, ""},
	{"write_file", `{"path":"b","content":["x"]}`, ""},
	{"write_file", `{"path":"b","content":"x","append":true}`, ""},
	{"edit_file", `{"path":"a","old":"one","new":"1","all":"maybe"}`, ""},
}

func TestSlipsOfFormAreForgivenAndSlipsOfMeaningAreNot(t *testing.T) {
	for _, c := range slips {
		b := newBench(t, files{"a": "one\ntwo\n"}, policy.Config{AllowExec: true})
		step := b.caller.Prepare(t.Context(), model.Call{Name: c.tool, Args: json.RawMessage(c.given)})
		o := step.Run(t.Context(), &parents{})
		if o.Failed != (c.want == "") || !o.Failed && string(step.Args) != c.want {
			t.Errorf("%s %s was taken for %s: %s", c.tool, c.given, step.Args, o.Output)
		}
	}
}

func FuzzForgive(f *testing.F) {
	for _, c := range slips {
		f.Add(c.given)
	}
	op, _ := newBench(f, nil, policy.Config{}).direct.Lookup("fs.patch")
	f.Fuzz(func(t *testing.T, args string) {
		if mended := forgive(json.RawMessage(args), op.InputSchema); json.Valid([]byte(args)) && !json.Valid(mended) {
			t.Errorf("%q became %q", args, mended)
		}
	})
}
