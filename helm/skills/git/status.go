package git

import (
	"context"
	"fmt"
	"strings"
)

// StatusInput is the input of git.status.
type StatusInput struct {
	Paths []string `json:"paths,omitempty" jsonschema:"only these files or folders"`
}

// Status is the state of the working tree.
type Status struct {
	Head
	Upstream   string   `json:"upstream,omitempty"`
	Ahead      int      `json:"ahead,omitempty"`
	Behind     int      `json:"behind,omitempty"`
	Staged     []Change `json:"staged"`
	Unstaged   []Change `json:"unstaged"`
	Untracked  []string `json:"untracked"`
	Conflicted []string `json:"conflicted"`
	// Withheld counts the changed files that [Options.Withhold] left out.
	Withheld int `json:"withheld,omitempty"`
	// Truncated says that a list was cut to 1,000 entries.
	Truncated bool `json:"truncated,omitempty"`
}

// Head is a branch and its commit.
type Head struct {
	Branch string `json:"branch,omitempty"` // empty when detached
	Commit string `json:"commit,omitempty"` // empty before the first commit
}

// Change is what happened to a file.
type Change struct {
	Path string `json:"path"`
	Kind Kind   `json:"kind"`
	// From is the old path of a renamed or copied file.
	From string `json:"from,omitempty"`
}

// Kind sorts changes.
type Kind string

// The kinds of [Change].
const (
	KindAdded       Kind = "added"
	KindModified    Kind = "modified"
	KindDeleted     Kind = "deleted"
	KindRenamed     Kind = "renamed"
	KindCopied      Kind = "copied"
	KindTypeChanged Kind = "type_changed"
	KindConflicted  Kind = "conflicted"
)

func newChange(letter byte, path, from string) Change {
	switch letter {
	case 'A':
		return Change{path, KindAdded, ""}
	case 'D':
		return Change{path, KindDeleted, ""}
	case 'R':
		return Change{path, KindRenamed, from}
	case 'C':
		return Change{path, KindCopied, from}
	case 'T':
		return Change{path, KindTypeChanged, ""}
	case 'U':
		return Change{path, KindConflicted, ""}
	}
	return Change{path, KindModified, ""}
}

// withholds reports whether either name of a file is withheld.
func (r repo) withholds(path, from string) bool {
	return r.Withhold(path) || (from != "" && r.Withhold(from))
}

func (r repo) status(ctx context.Context, in StatusInput) (Status, error) {
	paths, err := r.locate(in.Paths...)
	if err != nil {
		return Status{}, err
	}
	s, err := r.fullStatus(ctx, paths)
	s.Staged = limit(s.Staged, &s.Truncated)
	s.Unstaged = limit(s.Unstaged, &s.Truncated)
	s.Untracked = limit(s.Untracked, &s.Truncated)
	s.Conflicted = limit(s.Conflicted, &s.Truncated)
	return s, err
}

func (r repo) fullStatus(ctx context.Context, paths []string) (Status, error) {
	out, err := r.read(ctx, append([]string{
		"status", "--porcelain=v2", "-z", "--branch", "--ahead-behind", "--renames", "--untracked-files=all", "--ignore-submodules=dirty", "--",
	}, paths...)...)
	if err != nil {
		return Status{}, err
	}
	return r.parseStatus(out)
}

func (r repo) parseStatus(out string) (s Status, err error) {
	fieldCount := map[string]int{"#": 3, "?": 2, "1": 9, "2": 10, "u": 11}
	all := records(out)
	for i := 0; i < len(all); i++ {
		kind, _, _ := strings.Cut(all[i], " ")
		fields := strings.SplitN(all[i], " ", fieldCount[kind])
		lacksOldName := kind == "2" && i+1 == len(all)
		if len(fields) == 0 || len(fields) < fieldCount[kind] || lacksOldName {
			return s, fmt.Errorf("cannot read this line of git status: %q", all[i])
		}
		if kind == "#" {
			s.setHeader(fields[1], fields[2])
			continue
		}
		// A repository nested in this one is listed with a final slash.
		path := strings.TrimPrefix(fields[len(fields)-1], r.prefix)
		from := ""
		if kind == "2" {
			i++
			from = strings.TrimPrefix(all[i], r.prefix)
		}
		letters := fields[1]
		switch {
		case r.withholds(strings.TrimSuffix(path, "/"), from):
			s.Withheld++
		case kind == "?":
			s.Untracked = append(s.Untracked, path)
		case kind == "u":
			s.Conflicted = append(s.Conflicted, path)
		case len(letters) == 2:
			if letters[0] != '.' {
				s.Staged = append(s.Staged, newChange(letters[0], path, from))
			}
			if letters[1] != '.' {
				s.Unstaged = append(s.Unstaged, newChange(letters[1], path, from))
			}
		}
	}
	return s, nil
}

func (s *Status) setHeader(name, value string) {
	switch {
	case name == "branch.oid" && value != "(initial)":
		s.Commit = value
	case name == "branch.head" && value != "(detached)":
		s.Branch = value
	case name == "branch.upstream":
		s.Upstream = value
	case name == "branch.ab":
		_, _ = fmt.Sscanf(value, "+%d -%d", &s.Ahead, &s.Behind) // unknown counts stay 0
	}
}
