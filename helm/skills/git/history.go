package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const defaultLogLimit = 20

// LogInput is the input of git.log.
type LogInput struct {
	Ref   string   `json:"ref,omitempty" jsonschema:"a commit to start from, HEAD by default; or a range such as main..HEAD"`
	Limit int      `json:"limit,omitempty" jsonschema:"how many commits, 20 by default"`
	Paths []string `json:"paths,omitempty" jsonschema:"only commits that changed these files or folders"`
}

// Log is a list of commits, newest first.
type Log struct {
	Commits []Commit `json:"commits"`
	// Truncated says that there are more than the limit.
	Truncated bool `json:"truncated,omitempty"`
}

// Commit describes a commit.
type Commit struct {
	Hash    string    `json:"hash"`
	Parents []string  `json:"parents"`
	Author  string    `json:"author"`
	Email   string    `json:"email"`
	Date    time.Time `json:"date"` // the author's; zero if malformed
	Subject string    `json:"subject"`
	Body    string    `json:"body,omitempty"`
}

// BranchesInput is the input of git.branches.
type BranchesInput struct{}

// Branches lists branches, the latest committed to first.
type Branches struct {
	Branches []Branch `json:"branches"`
	// Truncated says that there are more than 1,000.
	Truncated bool `json:"truncated,omitempty"`
}

// Branch describes a branch.
type Branch struct {
	Name     string `json:"name"`
	Commit   string `json:"commit"`
	Upstream string `json:"upstream,omitempty"`
	Current  bool   `json:"current,omitempty"`
	Remote   bool   `json:"remote,omitempty"`
}

func (r repo) log(ctx context.Context, in LogInput) (Log, error) {
	if in.Limit < 0 || in.Limit > maxEntries {
		return Log{}, fmt.Errorf("limit must be between 1 and %d", maxEntries)
	}
	paths, err := r.locate(in.Paths...)
	if err != nil {
		return Log{}, err
	}
	if len(in.Paths) == 0 {
		paths = nil // even "." would hide merges and empty commits
	}
	ref := cmp.Or(in.Ref, "HEAD")
	start, err := r.resolveRange(ctx, ref)
	if ref == "HEAD" && errors.Is(err, errNoCommit) {
		return Log{Commits: []Commit{}}, nil
	}
	if err != nil {
		return Log{}, err
	}
	n := cmp.Or(in.Limit, defaultLogLimit)
	commits, err := r.commits(ctx, start, n+1, paths)
	return Log{commits[:min(n, len(commits))], len(commits) > n}, err
}

func (r repo) commits(ctx context.Context, start string, n int, paths []string) ([]Commit, error) {
	fields := []string{"%H", "%P", "%an", "%ae", "%aI", "%s", "%b"}
	out, err := r.read(ctx, append([]string{
		"log", "-z", "--encoding=UTF-8", "--format=" + strings.Join(fields, "%x00"), fmt.Sprint("--max-count=", n), start, "--",
	}, paths...)...)
	commits := []Commit{}
	for f := range slices.Chunk(records(out), len(fields)) {
		if len(f) == len(fields) {
			commits = append(commits, Commit{
				Hash: f[0], Parents: strings.Fields(f[1]), Author: f[2], Email: f[3],
				Date: parseDate(f[4]), Subject: f[5], Body: strings.TrimSpace(f[6]),
			})
		}
	}
	return commits, err
}

// parseDate gives the zero time for what JSON could not carry: git stores any date.
func parseDate(s string) time.Time {
	date, _ := time.Parse(time.RFC3339, s)
	if _, err := date.MarshalJSON(); err != nil {
		return time.Time{}
	}
	return date
}

func (r repo) describe(ctx context.Context, ref string) (Commit, error) {
	hash, err := r.resolve(ctx, ref)
	if err != nil {
		return Commit{}, err
	}
	commits, err := r.commits(ctx, hash, 1, nil)
	if err != nil || len(commits) == 0 {
		return Commit{}, cmp.Or(err, fmt.Errorf("%q %w", ref, errNoCommit))
	}
	return commits[0], nil
}

func (r repo) branches(ctx context.Context, _ BranchesInput) (b Branches, err error) {
	out, err := r.read(ctx, "for-each-ref", "--sort=-committerdate",
		"--format=%(refname)%00%(refname:lstrip=2)%00%(objectname)%00%(upstream:short)%00%(HEAD)%00%(symref)", "refs/heads", "refs/remotes")
	for line := range strings.Lines(out) {
		f := strings.Split(line, "\x00")
		if len(f) == 6 && f[5] == "\n" { // origin/HEAD is only an alias
			b.Branches = append(b.Branches, Branch{
				Name: f[1], Commit: f[2], Upstream: f[3], Current: f[4] == "*", Remote: strings.HasPrefix(f[0], "refs/remotes/"),
			})
		}
	}
	b.Branches = limit(b.Branches, &b.Truncated)
	return b, err
}
