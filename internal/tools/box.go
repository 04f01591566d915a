// Package tools is helm's operations as a model meets them: paged and capped
// results, errors that say what to try next, and guards against the ways in
// which a model loses its user's work.
//
// Each tool is one value in one file, listed in tool.go. Every call takes the
// steps in pipeline.go.
package tools

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/helm/skills/fs"
	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/policy"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/internal/tools/plugins"
)

// maxPage is the bytes of content in a result.
const maxPage = 32 << 10

// Config is what the tools of a workspace work with.
type Config struct {
	Workspace string
	Policy    *policy.Policy
	Redactor  *redact.Redactor
	Plugins   Plugins
	Toolchain toolchain.Host
	// Sandbox returns one that hides what the rules withhold by now.
	Sandbox func() *sandbox.Sandbox
	// Run starts the model's commands, with the project's own programs on the PATH.
	Run exec.Runner
	// Start is Run for a command that goes on in the background, as one of Jobs.
	Start func(c exec.Command, lookup bool) (*sandbox.Job, error)
	Jobs  *sandbox.Jobs
	// Dependencies may take a moment, so it is called only for a path outside the workspace.
	Dependencies func() Dependencies
	// Shell names the program that runs shell text.
	Shell func() string
}

// Plugins is what the user has added: see [plugins.Set].
type Plugins interface {
	// Skills may wait for a server, so only search_skills and call_skill use it.
	Skills(context.Context) []helm.Skill
	HasServer(name string) bool
	Instructions(server string) string
	Guides() helm.Skill
	Agents() []plugins.Agent
}

// Box is the tools of one workspace. It is safe for concurrent use, by any
// number of callers.
type Box struct {
	config Config
	tools  []*tool
	masks  *masks

	tree                   // the workspace, read in pages
	wholeFiles func() tree // the workspace, as a script reads it
	outside    func() *outside
	opened     []*os.Root
	// oneScript is held by the script that runs. Subagents work side by side, and
	// their scripts would else multiply the limit on memory.
	oneScript sync.Mutex

	// Deriving schemas takes time, so operations are registered as they are needed.
	direct  *helm.Helm // those of the offered tools, and so of the first request
	builtIn func() *helm.Helm
}

// New opens the workspace.
func New(c Config) (*Box, error) {
	root, err := os.OpenRoot(c.Workspace)
	if err != nil {
		return nil, fmt.Errorf("opening the workspace: %w", err)
	}
	b := &Box{config: c, tools: table, opened: []*os.Root{root}, masks: newMasks(c.Redactor)}
	b.tree = b.newTree(root, c.Policy.Withheld, maxPage)
	b.wholeFiles = sync.OnceValue(func() tree { return b.newTree(root, c.Policy.Withheld, maxScriptPage) })
	b.outside = sync.OnceValue(b.openOutside)

	shared := b.helm.Use(execSkill())
	b.direct = shared.Use(ownSkill(b.tools))
	b.builtIn = sync.OnceValue(func() *helm.Helm {
		all := shared.Use(b.gitSkill()).Use(b.httpSkill())
		if c.Plugins.HasServer(scriptSkillName) { // the user's rules and calls mean that server
			return all
		}
		return all.Use(scriptSkill())
	})
	return b, nil
}

// A tree is a folder that the fs skill works in.
type tree struct {
	root  *os.Root
	files *fs.Ops
	helm  *helm.Helm
	top   string // makes one of its paths a path that the model can use
}

func (b *Box) newTree(root *os.Root, withhold func(path string) bool, maxText int) tree {
	files := fs.New(root, fs.Options{Withhold: withhold, Redact: b.masks.apply, MaxText: maxText})
	skill := files.Skill()
	skill.Check = nil // the pipeline has previewed the call
	return tree{root: root, files: files, helm: helm.New(helm.Config{Ask: approve}).Use(skill)}
}

// approve is helm's gate. The pipeline has decided before helm sees a call.
func approve(context.Context, helm.Request) (bool, error) { return true, nil }

// Close releases the workspace. No call may be under way.
func (b *Box) Close() {
	for _, root := range b.opened {
		_ = root.Close()
	}
}

// everything returns the built-in skills and the plugins that are ready.
func (b *Box) everything(ctx context.Context) *helm.Helm {
	all := b.builtIn()
	for _, skill := range b.config.Plugins.Skills(ctx) {
		if next := all.Use(skill); next.Err() == nil { // a faulty plugin must not stop the rest
			all = next
		}
	}
	return all
}

// runner starts each command in the sandbox as it is then, with a change.
func (b *Box) runner(change func(*sandbox.Config)) exec.Runner {
	return func(ctx context.Context, c exec.Command) (exec.Result, error) {
		return b.config.Sandbox().With(change).Runner()(ctx, c)
	}
}

// safe cleans first, since a control character could hide a secret from the redactor.
func (b *Box) safe(s string) string { return b.config.Redactor.String(text.Clean(s)) }
