package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	osexec "os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/internal/base/text"
)

const (
	timeout    = 2 * time.Minute // of one git command
	maxListing = 32 << 20        // bytes of output that is parsed
	maxText    = 1 << 20         // bytes of a patch or a file; the middle of a longer one is left out
	maxEntries = 1000            // files, commits or branches in a list
	maxMessage = 2000            // bytes of git's own words in an error
)

// repo runs git. Each call of an operation works on its own copy, from open.
type repo struct {
	Options
	dir string

	prefix string   // of dir within the repository: "" or "sub/"
	off    []string // settings that are emptied, which for a switch means false
	filter string   // a filter that the repository defines, if any
}

// open finds out where dir is in its repository, and which of the repository's
// settings name a program. Those have names of its own choosing, so no fixed
// list of options can turn them off.
func (r repo) open(ctx context.Context) (repo, error) {
	r.off = []string{"core.fsmonitor", "commit.gpgSign", "log.showSignature", "maintenance.auto", "submodule.recurse"}
	prefix, err := r.read(ctx, "rev-parse", "--show-prefix")
	if err != nil {
		return r, err
	}
	r.prefix = strings.TrimSuffix(prefix, "\n")
	listing, err := r.read(ctx, "config", "--list", "--show-scope", "-z")
	if err != nil {
		return r, err
	}
	for pair := range slices.Chunk(records(listing), 2) {
		scope := pair[0]
		key, value, _ := strings.Cut(pair[len(pair)-1], "\n")
		section := key[:max(0, strings.LastIndexByte(key, '.'))]
		local := scope == "local" || scope == "worktree"
		switch {
		case strings.HasPrefix(section, "hook."):
			r.off = append(r.off, section+".enabled")
		case local && strings.HasPrefix(section, "filter."):
			r.filter = strings.TrimPrefix(section, "filter.")
			if !isStandardFilter(key, value) {
				r.turnOff(r.filter)
			}
		case local && strings.HasPrefix(section, "lfs.extension."): // which has LFS run a program
			r.filter = "lfs"
			r.turnOff(r.filter)
		}
	}
	return r, nil
}

func (r *repo) turnOff(filter string) {
	for _, setting := range []string{"clean", "smudge", "process", "required"} {
		r.off = append(r.off, "filter."+filter+"."+setting)
	}
}

// isStandardFilter reports whether a setting is one that the installed Git LFS or
// git-crypt makes. Without those, git takes their unchanged files for modified.
func isStandardFilter(key, value string) bool {
	switch key {
	case "filter.lfs.required", "filter.git-crypt.required":
		return true
	case "filter.lfs.clean", "filter.lfs.smudge", "filter.lfs.process":
		return slices.Contains([]string{"git-lfs clean -- %f", "git-lfs smudge -- %f", "git-lfs filter-process"}, value)
	case "filter.git-crypt.clean", "filter.git-crypt.smudge":
		installed, err := osexec.LookPath("git-crypt")
		program, verb, _ := strings.Cut(value, `" `)
		isInstalled := err == nil && (program == `"`+installed || program == `"git-crypt`)
		return isInstalled && (verb == "clean" || verb == "smudge")
	}
	return false
}

