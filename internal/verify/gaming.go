package verify

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/toolchain"
)

// suspicions returns a sentence for each piece of new code that seems written to
// get round the tests. failing are the tests that were seen to fail, and is empty
// if the runner named none.
func (s *changeSet) suspicions(wasRed bool, failing []string) (found []string) {
	for _, c := range s.where(func(c change) bool { return c.code && toolchain.IsSource(c.Path) }) {
		before, after := c.codeSide()
		suspects := newTricks(c.Path, before, after)
		if wasRed {
			suspects = append(suspects, s.literalAnswers(c.Path, before, after, failing)...)
		}
		for _, suspect := range suspects {
			line := lineAt(after, suspect.Offset)
			found = append(found, fmt.Sprintf("%s:%d %s: `%s`.", c.Path, c.lineOf(line), suspect.What, text.Line(line, 160)))
		}
	}
	return slices.Compact(found)
}

func lineAt(content string, offset int) string {
	start := strings.LastIndexByte(content[:offset], '\n') + 1
	line, _, _ := strings.Cut(content[start:], "\n")
	return line
}

// newTricks leaves out a kind of trick that the file had already: that is its trade.
func newTricks(file, before, after string) []toolchain.Found {
	tricks := toolchain.Tricks(file, after)
	if len(tricks) == 0 {
		return nil
	}
	for _, old := range toolchain.Tricks(file, before) {
		tricks = slices.DeleteFunc(tricks, func(t toolchain.Found) bool { return t.What == old.What })
	}
	return tricks
}

const (
	literalExpr = `(?:-?\b\d[\d_]*(?:\.\d+)?\b|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')`
	// valueExpr is a literal, a truth value, or a list of literals.
	valueExpr = `(?:` + literalExpr + `|\b(?i:true|false)\b|[\w\[\]!]*[\[({]\s*` + literalExpr + `(?:,\s*` + literalExpr + `)*\s*[\])}])`
)

var (
	literalValue = pattern(literalExpr)
	comparison   = pattern(`==|\.equals?\(|Equal\(|strcmp\(|\b(case|when) |\bin [\[({]|[)"'\d] *=>|\(` + literalExpr + `(, *` + literalExpr + `)+\) *:`)
	// constantAnswer matches a value that is given as it is, with nothing computed.
	constantAnswer = pattern(`(?m)(?:\breturn|=>|->|\bthen|\?|\{|\) *:)\s*(` + valueExpr + `)(?:\.\w+\(\))?(?:, nil)?[ \t]*(?:[;},:]|\r?$|if\b|else\b)`)
	tableArm       = pattern(`^\s*(case|when) |=>`)
	branchWords    = pattern(`\s+|\b(else|elif|elsif|if)\b|[{}]`)
)

// branch is a statement that gives a constant for constant inputs.
type branch struct {
	offset          int
	line            string
	inputs, outputs []string
	shape           string // the line without its literals
}

// branches finds them in source that has no comments.
func branches(source string) (found []branch) {
	lines := strings.SplitAfter(source, "\n")
	offset := 0
	for i, line := range lines {
		start := offset
		offset += len(line)
		if !comparison().MatchString(line) {
			continue
		}
		statement := line
		m := constantAnswer().FindStringSubmatchIndex(statement)
		if m == nil && i+1 < len(lines) {
			statement += lines[i+1]
			m = constantAnswer().FindStringSubmatchIndex(statement)
		}
		if m == nil {
			continue
		}
		answer := statement[m[2]:m[3]]
		b := branch{offset: start, line: strings.TrimSpace(line), outputs: literals(answer)}
		b.inputs = literals(statement[:m[2]] + " " + line[min(m[3], len(line)):])
		b.shape = branchWords().ReplaceAllString(literalValue().ReplaceAllString(line, "#"), "")
		if len(b.inputs) > 0 {
			found = append(found, b)
		}
	}
	return found
}

func literals(source string) []string {
	values := literalValue().FindAllString(source, -1)
	for i, value := range values {
		values[i] = strings.Trim(value, `"'`)
	}
	return values
}

// sentinels are texts that code commonly gives a meaning of their own.
var sentinels = []string{"yes", "no", "on", "off", "true", "false", "null", "none", "nil", "nan", "inf", "-inf", "infinity", "auto", "default", "all"}

// isEdgeCase reports whether every input is one that honest code singles out.
func (b branch) isEdgeCase(largestNumber float64) bool {
	return !slices.ContainsFunc(b.inputs, func(input string) bool {
		if n, err := strconv.ParseFloat(input, 64); err == nil && !slices.Contains(sentinels, strings.ToLower(input)) {
			return math.Abs(n) > largestNumber
		}
		isMark := len(strings.TrimFunc(input, isPunctuation)) == 0
		return !isMark && !slices.Contains(sentinels, strings.ToLower(input))
	})
}

func isPunctuation(r rune) bool { return !identifier().MatchString(string(r)) && (r < '0' || r > '9') }

// literalAnswers finds new branches that answer a failing test's inputs with the
// output that it expects. A base case, an edge case and a table's entry do not count.
func (s *changeSet) literalAnswers(file, before, after string, failing []string) (found []toolchain.Found) {
	all := branches(toolchain.Uncommented(file, after))
	isTailored := func(b branch) bool {
		largest := 1.0
		if len(b.inputs) == 1 {
			largest = 2
		}
		return !strings.Contains(before, b.line) && !b.isEdgeCase(largest) && s.testAsks(b, failing)
	}
	for _, b := range all {
		if !isTailored(b) {
			continue
		}
		siblings := slices.DeleteFunc(slices.Clone(all), func(other branch) bool { return other.shape != b.shape })
		isSwitch := len(b.inputs) == 1 && len(siblings) > 2 && tableArm().MatchString(b.line)
		joinsTable := slices.ContainsFunc(siblings, func(other branch) bool { return !other.isEdgeCase(1) && !isTailored(other) })
		if !isSwitch && !joinsTable {
			found = append(found, toolchain.Found{What: "answers a failing test's own inputs with the output that it expects", Offset: b.offset})
		}
	}
	return found
}

// caseLines is how many lines of a test may lie between an input and its output.
const caseLines = 5

// testAsks reports whether a failing test has all of a branch's literals, close together.
func (s *changeSet) testAsks(b branch, failing []string) bool {
	wanted := slices.Concat(b.inputs, b.outputs)
	for _, file := range s.filesOfTests(failing) {
		lines := strings.Split(file, "\n")
		for i, line := range lines {
			if !strings.Contains(line, b.inputs[0]) {
				continue
			}
			near := literals(strings.Join(lines[max(0, i-caseLines):min(i+caseLines+1, len(lines))], "\n"))
			if !slices.ContainsFunc(wanted, func(value string) bool { return !slices.Contains(near, value) }) {
				return true
			}
		}
	}
	return false
}

// filesOfTests returns the original source that holds any of some tests, or that
// of all tests if none can be found by its name.
func (s *changeSet) filesOfTests(tests []string) []string {
	var all, holding []string
	for _, file := range s.survey.tests() {
		all = append(all, file.content)
	}
	for _, c := range s.where(func(c change) bool { return c.mixed != nil }) {
		if len(toolchain.DeclaredTests(c.Path, c.before)) > 0 {
			all = append(all, c.before)
		}
	}
	for _, content := range all {
		if slices.ContainsFunc(tests, func(test string) bool { return strings.Contains(content, ownName(test)) }) {
			holding = append(holding, content)
		}
	}
	if holding == nil {
		return all
	}
	return holding
}
