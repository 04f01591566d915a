package shell

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// builtIns are the commands that only a shell has.
var builtIns = []string{".", ":", "alias", "cd", "command", "eval", "exec", "exit", "set", "source", "type", "ulimit", "umask", "unset", "wait"}

// Needed reports whether a shell would do more with a command line than [Split]
// does: start several programs, redirect, set a variable, or expand a word.
func Needed(command string) (bool, error) {
	if len(command) > MaxCommand || strings.ContainsRune(command, 0) {
		return false, nil // Split says why it is no command
	}
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(command), "")
	if err != nil {
		return false, fmt.Errorf("the command does not parse as shell text: %w", err)
	}
	needed := len(file.Stmts) > 1
	syntax.Walk(file, func(node syntax.Node) bool {
		needed = needed || !isPlain(node)
		return !needed
	})
	return needed, nil
}

func isPlain(node syntax.Node) bool {
	switch n := node.(type) {
	case nil, *syntax.File, *syntax.Lit:
		return true
	case *syntax.Stmt:
		return !n.Negated && !n.Semicolon.IsValid()
	case *syntax.CallExpr:
		return len(n.Args) > 0 && !slices.Contains(builtIns, n.Args[0].Lit())
	case *syntax.Word:
		return !expands(n)
	case *syntax.SglQuoted:
		return !n.Dollar
	case *syntax.DblQuoted:
		return !n.Dollar
	}
	return false
}

// expands reports whether a word has a wildcard, a tilde or braces outside quotes.
func expands(word *syntax.Word) bool {
	for i, part := range word.Parts {
		bare, ok := part.(*syntax.Lit)
		if ok && (strings.ContainsAny(bare.Value, "*?[") || i == 0 && strings.HasPrefix(bare.Value, "~")) {
			return true
		}
	}
	split := syntax.Word{Parts: slices.Clone(word.Parts)}
	syntax.SplitBraces(&split)
	return slices.ContainsFunc(split.Parts, func(part syntax.WordPart) bool {
		_, braces := part.(*syntax.BraceExp)
		return braces
	})
}
