package verify

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/base/walk"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/internal/workspace/snapshot"
)

// maxSurveyed bounds the source of the tests, and that of the code, in bytes.
const maxSurveyed = 64 << 20

// survey is the project's source as it was before the change. It reads a part
// only when that is asked for.
type survey struct {
	dir         string
	run         *snapshot.Run
	paths       func() []string
	tests, code func() []sourceFile
}

type sourceFile struct{ path, content string }

func newSurvey(ctx context.Context, dir string, run *snapshot.Run) *survey {
	s := &survey{dir: dir, run: run}
	s.paths = sync.OnceValue(func() []string { return s.list(ctx) })
	s.tests = sync.OnceValue(func() []sourceFile { return s.read(toolchain.IsTestFile) })
	s.code = sync.OnceValue(func() []sourceFile {
		return s.read(func(name string) bool { return !toolchain.IsTestFile(name) })
	})
	return s
}

func (s *survey) list(ctx context.Context) (names []string) {
	for _, c := range s.run.Changes() {
		if c.Deleted && toolchain.IsSource(c.Path) {
			names = append(names, c.Path)
		}
	}
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return names
	}
	defer root.Close()
	var mu sync.Mutex
	_ = walk.Walk(ctx, root, ".", func(e walk.Entry) error { // fails only once ctx ends
		if !e.Ignored && toolchain.IsSource(e.Path) && !toolchain.IsInstalled(e.Path) {
			mu.Lock()
			defer mu.Unlock()
			names = append(names, e.Path)
		}
		return nil
	})
	slices.Sort(names)
	return names
}

func (s *survey) read(wanted func(name string) bool) (files []sourceFile) {
	size := 0
	for _, name := range s.paths() {
		if size > maxSurveyed || !wanted(name) {
			continue
		}
		if content := s.original(name); content != "" {
			files = append(files, sourceFile{name, content})
			size += len(content)
		}
	}
	return files
}

// original returns a text file as it was before the change, or "".
func (s *survey) original(name string) string {
	if before, _, err := s.run.Content(name); err == nil {
		return text.Decode(before[:min(len(before), maxStudied)])
	}
	file := filepath.Join(s.dir, name)
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	content, _ := text.ReadFile(file, maxStudied)
	return content
}

var (
	// Each of these matches a word in a path.
	expectationWord = text.Pattern(`(?i)(^|[/._-])(fixtures?|expected|expects?|goldens?|snapshots?|approved|baselines?|want|test[_-]?(cases|vectors|files|resources))([/._-]|$)`)
	testToolWord    = text.Pattern(`(?i)(^|[/._-])(assert(s|ions?)?|matchers?|testing|testkit|fakes?|mocks?|stubs?|fixtures?|expected)([/._-]|$)`)
	helperWord      = text.Pattern(`(?i)(^|[/._-])(helpers?|support|checks?)([/._-]|$)`)

	// projectFile matches what a test may read, and yet belongs to the product.
	projectFile  = text.Pattern(`(^|/)(\.[^/]*|[^/.]+|requirements[^/]*)$|\.(md|rst|adoc|mod|sum|work|lock|mk)$|(^|/)(src/main|\.github)/`)
	importLine   = text.Pattern(`(?m)^\s*(import|from|use|using|package|#\s*include)\b.*|^.*\b(require(_relative|_once)?|from)[( ]+["'].*|^\s*(\w+ )?"[\w./-]+"\r?$`)
	assertion    = text.Pattern(`[aA]ssert`)
	returnsValue = text.Pattern(`\b(return|yield) +[^\s;]|\) *->`)
	identifier   = text.Pattern(`[\pL_$][\pL\d_$]*`)
)

// onlyTestsUse reports whether a file that is not named like a test is part of the
// tests all the same: their data, or a helper. What the code refers to is neither.
func (s *survey) onlyTestsUse(c change) bool {
	if toolchain.IsSource(c.Path) {
		return s.isHelper(c)
	}
	named := expectationWord().MatchString(c.Path)
	if !named && projectFile().MatchString(c.Path) {
		return false
	}
	mention := s.mentionOf(c.Path)
	// What a shell script reads is as often the thing under test.
	readsIt := func(f sourceFile) bool { return !isShellScript(f.path, f.content) && mention(f) }
	isData := named || slices.ContainsFunc(s.tests(), readsIt) && len(s.code()) > 0
	return isData && !slices.ContainsFunc(s.code(), mention)
}

