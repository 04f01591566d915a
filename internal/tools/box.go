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
	"slices"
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
	"github.com/helixcoder/helix/internal/tools/script"
)

// maxPage is the bytes of content in a result.
const maxPage = 32 << 10

// Config is what the tools of a workspace work with.
type Config struct {
	Workspace string
	Policy    *policy.Policy
	Redactor  *redact.Redactor
	// Run starts the model's commands, and Git the commands of git's operations.
	// GitWriter starts those among them that write .git.
	Run, Git, GitWriter exec.Runner
	// Look starts the commands that the policy takes for lookups. They can write nothing.
	Look      exec.Runner
	Toolchain toolchain.Host
	// Start is Run or Look for a command that goes on in the background, as one of Jobs.
	Start func(c exec.Command, lookup bool) (*sandbox.Job, error)
	Jobs  *sandbox.Jobs
	// Dependencies may take a moment, so it is called only for a path outside the workspace.
	Dependencies func() Dependencies
	// Shell names the program that runs shell text.
	Shell func() string
	// Explain names the sandbox's likely part in a failed command, or returns "".
	Explain func(output string) string
	// Plugins may wait, so only search_skills and call_skill use it.
	Plugins func(context.Context) []helm.Skill
	// Guides, if set, returns the one of those whose operations are SKILL.md folders, without waiting.
	Guides func() helm.Skill
	// Instructions, if set, returns what a plugin says about its own use.
	Instructions func(skill string) string
	// Agents, if set, returns the named subagents.
	Agents func() []plugins.Agent
	// Launch starts the process in which a script runs.
	Launch script.Launcher
}

// Box is the tools of one workspace. It is safe for concurrent use, by any
// number of callers.
type Box struct {
	config     Config
	tools      []*tool
	root       *os.Root
	files      *fs.Ops
	masks      *masks
	outside    func() *outside
	wholeFiles func() tree
	opened     []*os.Root

	// Deriving schemas takes time, so operations are registered as they are needed.
	direct      *helm.Helm // those of the offered tools, and so of the first request
	builtIn     func() *helm.Helm
	withPlugins struct {
		sync.Mutex
		helm  *helm.Helm
		names []string
	}
}

// New opens the workspace.
func New(c Config) (*Box, error) {
	root, err := os.OpenRoot(c.Workspace)
	if err != nil {
		return nil, fmt.Errorf("opening the workspace: %w", err)
	}
	b := &Box{config: c, tools: table, root: root, opened: []*os.Root{root}, masks: newMasks(c.Redactor)}
	b.files = fs.New(root, fs.Options{Withhold: c.Policy.Withheld, Redact: b.masks.apply, MaxText: maxPage})
	b.wholeFiles = sync.OnceValue(b.scriptTree)
	b.outside = sync.OnceValue(b.openOutside)

	files := b.files.Skill()
	files.Check = nil
	shared := helm.New(helm.Config{Ask: approve}).Use(files).Use(execSkill())
	b.direct = shared.Use(ownSkill(b.tools))
	b.builtIn = sync.OnceValue(func() *helm.Helm { return shared.Use(b.gitSkill()).Use(b.httpSkill()).Use(scriptSkill()) })
	return b, nil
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
	skills := b.config.Plugins(ctx)
	all := &b.withPlugins
	all.Lock()
	defer all.Unlock()
	if all.helm == nil {
		all.helm = b.builtIn()
	}
	for _, skill := range skills {
		if slices.Contains(all.names, skill.Name) {
			continue
		}
		all.names = append(all.names, skill.Name)
		if next := all.helm.Use(skill); next.Err() == nil { // a faulty plugin must not stop the rest
			all.helm = next
		}
	}
	return all.helm
}

// safe cleans first, since a control character could hide a secret from the redactor.
func (b *Box) safe(s string) string { return b.config.Redactor.String(text.Clean(s)) }
