package floor

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// script inspects every command in shell text, whether or not it would be reached.
func (in *inspector) script(text string) {
	if strings.Contains(text, Unknown) {
		in.fail(ErrOpaque)
	}
	if in.err != nil {
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		in.fail(fmt.Errorf("its shell text does not parse (%w); correct or simplify it", err))
		return
	}
	in.subshell(file.Stmts)
}

// subshell inspects statements whose changes of folder end with them.
func (in *inspector) subshell(statements []*syntax.Stmt) {
	dir := in.dir
	for _, statement := range statements {
		syntax.Walk(statement, in.visit)
	}
	in.dir = dir
}

func (in *inspector) visit(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.Subshell:
		in.subshell(n.Stmts)
		return false
	case *syntax.CmdSubst:
		in.subshell(n.Stmts)
		return false
	case *syntax.CallExpr:
		argv := make([]string, len(n.Args))
		for i, arg := range n.Args {
			argv[i] = literal(arg)
		}
		in.command(argv)
	case *syntax.ParamExp, *syntax.ForClause, *syntax.ArithmCmd, *syntax.ArithmExp, *syntax.LetClause, *syntax.TestClause, *syntax.CoprocClause:
		in.line.UsesVariables = true
	case *syntax.Assign:
		in.line.UsesVariables = true
		if n.Name != nil && n.Value != nil {
			in.variable(n.Name.Value, literal(n.Value))
		}
	case *syntax.Redirect:
		in.redirect(n.Op, literal(n.Word))
	case *syntax.FuncDecl:
		in.line.UsesVariables = true
		in.refuseIf(n.Name != nil && forks(n.Body, n.Name.Value), "it starts copies of itself without end")
		in.subshell([]*syntax.Stmt{n.Body})
		return false
	}
	return in.err == nil
}

func (in *inspector) redirect(op syntax.RedirOperator, target string) {
	switch op {
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc, syntax.DplIn:
	case syntax.RdrIn:
		in.read(target)
	default:
		isDescriptor := op == syntax.DplOut && strings.Trim(target, "0123456789-") == ""
		if !isDescriptor {
			in.write(target)
			in.line.Redirects = append(in.line.Redirects, in.resolve(target))
		}
	}
}

// forks reports whether the body of a function pipes into the function itself.
func forks(body *syntax.Stmt, name string) (found bool) {
	syntax.Walk(body, func(node syntax.Node) bool {
		if pipesInto(node, name) {
			found = true
		}
		_, nested := node.(*syntax.FuncDecl)
		return !nested
	})
	return found
}

func pipesInto(node syntax.Node, program string) bool {
	pipe, ok := node.(*syntax.BinaryCmd)
	if !ok || pipe.Op != syntax.Pipe {
		return false
	}
	call, ok := pipe.Y.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && call.Args[0].Lit() == program
}

// literal returns a word without its quoting, with Unknown for each expansion.
func literal(word *syntax.Word) string {
	// SplitBraces puts in nodes that Walk does not know, so it gets a copy.
	split := syntax.Word{Parts: slices.Clone(word.Parts)}
	syntax.SplitBraces(&split)
	var b strings.Builder
	unquote(&b, split.Parts, false)
	return b.String()
}

func unquote(b *strings.Builder, parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			for i := 0; i < len(p.Value); i++ {
				if startsWithEscape(p.Value[i:], quoted) {
					i++
				}
				b.WriteByte(p.Value[i])
			}
		case *syntax.SglQuoted:
			if p.Dollar && strings.Contains(p.Value, `\`) {
				b.WriteString(Unknown)
			} else {
				b.WriteString(p.Value)
			}
		case *syntax.DblQuoted:
			unquote(b, p.Parts, true)
		case *syntax.ProcSubst:
			b.WriteString("/dev/fd/" + Unknown)
		default:
			b.WriteString(Unknown)
		}
	}
}

// startsWithEscape reports whether the shell drops a backslash at the start of
// s. Between double quotes it does so only before a few characters.
func startsWithEscape(s string, quoted bool) bool {
	if len(s) < 2 || s[0] != '\\' {
		return false
	}
	return !quoted || strings.ContainsAny(s[1:2], "$`\"\\")
}
