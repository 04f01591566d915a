package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/helixcoder/helix/helm/skills/exec"
)

// DiffInput is the input of git.diff. With no field set, it asks for the unstaged changes.
type DiffInput struct {
	Ref    string   `json:"ref,omitempty" jsonschema:"a commit to compare the working tree with, or a range such as main..HEAD"`
	Staged bool     `json:"staged,omitempty" jsonschema:"compare what is staged, not the working tree"`
	Paths  []string `json:"paths,omitempty" jsonschema:"only these files or folders"`
}

// Diff is a set of changes. Untracked files are in none.
type Diff struct {
	Files []FileDiff `json:"files"`
	Patch string     `json:"patch"`
	// Withheld counts the changed files that [Options.Withhold] left out.
	Withheld int `json:"withheld,omitempty"`
	// Truncated says that there were over 1,000 files, or over 1 MiB of text.
	Truncated bool `json:"truncated,omitempty"`
}

// FileDiff is a changed file and its count of changed lines.
type FileDiff struct {
	Change
	Additions int  `json:"additions"`
	Deletions int  `json:"deletions"`
	Binary    bool `json:"binary,omitempty"`
}

// ShowInput is the input of git.show.
type ShowInput struct {
	Ref   string   `json:"ref,omitempty" jsonschema:"a commit, HEAD by default; or COMMIT:PATH for a file's content"`
	Paths []string `json:"paths,omitempty" jsonschema:"only the changes to these files or folders"`
}

// Shown is a commit with its changes since its first parent, or with the content of one file.
type Shown struct {
	Commit Commit `json:"commit"`
	Diff
	Content string `json:"content,omitempty"`
}

func (r repo) diff(ctx context.Context, in DiffInput) (Diff, error) {
	command := []string{"diff"}
	if in.Staged {
		command = append(command, "--cached")
	}
	if in.Ref != "" {
		commits, err := r.resolveRange(ctx, in.Ref)
		if err != nil {
			return Diff{}, err
		}
		if in.Staged && strings.Contains(commits, "..") {
			return Diff{}, fmt.Errorf("staged goes with one commit, not with the range %q", in.Ref)
		}
		command = append(command, commits)
	}
	if len(command) == 1 {
		command = append(command, "--ours") // a conflict as a plain diff, not a combined one
	}
	return r.compare(ctx, command, in.Paths)
}

func (r repo) show(ctx context.Context, in ShowInput) (s Shown, err error) {
	ref, file, isFile := strings.Cut(cmp.Or(in.Ref, "HEAD"), ":")
	s.Commit, err = r.describe(ctx, ref)
	if err != nil {
		return s, err
	}
	if !isFile {
		parent := s.Commit.Parents[:min(1, len(s.Commit.Parents))]
		s.Diff, err = r.compare(ctx, slices.Concat([]string{"diff-tree", "-r", "--root", "--no-commit-id"}, parent, []string{s.Commit.Hash}), in.Paths)
		return s, err
	}
	paths, err := r.locate(file)
	if err != nil {
		return s, err
	}
	res, err := r.run(ctx, r.Runner, exec.Command{Argv: []string{"cat-file", "blob", s.Commit.Hash + ":./" + paths[0]}, MaxOutput: maxText})
	if err != nil {
		return s, fmt.Errorf("reading the file %q of %s: %w", file, ref, err)
	}
	s.Files = []FileDiff{}
	s.Content = res.Stdout
	s.Truncated = res.Truncated
	return s, nil
}

// diffArgs completes a diff command so that no setting changes its form or runs a program.
func diffArgs(command, paths []string, format ...string) []string {
	return slices.Concat(command[:1], format, []string{
		"-z", "--no-ext-diff", "--no-textconv", "--no-color", "--find-renames", "--relative",
		"--submodule=short", "--ignore-submodules=dirty", "--src-prefix=a/", "--dst-prefix=b/",
	}, command[1:], []string{"--"}, paths)
}

// changes lists the files that a diff command would show, apart from the withheld ones.
func (r repo) changes(ctx context.Context, command, paths []string) (shown, withheld []Change, err error) {
	out, err := r.read(ctx, diffArgs(command, paths, "--name-status")...)
	if err != nil {
		return nil, nil, err
	}
	for _, c := range parseChanges(out) {
		if r.withholds(c.Path, c.From) {
			withheld = append(withheld, c)
		} else {
			shown = append(shown, c)
		}
	}
	return shown, withheld, nil
}

// compare first lists the changed files, then asks for the patch of the permitted
// ones by name. So withheld content is never read, let alone cut out afterwards.
func (r repo) compare(ctx context.Context, command, paths []string) (d Diff, err error) {
	paths, err = r.locate(paths...)
	if err != nil {
		return d, err
	}
	shown, withheld, err := r.changes(ctx, command, paths)
	if err != nil {
		return d, err
	}
	d.Files = []FileDiff{}
	d.Withheld = len(withheld)
	var names []string
	for _, c := range limit(shown, &d.Truncated) {
		d.Files = append(d.Files, FileDiff{Change: c})
		for _, name := range []string{c.From, c.Path} {
			// A file that replaced a folder shares its name, and would bring in its content.
			isBelow := func(w Change) bool { return covers(name, w.Path) || covers(name, w.From) }
			if name != "" && !slices.ContainsFunc(withheld, isBelow) {
				names = append(names, name)
			}
		}
	}
	if names == nil {
		return d, nil
	}
	res, err := r.run(ctx, r.Runner, exec.Command{Argv: diffArgs(command, names, "--numstat", "--patch"), MaxOutput: maxText})
	counts, patch, _ := strings.Cut(res.Stdout, "\x00\x00")
	d.Patch = patch
	d.Truncated = d.Truncated || res.Truncated
	countLines(d.Files, counts+"\x00")
	return d, err
}

// parseChanges reads the output of --name-status -z.
func parseChanges(out string) (changes []Change) {
	rest := records(out)
	for len(rest) >= 2 && rest[0] != "" {
		letter := rest[0][0]
		from := ""
		if (letter == 'R' || letter == 'C') && len(rest) > 2 {
			from = rest[1]
			rest = rest[1:]
		}
		c := newChange(letter, rest[1], from)
		// A conflicted file is listed a second time, as modified.
		if len(changes) == 0 || changes[len(changes)-1].Path != c.Path {
			changes = append(changes, c)
		}
		rest = rest[2:]
	}
	return changes
}

// countLines fills in files from the output of --numstat -z.
func countLines(files []FileDiff, out string) {
	for rest := records(out); len(rest) > 0; rest = rest[1:] {
		added, more, _ := strings.Cut(rest[0], "\t")
		deleted, path, _ := strings.Cut(more, "\t")
		if path == "" && len(rest) > 2 { // a rename: both names follow
			rest = rest[2:]
			path = rest[0]
		}
		if i := slices.IndexFunc(files, func(f FileDiff) bool { return f.Path == path }); i >= 0 {
			files[i].Binary = added == "-"
			files[i].Additions, _ = strconv.Atoi(added)
			files[i].Deletions, _ = strconv.Atoi(deleted)
		}
	}
}
