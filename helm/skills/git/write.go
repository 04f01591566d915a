package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// AddInput is the input of git.add.
type AddInput struct {
	Paths []string `json:"paths" jsonschema:"files or folders, not patterns; . for everything"`
}

// Added lists the files that git.add staged.
type Added struct {
	Paths []string `json:"paths"`
	// Withheld counts the changed files that [Options.Withhold] left out.
	Withheld int `json:"withheld,omitempty"`
	// Truncated says that more files were staged than the 1,000 listed.
	Truncated bool `json:"truncated,omitempty"`
}

// CommitInput is the input of git.commit.
type CommitInput struct {
	Message string `json:"message"`
}

// BranchInput is the input of git.branch.
type BranchInput struct {
	Name string `json:"name"`
	Ref  string `json:"ref,omitempty" jsonschema:"where it starts, HEAD by default"`
}

// CheckoutInput is the input of git.checkout.
type CheckoutInput struct {
	Ref string `json:"ref" jsonschema:"a local branch; any other commit detaches HEAD"`
}

// add stages files by name, from the status: "git add" would take withheld
// files along with their folder, and would run git inside submodules.
func (r repo) add(ctx context.Context, in AddInput) (a Added, err error) {
	if len(in.Paths) == 0 {
		return a, errors.New(`paths is empty: name files or folders, or "." for everything`)
	}
	paths, err := r.locate(in.Paths...)
	if err != nil {
		return a, err
	}
	if err := r.unfiltered(); err != nil {
		return a, err
	}
	s, err := r.fullStatus(ctx, paths)
	if err != nil {
		return a, err
	}
	nested := func(path string) bool { return strings.HasSuffix(path, "/") }
	files := slices.Concat(names(s.Unstaged), s.Conflicted, slices.DeleteFunc(s.Untracked, nested))
	changed := slices.Concat(files, names(s.Staged))
	for _, path := range paths {
		if !slices.ContainsFunc(changed, func(file string) bool { return covers(path, file) }) {
			return a, fmt.Errorf("nothing was staged, as %q has no change to stage: it is unchanged, ignored, withheld or missing", path)
		}
	}
	if len(files) > 0 {
		err = r.write(ctx, strings.Join(files, "\x00")+"\x00", "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	}
	slices.Sort(files)
	a.Withheld = s.Withheld
	a.Paths = limit(slices.Compact(files), &a.Truncated)
	return a, err
}

func names(changes []Change) (paths []string) {
	for _, c := range changes {
		if c.Kind == KindRenamed {
			paths = append(paths, c.From)
		}
		paths = append(paths, c.Path)
	}
	return paths
}

// unfiltered refuses to move content past a filter of the repository's. With the
// filter off, that could store in the clear what the repository keeps encrypted.
func (r repo) unfiltered() error {
	if r.filter != "" {
		return fmt.Errorf("the repository's configuration defines the filter %q, which this needs and may not run: use git itself", r.filter)
	}
	return nil
}

func (r repo) commit(ctx context.Context, in CommitInput) (Commit, error) {
	if strings.TrimSpace(in.Message) == "" {
		return Commit{}, errors.New("the message is empty")
	}
	// Left to find this out itself, git would run its status inside submodules.
	shown, withheld, err := r.changes(ctx, []string{"diff", "--cached"}, nil)
	if err != nil {
		return Commit{}, err
	}
	if len(shown)+len(withheld) == 0 {
		if _, err := r.resolve(ctx, "MERGE_HEAD"); err != nil {
			return Commit{}, errors.New("nothing is staged: call git.add first")
		}
	}
	if err := r.write(ctx, in.Message, "commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-"); err != nil {
		return Commit{}, err
	}
	return r.describe(ctx, "HEAD")
}

func (r repo) branch(ctx context.Context, in BranchInput) (Head, error) {
	ref := cmp.Or(in.Ref, "HEAD")
	hash, err := r.resolve(ctx, ref)
	if err != nil {
		return Head{}, err
	}
	// By name, so that a remote branch becomes the upstream.
	return Head{in.Name, hash}, r.write(ctx, "", "branch", "--", in.Name, ref)
}

func (r repo) checkout(ctx context.Context, in CheckoutInput) (h Head, err error) {
	if err := r.unfiltered(); err != nil {
		return h, err
	}
	args := []string{"switch", "--quiet", "--no-guess", "--no-overwrite-ignore"}
	if _, missing := r.read(ctx, "show-ref", "--verify", "--quiet", "refs/heads/"+in.Ref); missing == nil {
		h.Branch = in.Ref
		h.Commit, err = r.resolve(ctx, "refs/heads/"+in.Ref)
		args = append(args, "--", h.Branch)
	} else {
		h.Commit, err = r.resolve(ctx, in.Ref)
		args = append(args, "--detach", h.Commit)
	}
	if err == nil {
		err = r.mayLeaveFor(ctx, h.Commit)
	}
	if err != nil {
		return h, err
	}
	return h, r.write(ctx, "", args...)
}

// mayLeaveFor checks for what git itself would let a switch lose or overwrite.
func (r repo) mayLeaveFor(ctx context.Context, target string) error {
	head, err := r.resolve(ctx, "HEAD")
	if errors.Is(err, errNoCommit) {
		return nil
	}
	if err != nil {
		return err
	}
	stray, err := r.read(ctx, "rev-list", "--max-count=1", head, "--not", target, "--branches", "--tags", "--remotes", "--")
	if err != nil {
		return err
	}
	if stray != "" {
		return errors.New("the current commit is on no branch, and would be lost: call git.branch first")
	}
	_, withheld, err := r.changes(ctx, []string{"diff-tree", "-r", head, target}, nil)
	if len(withheld) > 0 {
		return errors.New("switching would change a withheld file")
	}
	return err
}
