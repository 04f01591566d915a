// Package demo is a sample project and a scripted model, with which the real
// engine shows what it does, with no key, network or toolchain.
package demo

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/helixcoder/helix/internal/model"
)

const (
	// Provider stands for the demo in events.
	Provider = "demo"
	// Name stands for its model.
	Name = "scripted"
	// Test is the sample project's test command. It uses only shell built-ins.
	Test = "/bin/sh test.sh"
	// File is the one that the model reads and edits.
	File = "greet.sh"
)

// Info gives the scripted model a price, so that the cost meter has something to show.
var Info = model.Info{Priced: true, Price: model.Price{Input: 3, Output: 15}, Window: 200_000}

const source = `# greet NAME prints a greeting.
greet() {
	echo "Hello, $1!"
}
`

const tests = `. ./greet.sh
status=0
check() {
	if [ "$3" = "$4" ]; then
		echo "ok $1 - $2"
	else
		echo "not ok $1 - $2"
		echo "# got '$3', want '$4'"
		status=1
	fi
}
echo "TAP version 13"
echo "1..3"
check 1 "greets by name" "$(greet Ada)" "Hello, Ada!"
check 2 "greets with no name" "$(greet)" "Hello, stranger!"
check 3 "greets with an empty name" "$(greet '')" "Hello, stranger!"
exit $status
`

// Model returns the scripted model. Whatever it is asked, apart from the example
// suite's tasks, it reads the file, makes an edit that falls short and, once the
// tests have said so, the right one.
func Model() model.Model { return scripted{} }

type scripted struct{}

type line struct {
	say, tool string
	args      map[string]string
}

func script() []line {
	return []line{
		{"I will start with the function under test.", "read_file", map[string]string{"path": File}},
		{"It never checks for a missing name. I will add a default.", "edit_file", map[string]string{"path": File, "old": "$1", "new": "${1-stranger}"}},
		{say: "greet now has a default name."},
		{"That default misses a name that is set but empty.", "edit_file", map[string]string{"path": File, "old": "${1-stranger}", "new": "${1:-stranger}"}},
		{say: `Fixed: greet says "stranger" when the name is missing or empty.`},
	}
}

// Stream keeps no state: its place in the script follows from the conversation.
func (scripted) Stream(ctx context.Context, req model.Request, onText func(string)) (model.Reply, error) {
	lines := exampleScript(req.Messages[0].Text)
	if lines == nil {
		lines = script()
	}
	turn := 0
	refused := false
	sent := len(req.System)
	for _, m := range req.Messages {
		sent += len(m.Text)
		if m.Role == model.Assistant {
			turn++
		}
		for _, result := range m.Results {
			sent += len(result.Output)
			refused = refused || result.Failed
		}
	}
	for _, tool := range req.Tools {
		sent += len(tool.Description) + len(tool.Schema)
	}
	next := lines[min(turn, len(lines)-1)]
	if refused {
		next = line{say: "My edit was not applied, so I have stopped."}
	}
	for word := range strings.SplitAfterSeq(next.say, " ") {
		onText(word)
	}
	reply := model.Reply{Message: model.Message{Role: model.Assistant, Text: next.say}}
	args, err := json.Marshal(next.args)
	if next.tool != "" {
		reply.Message.Calls = []model.Call{{Name: next.tool, Args: args}}
	}
	reply.Usage = model.Usage{Input: int64(sent / 4), Output: int64((len(next.say) + len(args)) / 4)}
	return reply, errors.Join(err, ctx.Err())
}
