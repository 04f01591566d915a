package mine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/helixcoder/helix/internal/base/git"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/toolchain"
)

// A commit beyond these is no fair task for one prompt.
const (
	maxFiles       = 200
	maxSourceFiles = 20
	maxBytes       = 2 << 20 // of the files that it changes
)

type commit struct {
	hash, message string
	parents       []string
}

func (c commit) subject() string {
	subject, _, _ := strings.Cut(c.message, "\n")
	return subject
}

// history returns the latest commits. Merges are left out: the commits that they
// bring in are there themselves.
func history(ctx context.Context, repo git.Repo, limit int) (commits []commit, err error) {
	out, err := repo.Run(ctx, "log", "-z", "--no-merges", "--encoding=UTF-8", "--max-count="+strconv.Itoa(limit), "--format=%H %P%n%B", "HEAD", "--")
	for record := range strings.SplitSeq(out, "\x00") {
		head, message, _ := strings.Cut(record, "\n")
		if hashes := strings.Fields(head); len(hashes) > 0 {
			commits = append(commits, commit{hashes[0], strings.TrimSpace(text.Clean(message)), hashes[1:]})
		}
	}
	return commits, err
}

// plainFile is git's mode for a file that is neither a link nor executable.
const plainFile = "100644"

// change is one file of a commit.
type change struct {
	path             string
	mode, blob       string
	oldMode, oldBlob string
	added, deleted   bool
	// before and after are its content, once that is read.
	before, after string
}

func (c change) isSource() bool {
	return toolchain.IsSource(c.path) && !toolchain.IsTestFile(c.path)
}

// diff compares a commit with its parent, within the workspace and running no
// program that the repository names.
func diff(ctx context.Context, repo git.Repo, c commit, files []change, flags ...string) (string, error) {
	args := slices.Concat([]string{"diff-tree", "-r", "--relative", "--no-renames", "--no-ext-diff", "--no-textconv"}, flags, []string{c.parents[0], c.hash, "--"})
	for _, file := range files {
		args = append(args, ":(literal)"+file.path)
	}
	out, err := repo.Output(ctx, args...)
	return string(out), err
}

func changes(ctx context.Context, repo git.Repo, c commit) (tests, others []change, err error) {
	out, err := diff(ctx, repo, c, nil, "--raw", "-z")
	for entries := strings.Split(out, "\x00"); len(entries) >= 2; entries = entries[2:] {
		file := change{path: entries[1]}
		var status string
		if _, err := fmt.Sscanf(entries[0], ":%s %s %s %s %s", &file.oldMode, &file.mode, &file.oldBlob, &file.blob, &status); err != nil {
			return nil, nil, err
		}
		file.added = status == "A"
		file.deleted = status == "D"
		if toolchain.IsTestFile(file.path) {
			tests = append(tests, file)
		} else {
			others = append(others, file)
		}
	}
	return tests, others, err
}

// draft is a task whose tests have yet to be run.
type draft struct {
	suite.Task
	// oldTestFiles are the test files that its commit changes or deletes.
	oldTestFiles []string
	// oldInlineTests are the files of Grade.InlineTests as they were before.
	oldInlineTests map[string]string
	// unhidden names the tests that its commit adds to source files, outside what a grader can graft.
	unhidden []string
}

