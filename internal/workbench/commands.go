package workbench

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/policy"
	"github.com/helixcoder/helix/internal/tools/commands"
	"github.com/helixcoder/helix/internal/tools/plugins"
	"github.com/helixcoder/helix/protocol"
)

const (
	scriptTimeout   = 2 * time.Minute
	maxScriptOutput = 32 << 10
)

// CommandPlaces says where the user's command files are.
func (b *Bench) CommandPlaces() plugins.Config {
	return plugins.Config{Workspace: b.config.Settings.Workspace, UserHome: b.config.Env.Home(), Withhold: b.Policy.Withheld}
}

// Expand returns the prompt of a command file. If the file has its powers, that
// runs its ! lines, and its allowed-tools hold until [policy.Policy.Grant] is next called.
func (r *Run) Expand(ctx context.Context, c *commands.Command, arguments string, served bool) string {
	b := r.bench
	withheld := ""
	switch {
	case c.Powers() == "":
	case served:
		withheld = "a served engine keeps to its operator's options"
	case !c.Personal && !b.config.Env.Trusts(r.options.Workspace, config.CommandPowers(r.options.Workspace, *c)):
		withheld = "review them with `helix trust`"
	default:
		b.Policy.Grant(c.Rules())
	}
	if withheld != "" {
		r.emit(protocol.Notice{Level: protocol.Warn, Message: fmt.Sprintf("/%s goes without its ! lines and allowed-tools: %s", c.Name, withheld)})
	}
	return b.config.Redactor.String(c.Expand(r.options.Workspace, arguments, func(script commands.Script) string {
		if withheld != "" {
			return fmt.Sprintf("[not run: %s]", script.Text)
		}
		output, err := r.runScript(ctx, script)
		if err != nil {
			r.emit(protocol.Notice{Level: protocol.Warn, Message: fmt.Sprintf("/%s: %s: %v", c.Name, script.Text, err)})
			return fmt.Sprintf("%s\n[%s: %v]", output, script.Text, err)
		}
		r.emit(protocol.Notice{Level: protocol.Info, Message: "ran " + script.Text})
		return output
	}))
}

// runScript needs no gate and no --allow-exec, since the user has seen the
// script. The sandbox, the floor, the role and deny rules hold.
func (r *Run) runScript(ctx context.Context, script commands.Script) (string, error) {
	b := r.bench
	settings := b.config.Settings
	settings.AllowExec = true
	rules, err := parseRules(settings)
	if err != nil {
		return "", err
	}
	if len(script.Args) == 0 {
		script.Args = []string{""} // or $0 would be the shell
	}
	argv := append([]string{b.shell(), "-c", script.Text}, script.Args...)
	action := policy.Action{Op: "exec.run", Effects: []helm.Effect{helm.Exec}, Command: shell.Join(argv), Env: script.Env}
	if d := rules.Decide(action, helm.Allow); d.Permission == helm.Deny {
		return "", errors.New(d.Reason)
	}
	command := exec.Command{Argv: argv, Timeout: scriptTimeout, MaxOutput: 8 * maxScriptOutput}
	for name, value := range script.Env {
		command.Env = append(command.Env, name+"="+value)
	}
	result, err := b.runForModel(ctx, command)
	if err == nil && result.ExitCode != 0 {
		err = fmt.Errorf("exit code %d", result.ExitCode)
	}
	output := b.config.Redactor.String(text.Clean(result.Stdout + result.Stderr))
	return text.Clip(strings.TrimRight(output, "\n"), maxScriptOutput), err
}
