package verify

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// shellCommand is a simple command in a script.
type shellCommand struct {
	words      []string // its assignments and the targets of its redirections included
	redirected bool     // or in a pipe
}

// shellCommands returns the commands of a script. Of one that does not parse, it
// returns the words of each line.
func shellCommands(script string) []shellCommand {
	var commands []shellCommand
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		for line := range strings.Lines(script) {
			words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'`();&|<>", r) })
			commands = append(commands, shellCommand{words: words, redirected: true})
		}
		return commands
	}
	var pipeEnd syntax.Pos
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			isPipe := node.Op == syntax.Pipe || node.Op == syntax.PipeAll
			if isPipe && node.End().After(pipeEnd) {
				pipeEnd = node.End()
			}
		case *syntax.Stmt:
			redirected := len(node.Redirs) > 0 || pipeEnd.After(node.Pos())
			commands = append(commands, shellCommand{words: ownWords(node), redirected: redirected})
		}
		return true
	})
	return commands
}

// ownWords returns the words of a statement, without those of the statements inside it.
func ownWords(statement *syntax.Stmt) (words []string) {
	syntax.Walk(statement, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			return node == statement
		case *syntax.Assign:
			if node.Name != nil && node.Value != nil {
				words = append(words, node.Name.Value+"="+literal(node.Value.Parts))
			}
			return node.Value == nil
		case *syntax.Word:
			words = append(words, literal(node.Parts))
			return false
		}
		return true
	})
	return words
}

// literal returns the text of a word. An expansion stands for the current folder,
// which is right for the usual "$dir/check.sh".
func literal(parts []syntax.WordPart) string {
	var b strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.WriteString(part.Value)
		case *syntax.SglQuoted:
			b.WriteString(part.Value)
		case *syntax.DblQuoted:
			b.WriteString(literal(part.Parts))
		default:
			b.WriteString(".")
		}
	}
	return b.String()
}
