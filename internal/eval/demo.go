package eval

import (
	"os"

	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/engine/demo"
	"github.com/helixcoder/helix/internal/eval/suite"
)

// useDemo sets up the sample project. It reads no config and leaves no state.
func (e *Evaluation) useDemo(settings *Settings) error {
	o := &settings.Options
	if o.Provider+o.Model+o.BaseURL+o.Test+o.QuickTest != "" {
		e.machine.Warn("the demo has its own model and tests: add --workspace DIR to use yours")
	}
	home, err := os.MkdirTemp("", "helix-")
	if err != nil {
		return err
	}
	e.onClose(func() error { return os.RemoveAll(home) })
	env := e.machine.Env
	e.machine.Env = config.NewEnv(append(env.ChildEnv(), "HELIX_HOME="+home, "XDG_CONFIG_HOME="+home), env.Dir)
	workspace, err := demo.Workspace()
	if err != nil {
		return err
	}
	e.onClose(func() error { return os.RemoveAll(workspace) })
	o.Workspace = workspace
	o.Provider, o.Model, o.BaseURL, o.Effort, o.Test, o.QuickTest, o.MCPConfig = "", "", "", "", "", "", ""
	o.Autonomy = true
	o.AllowExec = false
	if !o.NoTest && !o.ReadOnly {
		o.Test = demo.Test
	}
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
