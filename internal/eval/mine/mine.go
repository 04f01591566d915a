// Package mine turns a repository's history into a suite.
package mine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/git"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/ordered"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/protocol"
)

// Miner draws tasks from the history of its host's workspace, which it only reads.
type Miner struct {
	Host *attempt.Host
	// Options give the test command, if the user named one, and its limits.
	Options protocol.Options
	Setup   string
	// It stops at Limit tasks or after Commits commits, and tries Jobs at a time.
	Limit, Commits, Jobs int
	// Log gets a line for each commit.
	Log io.Writer
}

// dropped says why a commit gives no task. Its kind is the same for many commits.
type dropped struct {
	kind, detail string
	output       string
	offline      bool
}

func (d dropped) Error() string {
	if d.detail == "" {
		return d.kind
	}
	return d.kind + ": " + d.detail
}

// Mine returns the tasks, newest first. Beside an error, it returns those found until then.
func (m Miner) Mine(ctx context.Context) (s suite.Suite, err error) {
	commits, err := history(ctx, m.git(), m.Commits)
	if err != nil {
		return s, err
	}
	head, err := m.tryHead(ctx)
	if err != nil {
		return s, err
	}
	type outcome struct {
		task draft
		err  error
	}
	try := func(ctx context.Context, c commit) (o outcome) {
		o.task, o.err = m.draft(ctx, c)
		if o.err == nil {
			o.err = m.prove(ctx, &o.task, head)
		}
		return o
	}
	seen := 0
	kinds := map[string]int{}
	for c, o := range ordered.Map(ctx, commits, m.Jobs, try) {
		if ctx.Err() != nil {
			return s, fmt.Errorf("interrupted, with %s found", text.Count(len(s.Tasks), "task"))
		}
		seen++
		title := fmt.Sprintf("%.10s %s", c.hash, text.Line(c.subject(), 60))
		if o.err == nil {
			fmt.Fprintf(m.Log, "kept     %s%s\n", title, remarks(o.task.Task))
			s.Tasks = append(s.Tasks, o.task.Task)
		} else {
			why, _ := errors.AsType[dropped](o.err)
			reason := text.Line(m.Host.Redactor.String(o.err.Error()), 400)
			fmt.Fprintf(m.Log, "dropped  %s: %s\n%s", title, reason, attempt.Quote(cmp.Or(why.output, attempt.FailureOutput(o.err))))
			kinds[cmp.Or(why.kind, "it could not be tried")]++
		}
		if len(s.Tasks) == m.Limit {
			break
		}
	}
	return s, m.conclude(s.Tasks, seen, kinds)
}

// remarks are what a reader of a kept task should know.
func remarks(task suite.Task) (remarks string) {
	if task.HasThinPrompt() {
		remarks += " [thin prompt]"
	}
	if len(task.MayChange) > 0 {
		remarks += " [may change: " + text.Line(text.List(task.MayChange, 1), 100) + "]"
	}
	return remarks
}

func (m Miner) git() git.Repo { return git.Repo{Dir: m.Host.Source.Dir()} }

func (m Miner) conclude(tasks []suite.Task, seen int, kinds map[string]int) error {
	kept := len(tasks)
	var tally []string
	for kind, n := range kinds {
		tally = append(tally, fmt.Sprintf("%6d  %s\n", n, kind))
	}
	slices.Sort(tally)
	slices.Reverse(tally)
	fmt.Fprintf(m.Log, "\nKept %s of %s, and dropped %d.\n%s", text.Count(kept, "task"), text.Count(seen, "commit"), seen-kept, strings.Join(tally, ""))
	if slices.ContainsFunc(tasks, suite.Task.HasThinPrompt) {
		fmt.Fprintln(m.Log, "A thin prompt may not say what its tests expect. `helix eval rewrite` has a model write it anew.")
	}
	const shallow = "this is a shallow clone: for the rest of its history, run git fetch --unshallow"
	historyCut := kept < m.Limit && seen < m.Commits && m.Host.Source.Shallow()
	switch {
	case kept == 0 && historyCut:
		return errors.New("no commit qualifies, and " + shallow)
	case kept == 0:
		return errors.New("no commit qualifies: it must change both source and tests, and make those tests pass")
	case historyCut:
		fmt.Fprintln(m.Log, "warning: "+shallow)
	}
	return nil
}
