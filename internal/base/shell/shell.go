// Package shell converts between a command line and its words. It never runs a
// shell, and expands nothing: $, * and ~ are ordinary characters.
package shell

import (
	"errors"
	"fmt"
	"strings"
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
	var (
		argv   []string
		word   []byte
		inWord bool
		quote  byte
	)
	s := strings.TrimLeft(command, blanks)
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case quote != 0 && c == quote:
			quote = 0
		case c == '\\' && i+1 < len(s) && (quote == 0 || quote == '"' && strings.IndexByte("\"\\$`\n", s[i+1]) >= 0):
			if i++; s[i] != '\n' {
				word, inWord = append(word, s[i]), true
			}
		case quote != 0:
			word = append(word, c)
		case c == '\'' || c == '"':
			quote, inWord = c, true
		case strings.IndexByte(operators, c) >= 0:
			end := len(s) - len(strings.TrimLeft(s[i:], operators))
			return nil, needsShell(fmt.Sprintf("%q", s[i:min(end, i+2)]))
		case c == '\n' && strings.TrimLeft(s[i:], blanks) != "":
			return nil, needsShell("a second line")
		case c == '\n':
			i = len(s)
		case strings.IndexByte(blanks, c) < 0:
			word, inWord = append(word, c), true
		case inWord:
			argv, word, inWord = append(argv, string(word)), word[:0], false
		}
	}
	if quote != 0 {
		return nil, fmt.Errorf("the command has an unclosed %c quote", quote)
	}
	if inWord {
		argv = append(argv, string(word))
	}
	if len(argv) == 0 {
		return nil, errors.New("the command is empty")
	}
	return argv, nil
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
