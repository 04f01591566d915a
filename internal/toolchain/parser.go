package toolchain

import (
	"bytes"
	"io"
	"strconv"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
)

const (
	maxLine = 64 << 10 // the rest of a longer line is dropped
	maxName = 1 << 10  // a longer line holds no result
)

// reader follows the output of one kind of runner.
type reader interface {
	// read takes a line, and reports whether it is noise: of no use to someone
	// who wants to know what failed.
	read(line string) (noise bool)
	// report has an empty Runner if the output was another's.
	report() *Report
}

// Parser reads a test command's output as it is written, in bounded memory.
type Parser struct {
	dir     string
	log     io.Writer
	partial []byte
	events  goEvents // sees lines before they are cleaned
	readers []reader
	tap     tap // counts only if no other runner spoke
}

// newParser returns a parser for a command that runs in dir, which it leaves out
// of paths. It writes the output to log a line at a time, as clean text and
// without what is only about tests that passed.
func newParser(dir string, log io.Writer) *Parser {
	p := &Parser{dir: strings.TrimSuffix(dir, "/") + "/", log: log}
	p.events = goEvents{show: p.show, held: map[string][]byte{}, packages: map[string]*goPackage{}}
	for _, r := range allRunners() {
		if r.reader != nil {
			p.readers = append(p.readers, r.reader(p))
		}
	}
	return p
}

// Write never fails.
func (p *Parser) Write(data []byte) (int, error) {
	for line := range bytes.Lines(data) {
		p.partial = append(p.partial, line[:min(len(line), maxLine-len(p.partial))]...)
		if line[len(line)-1] == '\n' {
			p.endLine()
		}
	}
	return len(data), nil
}

// Report ends the output, and returns what it said.
func (p *Parser) Report() Report {
	if len(p.partial) > 0 {
		p.endLine()
	}
	var all Report
	for _, r := range p.readers {
		if one := r.report(); one.Runner != "" {
			all.merge(one)
		}
	}
	if all.Runner == "" && p.tap.report().Runner != "" { // else it is something that a test printed
		return *p.tap.report()
	}
	return all
}

func (p *Parser) endLine() {
	raw := bytes.TrimRight(p.partial, "\r\n")
	p.partial = p.partial[:0]
	if p.events.read(raw) {
		return
	}
	// Of a progress bar, only the last state is kept.
	line := p.clean(string(raw[bytes.LastIndexByte(raw, '\r')+1:]))
	noise := false
	short := text.Head(line, maxName)
	for _, r := range p.readers {
		noise = r.read(short) || noise
	}
	if !p.tap.read(short) && !noise {
		_, _ = io.WriteString(p.log, line+"\n")
	}
}

func (p *Parser) show(output string) {
	for line := range strings.Lines(output) {
		_, _ = io.WriteString(p.log, p.clean(strings.TrimSuffix(line, "\n"))+"\n")
	}
}

func (p *Parser) clean(line string) string {
	line = text.Clean(line)
	if p.dir != "/" {
		line = strings.ReplaceAll(line, p.dir, "")
	}
	return line
}

// lineWith matches expr against a line. Most lines hold none of the clues, one of
// which every match does, and are spared the regular expression.
func lineWith(expr string, clues ...string) func(line string) []string {
	re := text.Pattern(expr)
	return func(line string) []string {
		for _, clue := range clues {
			if strings.Contains(line, clue) {
				return re().FindStringSubmatch(line)
			}
		}
		return nil
	}
}

// number reads digits that a pattern has matched.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

var tallyItem = text.Pattern(`(\d{1,9}) ([a-z]+)`)

// tally reads a summary such as "1 failed, 3 passed" as a map from word to number.
func tally(summary string) map[string]int {
	counts := map[string]int{}
	for _, m := range tallyItem().FindAllStringSubmatch(summary, -1) {
		counts[m[2]] += number(m[1])
	}
	return counts
}

// indent splits a line into the width of its leading spaces and the rest.
func indent(line string) (int, string) {
	rest := strings.TrimLeft(line, " ")
	return len(line) - len(rest), rest
}

// outline is the groups that are open, in output that nests them by indentation.
type outline []group

type group struct {
	depth            int
	name             string
	filled, anyFails bool
}

// closeTo ends the groups at depth or deeper, and returns the one at depth.
func (o *outline) closeTo(depth int) (closed group) {
	for len(*o) > 0 && (*o)[len(*o)-1].depth >= depth {
		if last := (*o)[len(*o)-1]; last.depth == depth {
			closed = last
		}
		*o = (*o)[:len(*o)-1]
	}
	return closed
}

func (o *outline) open(depth int, name string) {
	o.closeTo(depth)
	*o = append(*o, group{depth: depth, name: name})
}

// result takes the result line of a test or a group. It returns the full name,
// unless the line only sums up the results within.
func (o *outline) result(depth int, name string, s Status) (full string, own bool) {
	closed := o.closeTo(depth)
	var parts []string
	for i := range *o {
		g := &(*o)[i]
		g.filled = true
		g.anyFails = g.anyFails || s == Failed
		parts = append(parts, g.name)
	}
	sums := closed.filled && closed.name == name && (s != Failed || closed.anyFails)
	return text.Head(strings.Join(append(parts, name), " > "), maxName), !sums
}
