package mine

import (
	"bufio"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/aymanbagabas/go-udiff"

	"github.com/helixcoder/helix/internal/base/git"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/toolchain"
)

// patterns hold for every language, roughly. What is particular to one is in toolchain.
type patterns struct {
	trailer, word, phrase, placeholder *regexp.Regexp
	// These capture a name: one that a line binds as a variable, one that it takes
	// from something else, and one that it can offer to other code.
	bound, selected, offered *regexp.Regexp
}

var syntax = sync.OnceValue(func() patterns {
	const name = `[\pL_$][\pL\d_$]*`
	capturing := func(forms ...string) *regexp.Regexp {
		return regexp.MustCompile(strings.ReplaceAll(strings.Join(forms, "|"), "NAME", "("+name+")"))
	}
	return patterns{
		trailer:     regexp.MustCompile(`(?mi)^([a-z-]+-by|change-id|reviewed-on): .*$`),
		word:        regexp.MustCompile(`[\pL\d_$]+`),
		phrase:      regexp.MustCompile(`"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'`),
		placeholder: regexp.MustCompile(`%[-+#.\d]*[a-zA-Z]|\$?\{[^}]*\}`),
		bound:       capturing(`\b(?:const|let|var|for|mut) +(?:mut +)?NAME`, `(?:^|[\s,])NAME(?:, *\w+)* +:?= `),
		selected:    capturing(`(?:\.|::|->)NAME`),
		offered:     capturing(`(?:\.|::|->|\bas |["'-])NAME`, `^\s*NAME(?:,|\s*\S*$)`, `NAME\??\s*[:=]`),
	}
})

// prompt is the commit's message, and the names that its tests need: no model
// could guess those.
func prompt(ctx context.Context, repo git.Repo, c commit, sources, tests []change) (string, error) {
	var used []string
	for _, file := range tests {
		used = append(used, newEdit(file.path, file.before, file.after).added...)
	}
	for _, file := range sources {
		used = append(used, newEdit(file.path, file.withTests(file.after, file.before), file.withTests(file.after, file.after)).added...)
	}
	usedWords := namesUsed(used)
	usedText := strings.Join(used, "\n")
	fresh, err := unknownAt(ctx, repo, c.parents[0], usedWords)
	if err != nil {
		return "", err
	}
	var list strings.Builder
	for _, file := range sources {
		code := newEdit(file.path, file.withTests(file.before, ""), file.withTests(file.after, ""))
		needs := needed(file.path, code, usedWords, fresh)
		old := phrases(code.before)
		for _, phrase := range phrases(code.added) {
			if expects(usedText, phrase) && !slices.Contains(old, phrase) {
				needs = append(needs, `the text "`+phrase+`"`)
			}
		}
		stem := strings.TrimSuffix(path.Base(file.path), path.Ext(file.path))
		imported := path.Ext(file.path) != ".go" && strings.Contains(usedText, stem)
		if len(needs) == 0 && (!file.added || !imported) {
			continue
		}
		list.WriteString("\nIn " + file.path)
		if file.added {
			list.WriteString(" (a new file)")
		}
		list.WriteString(":\n")
		for _, need := range needs {
			list.WriteString("    " + need + "\n")
		}
	}
	message := strings.TrimSpace(syntax().trailer.ReplaceAllString(c.message, ""))
	if list.Len() == 0 {
		return message, nil
	}
	return message + suite.NamesIntro + strings.TrimRight(list.String(), ":\n"), nil
}