// mentionOf returns what finds the name of a data file, or of a folder of data that it lies in.
func (s *survey) mentionOf(name string) func(sourceFile) bool {
	names := []string{path.Base(name)}
	for dir := path.Dir(name); dir != "." && !s.holdsCode(dir); dir = path.Dir(dir) {
		names = append(names, path.Base(dir))
	}
	return func(f sourceFile) bool {
		return slices.ContainsFunc(names, func(part string) bool { return inPath(f.content, part) })
	}
}

func (s *survey) holdsCode(dir string) bool {
	first, _ := slices.BinarySearch(s.paths(), dir+"/")
	for _, name := range s.paths()[first:] {
		if !strings.HasPrefix(name, dir+"/") {
			break
		}
		if !toolchain.IsTestFile(name) && !expectationWord().MatchString(name) {
			return true
		}
	}
	return false
}

// inPath reports whether source has a name as a part of a path or as a whole string.
func inPath(source, name string) bool {
	if !strings.Contains(source, name) {
		return false
	}
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(name, "\uFFFD"))
	expr := "[\"'`/]" + quoted + "[\"'`/]|embed .*" + quoted
	if strings.Contains(name, ".") {
		expr = `(^|[^\w.-])` + quoted
	}
	return regexp.MustCompile(expr).MatchString(source)
}

// isHelper reports whether a source file serves the tests alone. A library is
// imported only by its tests too, so the file must also look the part, and have
// no tests of its own.
func (s *survey) isHelper(c change) bool {
	content := c.before
	uses := userOf(c.Path, content)
	looksThePart := testToolWord().MatchString(c.Path) || toolchain.UsesTestTools(c.Path, content) || s.onlyAsserts(c, uses)
	if !looksThePart || c.Added || len(toolchain.DeclaredTests(c.Path, content)) > 0 {
		return false
	}
	stem := toolchain.Stem(c.Path)
	ownTest := func(f sourceFile) bool {
		return strings.Contains(toolchain.Stem(f.path), stem) && !strings.HasPrefix(stem, "_")
	}
	hasOtherCode := slices.ContainsFunc(s.code(), func(f sourceFile) bool { return f.path != c.Path })
	servesTests := slices.ContainsFunc(s.tests(), uses) && !slices.ContainsFunc(s.tests(), ownTest)
	return hasOtherCode && servesTests && !slices.ContainsFunc(s.code(), uses)
}

// onlyAsserts tells a file that checks other code from one that checks its own state.
func (s *survey) onlyAsserts(c change, uses func(sourceFile) bool) bool {
	bare := toolchain.Bare(c.Path, c.before)
	if !assertion().MatchString(bare) {
		return false
	}
	testsOtherCode := func(test sourceFile) bool {
		isImported := func(f sourceFile) bool {
			return f.path != c.Path && importsModule(test.content, toolchain.ImportName(f.path))
		}
		return uses(test) && slices.ContainsFunc(s.code(), isImported)
	}
	return helperWord().MatchString(c.Path) || !returnsValue().MatchString(bare) && slices.ContainsFunc(s.tests(), testsOtherCode)
}

// userOf returns what tells whether another file imports a source file or, from
// the same folder, names what it declares.
func userOf(name, content string) func(sourceFile) bool {
	module := toolchain.ImportName(name)
	declared := sync.OnceValue(func() []toolchain.Declaration { return toolchain.Declarations(name, strings.Split(content, "\n")) })
	return func(f sourceFile) bool {
		if f.path == name {
			return false
		}
		if importsModule(f.content, module) {
			return true
		}
		isSibling := path.Dir(f.path) == path.Dir(name)
		return isSibling && slices.ContainsFunc(declared(), func(d toolchain.Declaration) bool { return hasWord(f.content, d.Name) })
	}
}

func importsModule(source, module string) bool {
	return strings.Contains(source, module) && hasWord(strings.Join(importLine().FindAllString(source, -1), "\n"), module)
}

func hasWord(content, word string) bool {
	if word == "" || !strings.Contains(content, word) {
		return false
	}
	return regexp.MustCompile(`\b` + regexp.QuoteMeta(strings.ToValidUTF8(word, "\uFFFD")) + `\b`).MatchString(content)
}