// draft makes a commit's task, all but the command of its grader.
func (m Miner) draft(ctx context.Context, c commit) (d draft, err error) {
	if len(c.parents) == 0 {
		return d, dropped{kind: "it has no parent here"}
	}
	repo := m.git()
	tests, others, err := changes(ctx, repo, c)
	sources := slices.DeleteFunc(slices.Clone(others), func(c change) bool { return !c.isSource() })
	mayHaveInlineTests := slices.ContainsFunc(sources, func(c change) bool { return toolchain.HasInlineTests(c.path) })
	switch {
	case err != nil:
		return d, err
	case len(sources) == 0:
		return d, dropped{kind: "it changes no source file"}
	case len(tests) == 0 && !mayHaveInlineTests:
		return d, dropped{kind: noTests}
	case len(sources) > maxSourceFiles || len(tests)+len(others) > maxFiles:
		return d, dropped{kind: tooLarge, detail: fmt.Sprintf("the limits are %d source files and %d in all", maxSourceFiles, maxFiles)}
	case c.message == "":
		return d, dropped{kind: "it has no message"}
	}
	if err := checkSize(ctx, repo, slices.Concat(tests, others)); err != nil {
		return d, err
	}
	if err := cmp.Or(readContents(ctx, repo, tests), readContents(ctx, repo, sources)); err != nil {
		return d, err
	}
	d.Task = suite.Task{ID: id(c), Base: c.parents[0]}
	for _, file := range sources {
		if !file.added { // no attempt could read it
			d.Gold.Files = append(d.Gold.Files, file.path)
		}
	}
	for _, file := range tests {
		if !file.added {
			d.oldTestFiles = append(d.oldTestFiles, file.path)
		}
	}
	if d.Solution, err = diff(ctx, repo, c, others, "--patch", "--binary"); err != nil {
		return d, err
	}
	if d.Grade, err = hiddenTests(ctx, repo, c, tests); err != nil {
		return d, err
	}
	d.addInlineTests(sources)
	switch {
	case !d.Grade.HasHiddenTests():
		return d, dropped{kind: noTests}
	case !utf8.ValidString(d.Solution + d.Grade.Patch):
		return d, dropped{kind: "it changes text that is not UTF-8"}
	}
	d.Prompt, err = prompt(ctx, repo, c, sources, tests)
	return d, err
}

// addInlineTests hides the tests that a commit changes inside its source files.
func (d *draft) addInlineTests(sources []change) {
	d.Grade.InlineTests = map[string]string{}
	d.oldInlineTests = map[string]string{}
	for _, file := range sources {
		if file.deleted || !toolchain.HasInlineTests(file.path) {
			continue
		}
		for _, test := range toolchain.DeclaredTests(file.path, file.withTests(file.after, "")) {
			if !strings.Contains(file.before, test.What) {
				d.unhidden = append(d.unhidden, test.What)
			}
		}
		if file.withTests(file.after, file.before) != file.withTests(file.after, file.after) {
			d.Grade.InlineTests[file.path] = file.after
			d.oldInlineTests[file.path] = file.before
		}
	}
}

// withTests returns one version's code with another's inline tests.
func (c change) withTests(code, tests string) string {
	return toolchain.WithInlineTests(c.path, code, tests)
}

// readContents reads both versions of each file. Links and submodules have no content.
func readContents(ctx context.Context, repo git.Repo, files []change) (err error) {
	read := func(mode, blob string) string {
		var content []byte
		if err == nil && strings.HasPrefix(mode, "100") {
			content, err = repo.Output(ctx, "cat-file", "blob", blob)
		}
		return string(content)
	}
	for i, file := range files {
		files[i].before = read(file.oldMode, file.oldBlob)
		files[i].after = read(file.mode, file.blob)
	}
	return err
}

const (
	tooLarge = "it is too large"
	noTests  = "it changes no test"
)

func checkSize(ctx context.Context, repo git.Repo, files []change) error {
	var blobs strings.Builder
	for _, file := range files {
		blobs.WriteString(file.blob + "\n" + file.oldBlob + "\n")
	}
	repo.Stdin = strings.NewReader(blobs.String())
	out, err := repo.Run(ctx, "cat-file", "--batch-check=%(objectsize)")
	total := 0
	for line := range strings.SplitSeq(out, "\n") {
		size, _ := strconv.Atoi(line) // a new or deleted file lacks one version
		total += size
	}
	if total > 2*maxBytes {
		return dropped{kind: tooLarge, detail: "its files hold more than " + text.Size(maxBytes)}
	}
	return err
}

// hiddenTests holds plain text files whole, and the rest as a patch.
func hiddenTests(ctx context.Context, repo git.Repo, c commit, tests []change) (g suite.Grade, err error) {
	g = suite.Grade{Type: suite.Command, Files: map[string]string{}, RestoreTests: true}
	var rest []change
	for _, file := range tests {
		if file.mode == plainFile && utf8.ValidString(file.after) {
			g.Files[file.path] = file.after
		} else {
			rest = append(rest, file)
		}
	}
	if len(rest) > 0 {
		g.Patch, err = diff(ctx, repo, c, rest, "--patch", "--binary")
	}
	return g, err
}

// id is the commit's hash and the start of its subject.
func id(c commit) string {
	id := c.hash[:10]
	isSeparator := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	for word := range strings.FieldsFuncSeq(strings.ToLower(c.subject()), isSeparator) {
		if len(id)+len(word) >= 48 {
			break
		}
		id += "-" + word
	}
	return id
}
