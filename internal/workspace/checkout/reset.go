package checkout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/git"
)

// Start is the commit to which the workspace itself is put back before each attempt.
type Start struct {
	Commit string
	Spared []string // what a reset leaves alone, relative to the workspace

	source *Source
	branch string // empty if HEAD is detached
	// These arguments keep git from the spared files, untracked and tracked.
	spare, paths []string
}

// Start notes where HEAD is. It changes nothing. Resets will spare the eval's own
// files, the settings that are named, and secrets, which no ref should hold.
func (s *Source) Start(ctx context.Context, settings ...string) (*Start, error) {
	commit, err := s.Commit(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	if s.top != s.dir {
		return nil, fmt.Errorf("a reset would reach all of %s, beyond the workspace", s.top)
	}
	for _, state := range []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"} {
		if disk.Exists(filepath.Join(s.gitDir, state)) {
			return nil, errors.New("a merge or rebase is under way in the workspace: finish it first")
		}
	}
	s.own = append(s.own, filepath.Join(s.dir, KeptFolder)) // it may come to hold an attempt's answer
	start := &Start{Commit: commit, Spared: Below(s.dir, slices.Concat(s.own, settings)), source: s, paths: []string{"--", "."}}
	start.branch, _ = s.git().Run(ctx, "symbolic-ref", "--quiet", "HEAD")
	for _, name := range start.Spared {
		start.spare = append(start.spare, "--exclude=/"+literal(name))
		start.paths = append(start.paths, ":(exclude,literal)"+name)
	}
	for _, name := range secretFiles {
		start.spare = append(start.spare, "--exclude="+name)
	}
	return start, nil
}

// Dir is the workspace.
func (st *Start) Dir() string { return st.source.dir }

const savedRefs = "refs/helix/saved/"

// LastSaved returns the newest ref that [Start.Save] has made on this commit, or nothing.
func (st *Start) LastSaved(ctx context.Context) string {
	ref, _ := st.source.git().Run(ctx, "for-each-ref", "--count=1", "--sort=-refname", "--format=%(refname)", "--contains", st.Commit, savedRefs)
	return ref
}

// Save keeps uncommitted work under a ref, in the form of a stash. The ref is
// empty if there was none. Call it before the first [Start.Reset].
func (st *Start) Save(ctx context.Context) (ref string, err error) {
	g := steps{ctx: ctx}
	run := g.run
	repo := st.source.git()
	index := filepath.Join(st.source.scratch.dir, "index")
	defer os.Remove(index)
	aside := git.Repo{Dir: repo.Dir, Env: []string{"GIT_INDEX_FILE=" + index}}

	// What only an uncommitted rule ignores is not saved, so it must outlive that rule.
	// The saved commit's message lists it, for the evals that find the rule gone.
	var ignored []string
	if earlier := st.LastSaved(ctx); earlier != "" {
		listed := strings.Split(run(repo, "log", "-1", "--format=%b", earlier, "--"), "\n")
		ignored = slices.DeleteFunc(listed, func(line string) bool { return !strings.HasPrefix(line, "--exclude=") })
		st.spare = append(st.spare, ignored...)
	}
	staged := run(repo, "write-tree")
	run(aside, "read-tree", staged)
	// Every file is read afresh: the real index may be told to assume one unchanged.
	names := run(repo, slices.Concat([]string{"ls-files", "-z", "--cached", "--with-tree=" + st.Commit, "--others", "--exclude-standard"}, st.spare, st.paths)...)
	run(git.Repo{Dir: aside.Dir, Env: aside.Env, Stdin: strings.NewReader(names)}, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	working := run(aside, "write-tree")
	if committed := run(repo, "rev-parse", st.Commit+"^{tree}"); g.err != nil || staged == committed && working == committed {
		return "", g.err
	}

	if run(repo, "diff-tree", "-r", "--name-only", st.Commit, working, "--", "*.gitignore") != "" {
		for _, name := range git.Split(run(repo, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")) {
			ignored = append(ignored, "--exclude=/"+literal(name))
		}
		st.spare = append(st.spare, ignored...)
	}
	repo.Stdin = strings.NewReader("Uncommitted before helix eval --isolate\n\n" + strings.Join(ignored, "\n"))
	indexCommit := run(aside, "commit-tree", staged, "-p", st.Commit, "-m", "Staged before helix eval --isolate")
	saved := run(repo, "commit-tree", working, "-p", st.Commit, "-p", indexCommit)
	ref = fmt.Sprintf("%s%s-%.7s", savedRefs, time.Now().Format("20060102-150405"), saved)
	run(repo, "update-ref", ref, saved)
	return ref, g.err
}

// Reset puts the workspace back. It is git reset --hard and git clean -fd, in
// steps that can leave out the spared files. It moves into the folders that it returns
// what [Start.Save] may not hold: files that a filter may have stripped, and ignored
// ones in the way of tracked ones. With careful, it moves all that it would destroy.
func (st *Start) Reset(ctx context.Context, careful bool) (kept []string, err error) {
	// If an attempt changed branch, a reset alone would move that branch.
	head := []string{"symbolic-ref", "HEAD", st.branch}
	if st.branch == "" {
		head = []string{"update-ref", "--no-deref", "HEAD", st.Commit}
	}
	// A git that is killed leaves its lock behind.
	g := steps{ctx: context.WithoutCancel(ctx)}
	repo := st.source.git()
	// A pathspec cannot ask for any filter, but it can leave out what has none.
	endangered := slices.Concat(st.paths, []string{":(exclude,attr:!filter)"})
	if careful {
		endangered = st.paths
	}
	keep := func(args ...[]string) {
		names := git.Split(g.run(repo, append([]string{"ls-files", "-z"}, slices.Concat(args...)...)...))
		dir, err := setAside(repo.Dir, names)
		g.err = errors.Join(g.err, err)
		if dir != "" {
			kept = append(kept, dir)
		}
	}
	g.run(repo, head...)
	g.run(repo, "reset", "--quiet", "--mixed", "--no-recurse-submodules", st.Commit)
	keep([]string{"--killed"}, st.paths)
	keep([]string{"--modified"}, endangered)
	if g.run(repo, append([]string{"ls-files"}, st.paths...)...) != "" { // or restore would refuse
		g.run(repo, append([]string{"restore", "--quiet", "--no-recurse-submodules"}, st.paths...)...)
	}
	keep([]string{"--others", "--exclude-standard"}, st.spare, endangered)
	g.run(repo, append([]string{"clean", "--quiet", "-fd"}, st.spare...)...)
	return kept, g.err
}

// steps runs git commands until one fails.
type steps struct {
	ctx context.Context
	err error
}

func (s *steps) run(repo git.Repo, args ...string) (out string) {
	if s.err == nil {
		out, s.err = repo.Run(s.ctx, args...)
	}
	return out
}
