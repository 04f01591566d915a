// Package tools is helm's operations as a model meets them: nine tools with
// paged and capped results, errors that say what to try next, and guards against
// the ways in which a model loses its user's work.
package tools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/helm/skills/fs"
	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/policy"
	"github.com/helixcoder/helix/protocol"
)

const (
	maxPage   = 32 << 10            // bytes of content in a result
	maxOutput = maxPage + maxPage/4 // bytes of a whole result
	maxDiff   = 256 << 10
)

// Config is what a session's tools work with. Workspace and Policy are required.
type Config struct {
	Workspace string
	Policy    *policy.Policy
	Redactor  *redact.Redactor
	// Run starts commands. GitWriter starts those of git's operations that write .git.
	Run, GitWriter exec.Runner
	// Explain names the sandbox's likely part in a failed command, or returns "".
	Explain func(output string) string
	// Plugins may wait, so only search_skills and call_skill use it.
	Plugins func(context.Context) []helm.Skill
	// Ask returns nil to approve a call, or else the refusal for the model.
	// Without it, what needs approval is refused.
	Ask func(ctx context.Context, call model.Call, diff string) error
	// Change wraps every side effect on the workspace, after the gate. paths is
	// nil when they are not known, as for a command.
	Change func(ctx context.Context, paths []string, do func() error) error
}

// Box is the tools of one session. It is safe for concurrent use.
type Box struct {
	config Config
	root   *os.Root
	files  *fs.Ops
	memory memory

	core     *helm.Helm        // what the nine tools need, and so the first request
	builtIn  func() *helm.Helm // all built-in skills
	extended struct {          // those and the plugins
		sync.Mutex
		*helm.Helm
		plugins []string
	}
}

// Outcome is how a call ended. Its texts are cleaned, capped and redacted.
type Outcome struct {
	Output string
	Failed bool
	// Denied says that a call other than a read was refused by a rule, the role,
	// the floor or a gate.
	Denied    bool
	Diff      string
	Retrieved string   // the file that was read
	Paths     []string // what a file operation reached, links resolved
}

// New opens the workspace.
func New(c Config) (*Box, error) {
	root, err := os.OpenRoot(c.Workspace)
	if err != nil {
		return nil, fmt.Errorf("opening the workspace: %w", err)
	}
	if c.Redactor == nil {
		c.Redactor = redact.New()
	}
	if c.Run == nil {
		c.Run = func(context.Context, exec.Command) (exec.Result, error) {
			return exec.Result{}, errors.New("this session cannot start programs")
		}
	}
	b := &Box{config: c, root: root, memory: memory{redactor: c.Redactor, files: map[string]sight{}, masked: map[string]bool{}}}
	b.files = fs.New(root, fs.Options{Withhold: c.Policy.Withheld, Redact: b.memory.mask, MaxText: maxPage})
	b.register()
	return b, nil
}

// Close releases the workspace.
func (b *Box) Close() { _ = b.root.Close() }

// Class returns the kind of side effect that a call would have.
func (b *Box) Class(ctx context.Context, call model.Call) protocol.Class {
	t, _ := b.route(ctx, call)
	return policy.ClassOf(t.op.Effects)
}

// Call runs a call. Whatever goes wrong is an outcome for the model to act on.
func (b *Box) Call(ctx context.Context, call model.Call) Outcome {
	t, err := b.route(ctx, call)
	c := &invocation{call: call, op: t.op}
	var o Outcome
	if err == nil {
		var result []byte
		if result, err = t.helm.Call(context.WithValue(ctx, invocationKey{}, c), t.op.Name, t.args); err == nil {
			o = b.present(c, result)
		}
	}
	if err != nil {
		_, refused := errors.AsType[refusal](err)
		o = Outcome{Output: b.advise(c, err), Failed: true, Denied: refused && policy.ClassOf(t.op.Effects) != protocol.ClassRead}
		if stop := ctx.Err(); stop != nil { // the error may say more than that, so the rest stays
			o.Output = strings.ReplaceAll(o.Output, stop.Error(), "interrupted before it finished: check what it did before you repeat it")
		}
		o.Output = strings.Join(append([]string{o.Output}, b.showStreams(c.partial)...), "\n")
	} else {
		o.Paths = slices.DeleteFunc(c.targets, func(path string) bool { return path == "." })
	}
	o.Output = text.Clip(b.safe(o.Output), maxOutput)
	return o
}

// safe cleans first, since a control character could hide a secret from the redactor.
func (b *Box) safe(s string) string { return b.config.Redactor.String(text.Clean(s)) }