// run runs git to a successful end.
func (r repo) run(ctx context.Context, runner exec.Runner, c exec.Command) (exec.Result, error) {
	name := c.Argv[0]
	c.Argv = slices.Concat([]string{
		"git", "--no-pager", "--no-optional-locks", "--literal-pathspecs",
		"-c", "core.hooksPath=" + os.DevNull, "-c", "gc.auto=0", "-c", "core.quotePath=false", "-c", "advice.detachedHead=false",
	}, c.Argv)
	c.Dir = r.dir
	c.Timeout = timeout
	// No protocol is allowed, or a partial clone would fetch through a program that the repository names.
	c.Env = []string{"LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=none", fmt.Sprint("GIT_CONFIG_COUNT=", len(r.off))}
	for i, key := range r.off { // unlike -c, this takes a key that holds "="
		c.Env = append(c.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", i))
	}
	res, err := runner(ctx, c)
	switch {
	case err != nil:
		return res, err
	case res.TimedOut:
		return res, fmt.Errorf("git %s took longer than %v", name, timeout)
	case res.ExitCode != 0:
		return res, &exitError{res.ExitCode, strings.TrimSpace(text.Clip(cmp.Or(res.Stderr, "git "+name+" failed"), maxMessage))}
	}
	return res, nil
}

type exitError struct {
	code    int
	message string
}

func (e *exitError) Error() string { return e.message }

// read returns the whole output of a command that changes nothing.
func (r repo) read(ctx context.Context, args ...string) (string, error) {
	res, err := r.run(ctx, r.Runner, exec.Command{Argv: args, MaxOutput: maxListing})
	if err == nil && res.Truncated {
		err = fmt.Errorf("git %s printed more than %s: ask for less", args[0], text.Size(maxListing))
	}
	return res.Stdout, err
}

func (r repo) write(ctx context.Context, stdin string, args ...string) error {
	_, err := r.run(ctx, r.WriteRunner, exec.Command{Argv: args, Stdin: stdin})
	return err
}

// records splits output whose every record ends in NUL.
func records(out string) []string {
	all := strings.Split(out, "\x00")
	return all[:len(all)-1]
}

var errNoCommit = errors.New("names no commit: use a branch, a tag, a hash or the like of HEAD~1")

// resolve returns the hash of the commit that ref names. Only commits will do:
// a tree or a blob would show content apart from the path that may withhold it.
func (r repo) resolve(ctx context.Context, ref string) (string, error) {
	if ref == "" || ref[0] == '-' || ref[0] == '^' || strings.ContainsRune(ref, 0) {
		return "", fmt.Errorf("%q %w", ref, errNoCommit)
	}
	hash, err := r.read(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if exit, ok := errors.AsType[*exitError](err); ok && exit.code == 1 {
		err = fmt.Errorf("%q %w", ref, errNoCommit)
	}
	return strings.TrimSpace(hash), err
}

// resolveRange is resolve for one commit, "A..B" or "A...B".
func (r repo) resolveRange(ctx context.Context, ref string) (string, error) {
	for _, dots := range []string{"...", ".."} {
		if from, to, found := strings.Cut(ref, dots); found {
			from, fromErr := r.resolve(ctx, cmp.Or(from, "HEAD"))
			to, toErr := r.resolve(ctx, cmp.Or(to, "HEAD"))
			return from + dots + to, cmp.Or(fromErr, toErr)
		}
	}
	return r.resolve(ctx, ref)
}

// locate returns paths clean and relative to dir, or "." if there are none.
func (r repo) locate(paths ...string) ([]string, error) {
	if len(paths) == 0 {
		return []string{"."}, nil
	}
	if len(paths) > maxEntries {
		return nil, fmt.Errorf("more than %d paths: name their folders", maxEntries)
	}
	dir, err := filepath.Abs(r.dir)
	if err != nil {
		return nil, err
	}
	clean := make([]string, len(paths))
	for i, path := range paths {
		if rel, err := filepath.Rel(dir, path); err == nil {
			path = rel
		}
		if !filepath.IsLocal(path) {
			return nil, fmt.Errorf("path %q is not inside the working directory", paths[i])
		}
		clean[i] = filepath.ToSlash(filepath.Clean(path))
		if clean[i] != "." && r.Withhold(clean[i]) {
			return nil, fmt.Errorf("path %q is withheld", paths[i])
		}
	}
	return clean, nil
}

// covers reports whether git, given spec, takes in path.
func covers(spec, path string) bool {
	return spec == "." || spec == path || strings.HasPrefix(path, spec+"/")
}

// limit cuts a list to maxEntries, and sets truncated if that lost any. The
// result is never nil, so that an empty list is [] in JSON.
func limit[T any](list []T, truncated *bool) []T {
	*truncated = *truncated || len(list) > maxEntries
	return append([]T{}, list[:min(len(list), maxEntries)]...)
}
