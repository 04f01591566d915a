// Package commands makes a prompt of a command file and its arguments, in the
// way of Claude Code. docs/commands.md gives the format.
package commands

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/frontmatter"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/tools/plugins"
)

// Command is a file that has been read.
type Command struct {
	plugins.CommandFile
	doc frontmatter.Document
}

// All returns the commands that the user can call, without those that cannot be read.
func All(c plugins.Config) (all []Command) {
	for _, file := range plugins.CommandFiles(c) {
		if command, err := load(file); err == nil {
			all = append(all, command)
		}
	}
	return all
}

// Find returns the command that a prompt starts with, or nil. One in a folder
// answers to its last name too.
func Find(c plugins.Config, prompt string) (_ *Command, arguments string, err error) {
	prompt = strings.TrimSpace(prompt)
	if !strings.HasPrefix(prompt, "/") {
		return nil, "", nil
	}
	word := strings.Fields(prompt)[0]
	files := plugins.CommandFiles(c)
	i := slices.IndexFunc(files, func(f plugins.CommandFile) bool { return f.Name == word[1:] })
	if i < 0 {
		i = slices.IndexFunc(files, func(f plugins.CommandFile) bool { return strings.HasSuffix(f.Name, ":"+word[1:]) })
	}
	if i < 0 {
		return nil, "", nil
	}
	command, err := load(files[i])
	return &command, strings.TrimSpace(prompt[len(word):]), err
}

func load(file plugins.CommandFile) (Command, error) {
	content, err := file.Read()
	c := Command{file, frontmatter.Parse(content)}
	switch {
	case err != nil:
		return c, fmt.Errorf("%s cannot be used: %w", file.Path, err)
	case c.doc.Is("user-invocable", false):
		return c, fmt.Errorf("%s is only for the model: take out its user-invocable to call it", file.Path)
	case c.doc.Body == "":
		return c, fmt.Errorf("%s holds no prompt: write one below its fields", file.Path)
	}
	return c, nil
}

// Description is one line, by default the first of the prompt.
func (c Command) Description() string {
	first, _, _ := strings.Cut(c.doc.Body, "\n")
	return text.Line(cmp.Or(c.doc.Field("description"), strings.TrimLeft(first, "# ")), 200)
}

// Hint says what arguments it takes.
func (c Command) Hint() string { return text.Line(c.doc.Field("argument-hint"), 200) }

// Powers spells out all that the file does beyond being a prompt, for the user
// to trust. It is empty for most files.
func (c Command) Powers() string {
	var out strings.Builder
	for _, rule := range c.Rules() {
		fmt.Fprintf(&out, "allows %s\n", text.Reveal(rule))
	}
	for _, match := range scripts().FindAllStringSubmatch(c.doc.Body, -1) {
		fmt.Fprintf(&out, "runs   %s\n", strings.ReplaceAll(text.Reveal(match[2]+match[3]), "\n", "\n       "))
	}
	return out.String()
}

// Rules returns allowed-tools as allow rules. Reading needs none.
func (c Command) Rules() (rules []string) {
	names := map[string]string{"Bash": "exec.run", "Edit": "edit_file", "Write": "write_file", "WebFetch": "network"}
	patterns := strings.NewReplacer(":*)", " *)", "(domain:", "(")
	for _, item := range c.doc.List("allowed-tools") {
		tool, _, _ := strings.Cut(item, "(")
		if name, ok := names[tool]; ok && item != "Bash" {
			rules = append(rules, name+patterns.Replace(item[len(tool):]))
		} else if rest, ok := strings.CutPrefix(item, "mcp__"); ok {
			server, op, _ := strings.Cut(rest, "__")
			rules = append(rules, server+"."+cmp.Or(op, "*"))
		}
	}
	return rules
}
