package snapshot

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/git"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/toolchain"
)

// maxCompared bounds the files in a change that is read from git.
const maxCompared = 10_000

var errUnread = errors.New("it is too large, or cannot be read")

// Against returns the change from a git revision to the workspace, untracked
// files included, as a view that is never stored. For a branch, that is the change
// since the two parted. Its content is kept until release is called.
func (s *Store) Against(ctx context.Context, revision string) (view *Run, release func() error, err error) {
	repo := git.Repo{Dir: s.workspace}
	commit, err := mergeBase(ctx, repo, revision)
	if err != nil {
		return nil, nil, err
	}
	names, err := differingFrom(ctx, repo, commit)
	if err != nil {
		return nil, nil, err
	}
	if len(names) > maxCompared {
		return nil, nil, fmt.Errorf("%d files differ from the base, and the limit is %d: name generated folders in .gitignore, or choose a nearer --base", len(names), maxCompared)
	}
	release, err = s.objects.hold(ctx)
	if err != nil {
		return nil, nil, err
	}
	view = &Run{store: s, edits: map[string]edit{}}
	if err := view.compareWithCommit(ctx, repo, commit, names); err != nil {
		return nil, nil, errors.Join(err, release())
	}
	return view, release, nil
}

func mergeBase(ctx context.Context, repo git.Repo, revision string) (string, error) {
	shallow, err := repo.Run(ctx, "rev-parse", "--is-shallow-repository")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("git is not installed, and the base of a change is read with it")
	case err != nil:
		return "", fmt.Errorf("%s is in no git repository that can be read, so it has no base to compare with (%w)", repo.Dir, err)
	}
	advice := ""
	if shallow == "true" {
		advice = "this is a shallow clone, so fetch its history with `git fetch --unshallow` (on GitHub Actions, fetch-depth: 0)"
	}
	if _, err := repo.Run(ctx, "rev-parse", "--verify", "--quiet", "HEAD"); err != nil {
		return "", errors.New("the repository has no commit yet, so there is no base to compare with: commit first")
	}
	name := text.Line(revision, 200)
	commit, err := repo.Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("--base: %q is no commit in this repository: %s", name, cmp.Or(advice, "check its spelling, or fetch it"))
	}
	base, err := repo.Run(ctx, "merge-base", commit, "HEAD")
	if err != nil {
		return "", fmt.Errorf("--base: %q and HEAD have no commit in common: %s", name, cmp.Or(advice, "name a revision that this branch started from"))
	}
	return base, nil
}

// differingFrom returns the files that may differ from a commit, with those that
// a change could have hidden from git.
func differingFrom(ctx context.Context, repo git.Repo, commit string) (names []string, err error) {
	// A filter is a program that the repository names, and git runs outside the sandbox.
	filters, _ := repo.Run(ctx, "config", "-z", "--name-only", "--get-regexp", `^filter\.`)
	repo.Config = map[string]string{}
	for _, key := range git.Split(filters) {
		repo.Config[key] = ""
	}
	list := func(args ...string) []string {
		out, listErr := repo.Run(ctx, args...)
		err = cmp.Or(err, listErr)
		return git.Split(out)
	}
	names = slices.Concat(
		list("diff", "-z", "--name-only", "--relative", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules", commit, "--"),
		list("ls-files", "-z", "--others", "--exclude-standard"),
	)
	for _, entry := range list("ls-files", "-z", "-v") {
		tag, name, _ := strings.Cut(entry, " ")
		// A sparse checkout marks the files that it leaves out in the same way.
		if tag != "H" && disk.Exists(path.Join(repo.Dir, name)) {
			names = append(names, name)
		}
	}
	if slices.ContainsFunc(names, func(name string) bool { return path.Base(name) == ".gitignore" }) {
		for _, name := range list("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory") {
			if toolchain.IsSource(name) && toolchain.IsTestFile(name) || toolchain.IsTestSetting(name) {
				names = append(names, name)
			}
		}
	}
	// A name that ends in a slash is a repository of its own.
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "/") || isCached(name) })
	return slices.Compact(slices.Sorted(slices.Values(names))), err
}

// isCached reports whether a file lies in a tool's cache that nothing ignores.
func isCached(name string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), toolchain.IsCache)
}

func (r *Run) compareWithCommit(ctx context.Context, repo git.Repo, commit string, names []string) error {
	listing, err := repo.Run(ctx, "ls-tree", "-r", "-z", commit)
	if err != nil {
		return err
	}
	before := map[string]state{}
	for _, line := range git.Split(listing) {
		about, name, _ := strings.Cut(line, "\t")
		if _, differs := slices.BinarySearch(names, name); differs {
			before[name], err = r.store.keepBlob(ctx, repo, about)
		}
		if err != nil {
			return err
		}
	}
	for _, name := range names {
		was := before[name]
		// Git knows only whether a file is executable.
		const knownToGit = fs.ModeType | 0o100
		now := r.store.look(name)
		if was.isFile() && now.isFile() && now.Mode&knownToGit == was.Mode&knownToGit {
			was.Mode = now.Mode
		}
		err := r.compareWith(name, was)
		if errors.Is(err, errUnread) {
			r.journal.Uncovered = note(r.journal.Uncovered, name)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// keepBlob stores the file that git ls-tree describes as "mode type id".
func (s *Store) keepBlob(ctx context.Context, repo git.Repo, about string) (state, error) {
	words := strings.Fields(about)
	if words[1] != "blob" {
		return state{}, nil
	}
	content, err := repo.Output(ctx, "cat-file", "blob", words[2])
	if err != nil {
		return state{}, err
	}
	mode := map[string]fs.FileMode{"100755": 0o755, "120000": fs.ModeSymlink}[words[0]]
	st := state{Mode: cmp.Or(mode, 0o644), Hash: sha256.Sum256(content)}
	return st, s.objects.put(st.Hash, content)
}
