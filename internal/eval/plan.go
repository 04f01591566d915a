// Package eval runs a suite: it plans the attempts, makes them, and turns their
// records into a report. Planning and reporting run nothing, so the attempts
// between them can be made anywhere.
package eval

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/outside"
	"github.com/helixcoder/helix/internal/eval/report"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/workspace/checkout"
	"github.com/helixcoder/helix/protocol"
)

// Plan is the attempts of an eval, task by task. They are numbered from 0.
type Plan struct {
	About        report.About
	Options      protocol.Options
	Agent        outside.Agent
	Instructions *string
	Tasks        []Planned
}

// Planned is a task, with its base as a hash and without its solution.
type Planned struct {
	suite.Task
	// Digest is that of the task as the suite has it.
	Digest string
	// Key is the same for two plans only if their attempts can stand for each other.
	Key     string
	InPlace bool
}

// NewPlan plans a suite on a workspace, which it only reads.
func NewPlan(ctx context.Context, s *suite.Suite, settings Settings, source *checkout.Source) (*Plan, error) {
	tasks := s.Tasks
	if settings.MaxTasks > 0 {
		tasks = tasks[:min(settings.MaxTasks, len(tasks))]
	}
	o := settings.Options
	o.Workspace = ""
	p := &Plan{Options: o, Agent: settings.Agent, About: settings.about()}
	p.About.Skipped = len(s.Tasks) - len(tasks)
	unstated := slices.Clone(settings.Unstated)
	if !p.Agent.IsHelix() {
		unstated = append(unstated, "agent", p.Agent.Preset, p.Agent.Command)
	}
	if settings.Instructions != nil {
		p.Instructions = &settings.Instructions.Text
		unstated = append(unstated, "instructions", *p.Instructions)
	}
	inPlace := settings.Jobs == 0 && !settings.Demo && (settings.Samples == 1 || settings.Isolate)
	commits := map[string]string{"": ""} // by a task's base, which is empty for the workspace as it is
	if settings.Isolate {
		head, err := source.Commit(ctx, "HEAD")
		if err != nil {
			return nil, fmt.Errorf("--isolate needs a git workspace, but %w; --jobs 1 isolates attempts without one", err)
		}
		commits[""] = head
	}
	for i, task := range tasks {
		planned := Planned{Task: task, Digest: task.Digest(), InPlace: inPlace && !task.NeedsCopy()}
		if _, known := commits[task.Base]; !known {
			hash, err := source.Commit(ctx, task.Base)
			if err != nil {
				return nil, s.TaskError(i, "base", err)
			}
			commits[task.Base] = hash
		}
		if task.Dir != "" && task.Base == "" {
			if info, err := os.Stat(filepath.Join(source.Dir(), task.Dir)); err != nil || !info.IsDir() {
				return nil, s.TaskError(i, "dir", fmt.Errorf("%s has no folder %s: give the --workspace that the suite is for", source.Dir(), task.Dir))
			}
		}
		planned.Solution = ""
		if !planned.InPlace {
			planned.Base = commits[task.Base]
		}
		p.Tasks = append(p.Tasks, planned)
	}
	start, err := p.start(ctx, commits[""], source)
	if err != nil {
		return nil, err
	}
	for i := range p.Tasks {
		task := &p.Tasks[i]
		tree := task.Base
		if tree == "" {
			tree = start
		}
		task.Key = suite.Digest([]any{task.Digest, tree, o, unstated})
	}
	return p, nil
}

// start identifies the tree of the tasks that have no base.
func (p *Plan) start(ctx context.Context, head string, source *checkout.Source) (string, error) {
	switch {
	case head != "" || !slices.ContainsFunc(p.Tasks, func(t Planned) bool { return t.Base == "" }):
		return head, nil
	case p.InPlace():
		return source.Dir(), nil // its content changes as the eval goes
	}
	return source.Fingerprint(ctx)
}

// InPlace reports whether any attempt runs in the workspace itself.
func (p *Plan) InPlace() bool {
	return slices.ContainsFunc(p.Tasks, func(t Planned) bool { return t.InPlace })
}

// Len is the number of attempts.
func (p *Plan) Len() int { return len(p.Tasks) * p.About.Samples }

// Job returns attempt n.
func (p *Plan) Job(n int) attempt.Job {
	task, sample := p.at(n)
	return attempt.Job{
		Task: task.Task, Sample: sample, Options: p.Options, InPlace: task.InPlace,
		Variant: p.About.Variant, Agent: p.Agent, Instructions: p.Instructions,
	}
}

func (p *Plan) at(n int) (task *Planned, sample int) {
	return &p.Tasks[n/p.About.Samples], n%p.About.Samples + 1
}

// Report makes the report of records, which has an entry for each attempt: nil
// if it was not made. stopped says why the eval was cut short, if it was.
func (p *Plan) Report(records []*report.Attempt, stopped string) report.Report {
	about := p.About
	about.Incomplete = stopped != "" || slices.Contains(records, nil)
	about.Stopped = stopped
	var tasks []report.Task
	for i, planned := range p.Tasks {
		samples := records[i*about.Samples:][:about.Samples]
		if samples[0] == nil {
			about.NotRun++
			continue
		}
		task := report.Task{ID: planned.ID, Digest: planned.Digest, Passed: samples[0].Passed}
		for _, record := range samples {
			if record != nil {
				task.Attempts = append(task.Attempts, *record)
			}
		}
		tasks = append(tasks, task)
	}
	return report.Summarize(about, tasks)
}