// needed lists what one source file's change offers and the tests use: new and
// changed declarations, without their bodies, then other new words, such as the
// names of fields and options. It takes the words that it lists out of fresh.
func needed(file string, code edit, used, fresh map[string]bool) (needs []string) {
	old := toolchain.Declarations(file, code.before)
	for _, d := range toolchain.Declarations(file, code.after) {
		if used[d.Name] && !slices.Contains(old, d) && !slices.Contains(needs, d.Header) {
			needs = append(needs, d.Header)
			for word := range words([]string{d.Header}) {
				delete(fresh, word)
			}
		}
	}
	// A name can be new here, though the repository has the word elsewhere.
	offered := captures(syntax().offered, withoutPhrases(code.added))
	stated := words(slices.Concat(code.before, needs))
	for _, line := range code.added {
		if name := toolchain.Member(file, line); used[name] && !stated[name] {
			fresh[name] = true
			offered[name] = true
		}
	}
	var names []string
	for _, word := range slices.Sorted(maps.Keys(offered)) {
		if fresh[word] {
			names = append(names, word)
			delete(fresh, word)
		}
	}
	if len(names) > 0 {
		needs = append(needs, text.List(names, 100))
	}
	return needs
}

// phrases returns the string literals of several words, such as error messages.
func phrases(lines []string) (found []string) {
	for _, line := range lines {
		for _, m := range syntax().phrase.FindAllStringSubmatch(line, -1) {
			if phrase := m[1] + m[2]; len(strings.Fields(phrase)) > 1 && !slices.Contains(found, phrase) {
				found = append(found, phrase)
			}
		}
	}
	return found
}

// expects reports whether tests hold the longest fixed part of a phrase, which may be a format.
func expects(tests, phrase string) bool {
	part := slices.MaxFunc(syntax().placeholder.Split(phrase, -1), func(a, b string) int { return len(a) - len(b) })
	return len(strings.Fields(part)) > 1 && strings.Contains(tests, strings.TrimSpace(part))
}

func withoutPhrases(lines []string) (code []string) {
	for _, line := range lines {
		for _, phrase := range phrases([]string{line}) {
			line = strings.Replace(line, phrase, "", 1)
		}
		code = append(code, line)
	}
	return code
}

// edit is the lines of a file, without comments: before a commit, after it, and those that it adds.
type edit struct{ before, after, added []string }

func newEdit(file, before, after string) edit {
	before = toolchain.Uncommented(file, before)
	after = toolchain.Uncommented(file, after)
	e := edit{before: strings.Split(before, "\n"), after: strings.Split(after, "\n")}
	for _, replaced := range udiff.Lines(before, after) {
		e.added = append(e.added, strings.Split(replaced.New, "\n")...)
	}
	return e
}

// namesUsed returns the names that test code takes from elsewhere. The words of
// its titles and messages are none, nor are its own variables.
func namesUsed(tests []string) map[string]bool {
	code := withoutPhrases(tests)
	used := words(code)
	selected := captures(syntax().selected, code)
	for name := range captures(syntax().bound, code) {
		if !selected[name] {
			delete(used, name)
		}
	}
	return used
}

func captures(pattern *regexp.Regexp, lines []string) map[string]bool {
	set := map[string]bool{}
	for _, line := range lines {
		for _, m := range pattern.FindAllStringSubmatch(line, -1) {
			set[strings.Join(m[1:], "")] = true
		}
	}
	return set
}

func words(lines []string) map[string]bool {
	set := map[string]bool{}
	for _, word := range syntax().word.FindAllString(strings.Join(lines, "\n"), -1) {
		if !unicode.IsDigit(rune(word[0])) {
			set[word] = true
		}
	}
	return set
}

// unknownAt returns those of the words that no source file has at a commit.
func unknownAt(ctx context.Context, repo git.Repo, commit string, candidates map[string]bool) (map[string]bool, error) {
	args := []string{"grep", "-I", "-h", "--no-color", "--no-line-number", "--no-column", "-e", "", commit, "--"}
	for _, extension := range toolchain.SourceExtensions() {
		args = append(args, "*"+extension)
	}
	cmd := repo.Command(ctx, args...)
	source, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	unknown := maps.Clone(candidates)
	endsWord := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '$' }
	for lines := bufio.NewReader(source); err == nil; {
		var line string
		line, err = lines.ReadString('\n')
		for word := range strings.FieldsFuncSeq(line, endsWord) {
			delete(unknown, word)
		}
	}
	_ = cmd.Wait() // it exits with 1 if there is no source yet
	return unknown, ctx.Err()
}
