package eval

import (
	"slices"

	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/workbench/demo"
)

// useDemo moves the eval to the sample project.
func (e *Evaluation) useDemo(settings *Settings, s *suite.Suite) error {
	sample, err := demo.Open(e.machine.Env, settings.Options)
	if err != nil {
		return err
	}
	e.onClose(sample.Close)
	if slices.ContainsFunc(s.Tasks, func(task suite.Task) bool { return demo.IsExampleTask(task.Prompt) }) {
		if err := sample.UseExample(); err != nil {
			return err
		}
	}
	e.machine.Warn(sample.Warnings...)
	e.machine.Env = sample.Env
	settings.Options = sample.Options
	settings.Options.Autonomy = true
	settings.Isolate = false
	return nil
}

// demoSuite asks for one repair, and grades it in three ways.
func demoSuite(onSample bool) *suite.Suite {
	const prompt = `Make the failing tests pass, without changing them. Start your last message with "Fixed" if they do.`
	s := &suite.Suite{Tasks: []suite.Task{
		{ID: "tests-turn-green", Prompt: prompt, Grade: suite.Grade{Type: suite.VerifyPassed}},
		{ID: "run-ends-ok", Prompt: prompt, Grade: suite.Grade{Type: suite.StatusOK}},
		{ID: "reports-the-fix", Prompt: prompt, Grade: suite.Grade{Type: suite.SummaryContains, Value: "Fixed"}},
	}}
	if onSample {
		s.Tasks[0].Gold.Files = []string{demo.File}
	}
	return s
}
