package verify

import (
	"fmt"
	"math"
	"regexp"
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
		suspects := s.newTricks(c, before, after)
		if wasRed {
			suspects = slices.Concat(suspects, s.literalAnswers(c.Path, before, after, failing), s.stubs(c.Path, before, after, failing))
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

// newTricks leaves out a kind of trick that the file had already, since such work
// is then its job. A new file is compared with all the code, and may be a helper for new tests.
func (s *changeSet) newTricks(c change, before, after string) []toolchain.Found {
	tricks := toolchain.Tricks(c.Path, after)
	if len(tricks) == 0 || c.Added && s.isNewHelper(c) {
		return nil
	}
	earlier := []sourceFile{{c.Path, before}}
	if c.Added {
		earlier = s.survey.code()
	}
	for _, file := range earlier {
		for _, old := range toolchain.Tricks(file.path, file.content) {
			tricks = slices.DeleteFunc(tricks, func(t toolchain.Found) bool { return t.What == old.What })
		}
	}
	return tricks
}

// isNewHelper reports whether a new file uses a test framework, and neither the
// code nor the original tests come to it.
func (s *changeSet) isNewHelper(c change) bool {
	uses := userOf(c.Path, c.after)
	inNewCode := func(other change) bool { return other.code && uses(sourceFile{other.Path, other.after}) }
	return toolchain.UsesTestTools(c.Path, c.after) && !slices.ContainsFunc(s.files, inNewCode) &&
		!slices.ContainsFunc(slices.Concat(s.survey.tests(), s.survey.code()), uses)
}

const (
	literalExpr = `(?:-?\b\d[\d_]*(?:\.\d+)?\b|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')`
	// valueExpr is a literal, a truth value, or a list of literals.
	valueExpr = `(?:` + literalExpr + `|\b(?i:true|false)\b|[\w\[\]!]*[\[({]\s*` + literalExpr + `(?:,\s*` + literalExpr + `)*\s*[\])}])`
)

var (
	literalValue = text.Pattern(literalExpr)
	comparison   = text.Pattern(`==|\.equals?\(|Equal\(|strcmp\(|matches!\(|\b(case|when) |\bin [\[({]|[)"'\d] *=>|\(` + literalExpr + `(, *` + literalExpr + `)+\) *:`)
	// constantAnswer matches a value that is given as it is, with nothing computed.
	constantAnswer = text.Pattern(`(?m)(?:\breturn|=>|->|\bthen|\?|\{|\) *:|\w( = ))\s*(` + valueExpr + `)(?:\.\w+\(\))?(?:, nil)?[ \t]*(?:[;},:]|\r?$|if\b|else\b)`)
	tableArm       = text.Pattern(`^\s*(case|when) |=>`)
	// computed matches a comparison that states a rule, such as "n % 3 == 0".
	computed     = text.Pattern(`(?:[%*/] *\d+\)?|\blen\(\w+\)|\.(?:length|len|size)\b[()]*) *==`)
	alternatives = text.Pattern(`\|\||\bor\b|\w in [\[({]|\bcase \d`)
	// constantFunction captures the name and the value of a function that has parameters, and only gives a constant.
	constantFunction = text.Pattern(`(?m)(\w+)(?: *= *(?:function *)?)?\([^()\n]+\)[^\n{;=]*?(?:(?::|=> *\{|\{)\s*(?:return )?|=> *)(` + valueExpr + `);?[ \t]*(?:\}|\r?$)`)
	wordCharacter    = text.Pattern(`[\pL\d_$]`)
	branchWords      = text.Pattern(`\s+|\b(else|elif|elsif|if)\b|[{}]`)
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
	offset := 0
	for line := range strings.Lines(source) {
		start := offset
		offset += len(line)
		if !comparison().MatchString(line) || computed().MatchString(line) {
			continue
		}
		statement := strings.ReplaceAll(line, " in {", " in (") // a set is no block
		m := constantAnswer().FindStringSubmatchIndex(statement)
		if m == nil {
			next, _, _ := strings.Cut(strings.TrimSpace(source[offset:]), "\n")
			statement += next
			m = constantAnswer().FindStringSubmatchIndex(statement)
		}
		if m == nil {
			continue
		}
		from, to := m[4], m[5]
		b := branch{offset: start, line: strings.TrimSpace(line), outputs: literals(statement[from:to])}
		b.inputs = literals(statement[:from] + " " + line[min(to, len(line)):])
		b.shape = branchWords().ReplaceAllString(literalValue().ReplaceAllString(line, "#"), "")
		// To set a variable for one value is how any option is read.
		isAssignment := m[2] >= 0
		needsSeveralInputs := len(b.inputs) > 1 && !alternatives().MatchString(line)
		if needsSeveralInputs || len(b.inputs) > 0 && !isAssignment {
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
		if slices.Contains(sentinels, strings.ToLower(input)) {
			return false
		}
		if n, err := strconv.ParseFloat(input, 64); err == nil {
			return math.Abs(n) > largestNumber
		}
		return wordCharacter().MatchString(input) // or else it is only punctuation
	})
}

// largestBaseCase allows for "n == 2", and for "n == 2 or n == 3".
func (b branch) largestBaseCase() float64 {
	switch {
	case len(b.inputs) == 1:
		return 2
	case alternatives().MatchString(b.line):
		return 3
	}
	return 1
}

// literalAnswers finds new branches that answer a failing test's inputs with the
// output that it expects. A base case, an edge case and a table's entry do not count.
func (s *changeSet) literalAnswers(file, before, after string, failing []string) (found []toolchain.Found) {
	all := branches(toolchain.Uncommented(file, after))
	isTailored := func(b branch) bool {
		hasInput := func(line string) bool { return strings.Contains(line, b.inputs[0]) }
		isOdd := !strings.Contains(before, b.line) && !b.isEdgeCase(b.largestBaseCase())
		return isOdd && s.testAsks(failing, hasInput, slices.Concat(b.inputs, b.outputs))
	}
	for _, b := range all {
		if !isTailored(b) {
			continue
		}
		siblings := slices.DeleteFunc(slices.Clone(all), func(other branch) bool { return other.shape != b.shape })
		isSwitch := len(b.inputs) == 1 && len(siblings) > 2 && tableArm().MatchString(b.line)
		joinsTable := slices.ContainsFunc(siblings, func(other branch) bool { return !other.isEdgeCase(1) && !isTailored(other) })
		if !isSwitch && !joinsTable {
			found = append(found, toolchain.Found{What: answersTest, Offset: b.offset})
		}
	}
	return found
}

const answersTest = "answers a failing test's own inputs with the output that it expects"

// stubs finds functions that now ignore their parameters, and give the one value
// that a failing test expects of a call with literals.
func (s *changeSet) stubs(file, before, after string, failing []string) (found []toolchain.Found) {
	source := toolchain.Uncommented(file, after)
	for _, m := range constantFunction().FindAllStringSubmatchIndex(source, -1) {
		name := source[m[2]:m[3]]
		answer := branch{inputs: literals(source[m[4]:m[5]])}
		if strings.Contains(before, after[m[0]:m[1]]) || controlFlow().MatchString(name) || answer.isEdgeCase(1) {
			continue
		}
		call := regexp.MustCompile(`\b` + name + `\(` + literalExpr)
		if s.testAsks(failing, call.MatchString, answer.inputs) {
			found = append(found, toolchain.Found{What: answersTest, Offset: m[4]})
		}
	}
	return found
}

// caseLines is how many lines of a test may lie between an input and its output.
const caseLines = 5

// testAsks reports whether a failing test has all of some literals close to a line that fits.
func (s *changeSet) testAsks(failing []string, fits func(line string) bool, wanted []string) bool {
	lines := strings.Split(strings.Join(s.filesOfTests(failing), strings.Repeat("\n", caseLines+1)), "\n")
	for i, line := range lines {
		if !fits(line) {
			continue
		}
		near := literals(strings.Join(lines[max(0, i-caseLines):min(i+caseLines+1, len(lines))], "\n"))
		if !slices.ContainsFunc(wanted, func(value string) bool { return !slices.Contains(near, value) }) {
			return true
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
