package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/tools/hooks"
	"github.com/helixcoder/helix/internal/tools/plugins"
)

// A hookedTool is an operation as hooks know it: by Claude Code's name for it
// and for its fields.
type hookedTool struct {
	name   string
	fields map[string]string
}

var hookedTools = map[string]hookedTool{
	"fs.read":       {"Read", map[string]string{"path": "file_path"}},
	"fs.write":      {"Write", map[string]string{"path": "file_path"}},
	"fs.edit":       {"Edit", map[string]string{"path": "file_path", "old": "old_string", "new": "new_string", "all": "replace_all"}},
	"fs.patch":      {"Edit", map[string]string{"path": "file_path"}},
	"fs.list":       {"Glob", map[string]string{"glob": "pattern"}},
	"fs.search":     {name: "Grep"},
	"exec.run":      {name: "Bash"},
	"http.fetch":    {name: "WebFetch"},
	"http.json":     {name: "WebFetch"},
	"tool.delegate": {"Agent", map[string]string{"task": "prompt", "agent": "subagent_type"}},
}

// beforeUse lets the hooks refuse a call that the policy has let pass, ask for a
// gate, or change its arguments. A changed call is judged anew.
func (c *call) beforeUse(ctx context.Context) (gate bool, err error) {
	if !c.Hooks.Has(hooks.PreToolUse) {
		return false, nil
	}
	answer := c.Hooks.Fire(ctx, c.event(hooks.PreToolUse))
	c.hookNotes = append(c.hookNotes, answer.Context)
	if answer.Objection != "" {
		return false, denial{errors.New("a hook of the user's refused this call: " + answer.Objection)}
	}
	if answer.Input == nil {
		return answer.Ask, nil
	}
	args := forgive(answer.Input, c.op.InputSchema)
	if err := c.decode(args); err != nil {
		return false, fmt.Errorf("a hook gave this call arguments that do not fit: %s", err.Error())
	}
	c.hookNotes = append(c.hookNotes, "The call's arguments were changed to "+string(args))
	c.Hooks.Warn(fmt.Sprintf("a hook changed the arguments of %s to %s", c.asked.Name, text.Line(c.Box.safe(string(args)), 300)))
	c.asked.Args = args // for the gate
	if c.asked.Name == callSkill.Name {
		c.asked.Args = fmt.Appendf(nil, `{"name":%q,"args":%s}`, c.op.Name, args)
	}
	c.plan, err = c.judge()
	return answer.Ask, err
}

// afterUse runs the hooks of a call that worked, and adds to its outcome all that hooks have said.
func (c *call) afterUse(ctx context.Context, o *Outcome) {
	if !o.Failed && c.Hooks.Has(hooks.PostToolUse) {
		event := c.event(hooks.PostToolUse)
		event.Response = &hooks.Response{Success: true, FilePath: c.filePath(), Stdout: c.Box.safe(o.Output)}
		written := c.lastWritten()
		answer := c.Hooks.Fire(ctx, event)
		c.hookNotes = append(c.hookNotes, answer.Objection, answer.Context)
		o.Doubtful = o.Doubtful || answer.Objection != ""
		if !c.lastWritten().Equal(written) {
			c.hookNotes = append(c.hookNotes, "The file was rewritten, as by a formatter: read it before you change it again.")
		}
	}
	for _, note := range c.hookNotes {
		if note != "" {
			o.Output += "\n[hook] " + note
		}
	}
}

// lastWritten is the time of the file whose content the call changes, if any.
func (c *call) lastWritten() time.Time {
	if c.change == nil {
		return time.Time{}
	}
	info, err := c.Box.root.Stat(c.change.Path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// filePath is the absolute path of the file that a call really reaches, or empty.
func (c *call) filePath() string {
	if len(c.targets) == 0 {
		return ""
	}
	return filepath.Join(c.Box.config.Workspace, c.targets[0])
}

// event describes the call as Claude Code would its nearest one.
func (c *call) event(name string) hooks.Event {
	as := hookedTools[c.op.Name]
	var own map[string]json.RawMessage
	_ = json.Unmarshal(c.request.Args, &own) // helm has parsed them
	if path := c.filePath(); path != "" && own["path"] != nil {
		own["path"] = encode(path)
	}
	input := map[string]json.RawMessage{}
	for field, value := range own {
		input[cmp.Or(as.fields[field], field)] = encodeAgain(value)
	}
	if command := c.asCommand(); command != "" {
		as.name = "Bash"
		input["command"] = encode(command)
	}
	if c.tool == pluginOperation {
		skill, tool, _ := strings.Cut(c.op.Name, ".")
		as.name = "mcp__" + serverOf(skill) + "__" + tool
	}
	var command string
	_ = json.Unmarshal(input["command"], &command)
	ownName := cmp.Or(c.tool.name, c.op.Name)
	tool := cmp.Or(as.name, ownName)
	return hooks.Event{Name: name, Names: []string{tool, ownName}, Subject: cmp.Or(command, c.filePath()), Tool: tool, Input: input, Call: c.asked.ID}
}

// serverOf returns the user's name for the MCP server of a skill: the server git
// is the skill mcp_git, since a built-in one has that name.
func serverOf(skill string) string {
	server := strings.TrimPrefix(skill, "mcp_")
	if plugins.Names(map[string]plugins.Server{server: {}})[0] == skill {
		return server
	}
	return skill
}

// encodeAgain drops the needless escapes in a string, which would hide it from a hook's grep.
func encodeAgain(value json.RawMessage) json.RawMessage {
	var s string
	if json.Unmarshal(value, &s) != nil || string(value) == "null" {
		return value
	}
	return encode(s)
}

// asCommand is the command that Claude Code would run in the place of an
// operation that it lacks, since that is where a guard looks for it.
func (c *call) asCommand() string {
	if verb, isGit := strings.CutPrefix(c.op.Name, "git."); isGit {
		return shell.Join(append([]string{"git", verb}, c.Paths...))
	}
	if program := map[string]string{"fs.remove": "rm", "fs.rename": "mv"}[c.op.Name]; program != "" {
		return shell.Join(append([]string{program}, c.targets...))
	}
	return ""
}
