package render

import (
	"fmt"
	"testing"

	"github.com/helixcoder/helix/protocol"
)

func TestTheChatNumbersADiff(t *testing.T) {
	diff := "diff --git a/q.sql b/q.sql\nindex 1..2 100644\n--- a/q.sql\n+++ b/q.sql\n@@ -9,2 +9,2 @@\n keep\n--- a/comment\n+a line that is too long\n" +
		"@@ -40 +40,0 @@\n-gone\n--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+x\ry\n\\ No newline at end of file\n"
	want := `q.sql
   9   keep
  10 - -- a/comment
  10 + a line that is too
     +  long
   ⋮
  40 - gone
new
   1 + x⟦U+000D⟧y
\ No newline at end of file
`
	if got := (Style{Chat: true, Width: 30}).Diff(diff); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestInnerCallsAreNestedAndTheirReadsFolded(t *testing.T) {
	var calls Calls
	got := ""
	show := func(parent string, p protocol.Payload) { got += calls.Event(Style{Chat: true, Width: 80}, parent, p) }
	read := func(parent string, n int, failure string) {
		id := fmt.Sprint(parent, n)
		show(parent, protocol.ToolRequested{Call: id, Tool: "read_file", Class: protocol.ClassRead, Args: fmt.Appendf(nil, `{"path":"%d.go"}`, n)})
		show(parent, protocol.ToolCompleted{Call: id, Tool: "read_file", OK: failure == "", Error: failure, Summary: "3 lines"})
	}
	read("", 0, "")
	show("", protocol.ToolRequested{Call: "a", Tool: "delegate", Args: []byte(`{"task":"Find A"}`)})
	show("", protocol.ToolRequested{Call: "b", Tool: "delegate", Args: []byte(`{"task":"Find B"}`)})
	for n := range 7 {
		read("a", n, "")
	}
	read("a", 7, "no such file")
	read("b", 8, "")
	show("", protocol.ToolCompleted{Call: "a", OK: true})
	want := `→ read_file 0.go · 3 lines
→ delegate Find A
→ delegate Find B
  │ for: Find A
  │ → read_file 0.go · 3 lines
  │ → read_file 1.go · 3 lines
  │ → read_file 2.go · 3 lines
  │ → read_file 3.go · 3 lines
  │ → read_file 4.go · 3 lines
  │ → read_file 7.go
  │   ✗ read_file: no such file
  │ for: Find B
  │ → read_file 8.go · 3 lines
  │ and 2 more reads for: Find A
`
	if got != want {
		t.Errorf("got\n%s", got)
	}
}
