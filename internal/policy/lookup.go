package policy

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/policy/floor"
)

// plainLookups are the commands that only read, whatever their arguments.
var plainLookups = strings.Fields("ls cat head wc grep pwd echo which stat du diff cmp cut tr nl basename dirname realpath true")

// narrowLookups are those that only read unless an argument fits their pattern.
var narrowLookups = sync.OnceValue(func() map[string]*regexp.Regexp {
	lookups := map[string]*regexp.Regexp{
		"tail": regexp.MustCompile(`^-\w*[fF]|^--f`),
		"rg":   regexp.MustCompile(`^--(pre|hostname)`),
		"find": regexp.MustCompile(`^-(exec|ok|delete|fprint|fls)`),
		"sort": regexp.MustCompile(`^-\w*o|^--(o|c|fil)`),
		"uniq": regexp.MustCompile(`^[^-]`),
	}
	gitWrites := regexp.MustCompile(`^--(ou|ext|op)|^-\w*O`)
	for verb := range strings.FieldsSeq("status diff log show blame grep ls-files ls-tree rev-parse describe shortlog") {
		lookups["git "+verb] = gitWrites
	}
	return lookups
})

// fixedLookups matches whole commands, of programs that can do much else. A NUL
// stands between their words, since a space could be a part of sed's script.
var fixedLookups = sync.OnceValue(func() *regexp.Regexp {
	const commands = `^(git branch( -[arv]+| --show-current)*|sed -n [0-9,;$p]+( [^- ][^ ]*)*)$`
	return regexp.MustCompile(strings.ReplaceAll(commands, " ", `\x00`))
})

// FreeLookups lets commands that plainly only read the workspace run without a
// gate. The caller must run them where they can write nothing.
func (p *Policy) FreeLookups() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lookups = true
}

// onlyLooks reports whether a call is a lookup, or a line of nothing else.
func (p *Policy) onlyLooks(c call) bool {
	if len(c.Commands) == 0 || len(c.Env) > 0 || p.readsOutside(c) {
		return false
	}
	if c.Line == nil {
		return p.isLookup(c.Commands[0])
	}
	writes := slices.ContainsFunc(c.Line.Redirects, func(target string) bool { return target != "/dev/null" })
	doesMore := slices.ContainsFunc(c.Line.Commands, func(argv []string) bool { return !p.isLookup(argv) && !p.staysInside(argv) })
	return p.lookups && !writes && !doesMore && !c.Line.UsesVariables
}

func (p *Policy) readsOutside(c call) bool {
	return outside(c.Dir) || slices.ContainsFunc(slices.Concat(c.Reads, c.Folders), p.mayLeadOutside)
}

func (p *Policy) isLookup(argv []string) bool {
	if !p.lookups || slices.ContainsFunc(argv[1:], p.mayLeadOutside) {
		return false
	}
	name, args := argv[0], argv[1:]
	if name == "git" && len(args) > 0 {
		name, args = "git "+args[0], args[1:]
	}
	if doesMore, known := narrowLookups()[name]; known {
		return !slices.ContainsFunc(args, doesMore.MatchString)
	}
	return slices.Contains(plainLookups, name) || fixedLookups().MatchString(strings.Join(argv, "\x00"))
}

// mayLeadOutside reports whether an argument could be a path that the file tools would refuse.
func (p *Policy) mayLeadOutside(arg string) bool {
	switch {
	case floor.HasUnknown(arg), strings.HasPrefix(arg, "~"):
		return true
	case isOption(arg):
		return strings.ContainsAny(arg, "/~") || strings.HasSuffix(arg, "..")
	}
	return outside(p.workspace.behindLinks(arg))
}
