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

	"github.com/helixcoder/helix/internal/git"
)

// Start is the commit to which the workspace itself is put back before each attempt.
type Start struct {
	Commit string

	source *Source
	branch string   // empty if HEAD is detached
	spare  []string // arguments that keep git from untracked files
}

// Start notes where HEAD is. It changes nothing.
func (s *Source) Start(ctx context.Context) (*Start, error) {
	commit, err := s.Commit(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	if s.top != s.dir {
		return nil, fmt.Errorf("a reset would reach all of %s, beyond the workspace", s.top)
	}
	for _, state := range []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"} {
		if exists(filepath.Join(s.gitDir, state)) {
			return nil, errors.New("a merge or rebase is under way in the workspace: finish it first")
		}
	}
	start := &Start{Commit: commit, source: s}
	start.branch, _ = s.git().Run(ctx, "symbolic-ref", "--quiet", "HEAD")
	for _, pattern := range s.OwnPatterns() {
		start.spare = append(start.spare, "--exclude=/"+pattern)
	}
	return start, nil
}

// Save keeps uncommitted work under a ref, in the form of a stash. The ref is
// empty if there was none. Call it before the first [Start.Reset].
func (st *Start) Save(ctx context.Context) (ref string, err error) {
	run := func(repo git.Repo, args ...string) (out string) {
		if err == nil {
			out, err = repo.Run(ctx, args...)
		}
		return out
	}
	repo := st.source.git()
	index := filepath.Join(st.source.scratch.dir, "index")
	defer os.Remove(index)
	aside := git.Repo{Dir: repo.Dir, Env: []string{"GIT_INDEX_FILE=" + index}}

	staged := run(repo, "write-tree")
	run(aside, "read-tree", staged)
	// Every file is read afresh: the real index may be told to assume one unchanged.
	names := run(repo, append([]string{"ls-files", "-z", "--cached", "--others", "--exclude-standard"}, st.spare...)...)
	run(git.Repo{Dir: aside.Dir, Env: aside.Env, Stdin: strings.NewReader(names)}, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	working := run(aside, "write-tree")
	if committed := run(repo, "rev-parse", st.Commit+"^{tree}"); err != nil || staged == committed && working == committed {
		return "", err
	}

	// What only an uncommitted rule ignores is not saved, so it must outlive that rule.
	if run(repo, "diff-tree", "-r", "--name-only", st.Commit, working, "--", "*.gitignore") != "" {
		for _, name := range split(run(repo, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")) {
			st.spare = append(st.spare, "--exclude=/"+literal(name))
		}
	}
	indexCommit := run(repo, "commit-tree", staged, "-p", st.Commit, "-m", "Staged before helix eval --isolate")
	saved := run(repo, "commit-tree", working, "-p", st.Commit, "-p", indexCommit, "-m", "Uncommitted before helix eval --isolate")
	ref = fmt.Sprintf("refs/helix/saved/%s-%.7s", time.Now().Format("20060102-150405"), saved)
	run(repo, "update-ref", ref, saved)
	return ref, err
}

// Reset puts the workspace back, and spares the eval's own files.
func (st *Start) Reset(ctx context.Context) error {
	// If an attempt changed branch, a reset alone would move that branch.
	head := []string{"symbolic-ref", "HEAD", st.branch}
	if st.branch == "" {
		head = []string{"update-ref", "--no-deref", "HEAD", st.Commit}
	}
	for _, args := range [][]string{
		head,
		{"reset", "--quiet", "--hard", "--no-recurse-submodules", st.Commit},
		slices.Concat([]string{"clean", "--quiet", "-fd"}, st.spare),
	} {
		// A git that is killed leaves its lock behind.
		if _, err := st.source.git().Run(context.WithoutCancel(ctx), args...); err != nil {
			return err
		}
	}
	return nil
}
