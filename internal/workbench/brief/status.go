package brief

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/helixcoder/helix/internal/base/git"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/base/walk"
)

const (
	// smallIndex is the size of git's index, about 2,000 files, up to which the
	// first request waits for git.
	smallIndex    = 200 << 10
	gitTimeout    = 10 * time.Second
	maxDirtyShown = 12
	maxGitFile    = 1 << 20
)

// Status is what git says of a workspace. It is read in the background.
type Status struct {
	branch string
	slow   bool
	done   chan struct{}
	dirty  []string
	told   atomic.Bool
}

// ReadStatus returns nil outside a repository.
func ReadStatus(dir string) *Status {
	top, gitDir := walk.Repository(dir)
	if gitDir == "" {
		return nil
	}
	s := &Status{done: make(chan struct{})}
	head, _ := text.ReadFile(filepath.Join(gitDir, "HEAD"), maxGitFile)
	if branch, ok := strings.CutPrefix(strings.TrimSpace(head), "ref: refs/heads/"); ok && branch != ".invalid" {
		s.branch = branch
	}
	index, err := os.Stat(filepath.Join(gitDir, "index"))
	s.slow = err == nil && index.Size() > smallIndex
	go func() {
		defer close(s.done)
		ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
		defer cancel()
		if !mayStartPrograms(gitDir) {
			s.dirty = uncommitted(ctx, top, dir)
		}
	}()
	return s
}

// mayStartPrograms reports whether a repository's own settings could have git
// run a filter. Git runs outside the sandbox here, so it is then not asked.
func mayStartPrograms(gitDir string) bool {
	for _, file := range []string{filepath.Join(walk.CommonDir(gitDir), "config"), filepath.Join(gitDir, "config.worktree")} {
		settings, err := os.ReadFile(file)
		lower := strings.ToLower(string(settings))
		if err != nil && !os.IsNotExist(err) || strings.Contains(lower, "[filter") || strings.Contains(lower, "[include") {
			return true
		}
	}
	return false
}

func uncommitted(ctx context.Context, top, dir string) (paths []string) {
	repo := git.Repo{Dir: dir, Env: []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_ALLOW_PROTOCOL=none"}}
	out, err := repo.Run(ctx, "status", "--porcelain", "-z", "--no-renames", "--ignore-submodules", "--untracked-files=normal", ".")
	if err != nil {
		return nil
	}
	for entry := range strings.SplitSeq(out, "\x00") {
		const prefix = len("XY ")
		if len(entry) <= prefix {
			continue
		}
		if path, err := filepath.Rel(dir, filepath.Join(top, entry[prefix:])); err == nil {
			paths = append(paths, filepath.ToSlash(path))
		}
	}
	return paths
}

// early is what the first message can say without a wait worth mentioning.
func (s *Status) early(ctx context.Context, w Workspace) string {
	if s == nil {
		return ""
	}
	if !s.slow {
		select {
		case <-s.done:
		case <-ctx.Done():
		}
	}
	line := ""
	if s.branch != "" {
		line = "Branch: " + shown(s.branch) + "\n"
	}
	return line + s.Late(w)
}

// Late names the uncommitted files once, as soon as git has listed them.
func (s *Status) Late(w Workspace) string {
	if s == nil {
		return ""
	}
	select {
	case <-s.done:
	default:
		return ""
	}
	if s.told.Swap(true) {
		return ""
	}
	var names []string
	for _, path := range s.dirty {
		if !w.Withheld(path) {
			names = append(names, shown(path))
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "Uncommitted before your work: " + text.Line(text.List(names, maxDirtyShown), maxStatus) + "\n"
}
