package floor

import (
	"slices"
	"strings"
)

// arguments are a command's words, read as getopt would.
type arguments struct {
	options      []option
	operands     []string
	beforeDashes int // how many operands came before "--"; -1 without one
}

type option struct{ name, value string }

// parse reads options wherever they stand. valued lists, with spaces between
// them, the options that take a value.
func parse(args []string, valued string) arguments { return read(args, valued, false) }

// parseLeading is parse for a program whose options end at its first operand.
func parseLeading(args []string, valued string) arguments { return read(args, valued, true) }

// optionValues returns the values given to the named options.
func optionValues(args []string, names string) []string { return parse(args, names).values(names) }

func read(args []string, valued string, leading bool) arguments {
	a := arguments{beforeDashes: -1}
	for len(args) > 0 {
		arg := args[0]
		isOperand := arg == "-" || !strings.HasPrefix(arg, "-")
		if isOperand && leading {
			break
		}
		args = args[1:]
		if arg == "--" {
			a.beforeDashes = len(a.operands)
			break
		}
		if isOperand {
			a.operands = append(a.operands, arg)
			continue
		}
		if a.add(arg, valued) && len(args) > 0 {
			a.options[len(a.options)-1].value = args[0]
			args = args[1:]
		}
	}
	a.operands = append(a.operands, args...)
	return a
}

// add takes a long option or a cluster of short ones, and reports whether the
// next word is the value of the last.
func (a *arguments) add(arg, valued string) (wantsValue bool) {
	if strings.HasPrefix(arg, "--") {
		name, value, attached := strings.Cut(arg, "=")
		a.options = append(a.options, option{name, value})
		return !attached && oneOf(name, valued)
	}
	for i := 1; i < len(arg); i++ {
		name := "-" + arg[i:i+1]
		if oneOf(name, valued) {
			a.options = append(a.options, option{name, arg[i+1:]})
			return i+1 == len(arg)
		}
		a.options = append(a.options, option{name: name})
	}
	return false
}

// values returns a value for each use of any of the named options. As in git
// and the GNU tools, a long option may be cut short.
func (a arguments) values(names string) []string {
	var values []string
	for _, o := range a.options {
		for name := range strings.FieldsSeq(names) {
			isCutShort := len(o.name) > 2 && strings.HasPrefix(name, o.name)
			if o.name == name || isCutShort {
				values = append(values, o.value)
				break
			}
		}
	}
	return values
}

func (a arguments) has(names string) bool { return len(a.values(names)) > 0 }

// verb returns the first operand, if there is one.
func (a arguments) verb() string {
	if len(a.operands) == 0 {
		return ""
	}
	return a.operands[0]
}

// after returns the operands but the first n.
func (a arguments) after(n int) []string { return a.operands[min(n, len(a.operands)):] }

func (a arguments) anyOperand(test func(string) bool) bool {
	return slices.ContainsFunc(a.operands, test)
}

// oneOf reports whether word is in a list with spaces between its items.
func oneOf(word, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}
