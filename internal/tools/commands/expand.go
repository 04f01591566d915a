package commands

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/base/text"

	"github.com/helixcoder/helix/internal/base/shell"
)

var (
	// A script is !`command` at the start of a word, or a fence that opens with ```!.
	scripts = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?m)(^|\\s)(?:!`([^`\n]+)`|```! *\n((?s:.*?))\n\\s*```)")
	})
	// A placeholder is $0, $ARGUMENTS[0], $name or ${name}, unless a backslash comes first.
	// A price such as $0.50 is matched whole, and so names nothing.
	placeholders = text.Pattern(`\\?\$(?:ARGUMENTS\[\d+\]|\d+[.,]\d|\w+|\{\w+\})`)
)

// Script is a ! line. Its arguments reach it as variables, so they are never read as code.
type Script struct {
	Text string
	Args []string // $0 and on
	Env  map[string]string
}

// Expand returns the prompt. run returns what stands in the place of a script.
// Neither that nor an argument is expanded again.
func (c Command) Expand(workspace, arguments string, run func(Script) string) string {
	words, err := shell.Split(arguments)
	if err != nil { // as in "it's broken"
		words = strings.Fields(arguments)
	}
	v := values{words: words, names: c.doc.List("arguments"), env: map[string]string{
		"ARGUMENTS": arguments, "CLAUDE_PROJECT_DIR": workspace, "CLAUDE_SKILL_DIR": filepath.Dir(c.Path),
	}}
	var out strings.Builder
	body, done := c.doc.Body, 0
	for _, at := range scripts().FindAllStringSubmatchIndex(body, -1) {
		out.WriteString(placeholders().ReplaceAllStringFunc(body[done:at[3]], v.inProse))
		script := body[max(at[4], at[6]):max(at[5], at[7])] // of the two forms, the one that matched
		out.WriteString(run(Script{Text: placeholders().ReplaceAllStringFunc(script, v.inScript), Args: words, Env: v.env}))
		done = at[1]
	}
	out.WriteString(placeholders().ReplaceAllStringFunc(body[done:], v.inProse))
	if !v.used && arguments != "" {
		out.WriteString("\n\nARGUMENTS: " + arguments)
	}
	if filepath.Base(c.Path) == "SKILL.md" {
		out.WriteString("\n\nThe files of this skill are in " + filepath.Dir(c.Path))
	}
	return out.String()
}

// values are what placeholders stand for.
type values struct {
	words []string
	names []string // of the first words
	env   map[string]string
	used  bool // the prompt has taken in some of the arguments
}

// parse returns a placeholder's name, and the index of its word or -1.
func (v *values) parse(placeholder string) (name string, index int) {
	name = strings.Trim(strings.TrimPrefix(placeholder, "$ARGUMENTS["), "${}]")
	index, err := strconv.Atoi(name)
	if err != nil {
		index = slices.Index(v.names, name)
	}
	return name, index
}

func (v *values) inProse(placeholder string) string {
	literal, escaped := strings.CutPrefix(placeholder, `\`)
	name, index := v.parse(literal)
	value, isVariable := v.env[name]
	switch {
	case !isVariable && index < 0:
		return placeholder
	case escaped:
		return literal
	case isVariable:
		v.used = v.used || name == "ARGUMENTS"
		return value
	case index < len(v.words):
		v.used = true
		return v.words[index]
	case slices.Contains(v.names, name):
		return ""
	}
	return placeholder
}

// inScript rewrites the placeholders that a shell does not know.
func (v *values) inScript(placeholder string) string {
	name, index := v.parse(placeholder)
	if slices.Contains(v.names, name) || strings.HasPrefix(placeholder, "$ARGUMENTS[") {
		return fmt.Sprintf("${%d}", index)
	}
	return placeholder
}
