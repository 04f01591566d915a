// Package shell converts between a command line and its words. It never runs a
// shell, and expands nothing: $, * and ~ are ordinary characters.
package shell

import (
	"errors"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// MaxCommand is the size in bytes of the longest command that Split accepts.
const MaxCommand = 1 << 20

const (
	blanks    = " \t\r\n"
	operators = "&|;<>"
)

// Split returns the words of command, of which there is at least one. Quotes and
// backslashes work as in a POSIX shell. What only a shell could carry out, such
// as a pipe or a second line, is an error rather than a surprising argument.
func Split(command string) ([]string, error) {
	if len(command) > MaxCommand {
		return nil, fmt.Errorf("the command is longer than %d bytes: put it in a script", MaxCommand)
	}
	if strings.ContainsRune(command, 0) {
		return nil, errors.New("the command contains a NUL byte")
	}
	command = strings.TrimLeft(command, blanks)
	var argv []string
	end := 0 // of the last word
	parser := syntax.NewParser(syntax.Variant(syntax.LangPOSIX))
	for word, err := range parser.WordsSeq(strings.NewReader(withoutExpansions(command))) {
		if err != nil {
			return nil, explain(command, end, err)
		}
		if breaksLine(command[end:word.Pos().Offset()]) {
			return nil, needsShell("a second line")
		}
		argv = append(argv, unquote(command, word))
		end = int(word.End().Offset())
	}
	if len(argv) == 0 {
		return nil, errors.New("the command is empty")
	}
	return argv, nil
}

// withoutExpansions masks all but blanks, quoting and operators, byte for byte, so
// that the parser sees no expansion or comment. Words are cut from the original.
func withoutExpansions(command string) string {
	masked := []byte(command)
	for i, c := range masked {
		switch {
		case c == '\r':
			masked[i] = ' '
		case strings.IndexByte(blanks+operators+`'"\`, c) < 0:
			masked[i] = '_'
		}
	}
	return string(masked)
}

// breaksLine reports whether a line ends before the first word of s.
func breaksLine(s string) bool {
	joined := strings.ReplaceAll(s, "\\\n", "")
	return strings.HasPrefix(strings.TrimLeft(joined, " \t\r"), "\n")
}

func unquote(command string, word *syntax.Word) string {
	var out strings.Builder
	for _, part := range word.Parts {
		source := command[part.Pos().Offset():part.End().Offset()]
		switch part.(type) {
		case *syntax.SglQuoted:
			out.WriteString(source[1 : len(source)-1])
		case *syntax.DblQuoted:
			out.WriteString(unescape(source[1:len(source)-1], true))
		default:
			out.WriteString(unescape(source, false))
		}
	}
	return out.String()
}

// unescape removes backslashes, which in double quotes escape only a few characters.
func unescape(s string, quoted bool) string {
	var out strings.Builder
	for {
		before, after, _ := strings.Cut(s, `\`)
		if after == "" {
			return out.String() + s
		}
		out.WriteString(before)
		if quoted && !strings.Contains("\"\\$`\n", after[:1]) {
			out.WriteByte('\\')
		}
		out.WriteString(strings.TrimSuffix(after[:1], "\n"))
		s = after[1:]
	}
}

// explain words the parser's complaint about what follows the offset end.
func explain(command string, end int, err error) error {
	parseErr, ok := errors.AsType[syntax.ParseError](err)
	if !ok {
		return err
	}
	at := int(parseErr.Pos.Offset())
	if breaksLine(command[end:at]) {
		return needsShell("a second line")
	}
	if parseErr.Incomplete {
		return fmt.Errorf("the command has an unclosed %c quote", command[at])
	}
	rest := command[at:]
	size := len(rest) - len(strings.TrimLeft(rest, operators))
	return needsShell(fmt.Sprintf("%q", rest[:min(size, 2)]))
}

func needsShell(what string) error {
	return fmt.Errorf("%s needs a shell, and commands run without one: wrap the command as sh -c '...'", what)
}

// Join returns a command that Split, and a POSIX shell, read as the words argv.
func Join(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		assigns := i == 0 && strings.Contains(word, "=")
		if word == "" || assigns || strings.ContainsAny(word, blanks+operators+"'\"\\$`*?[]{}()#~!") {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		words[i] = word
	}
	return strings.Join(words, " ")
}
