package engine

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/protocol"
)

// underCeiling fills in what a client left out from the operator's options, and
// refuses whatever goes beyond them.
func (e *Engine) underCeiling(o protocol.Options) (protocol.Options, error) {
	if e.config.Operator == nil {
		return o, nil
	}
	ceiling, err := e.config.Env.ServedCeiling(*e.config.Operator)
	if err != nil {
		return o, err
	}
	o, err = ceiling.Apply(o)
	if option, ok := errors.AsType[config.BeyondCeiling](err); ok {
		return o, beyond(string(option))
	}
	return o, err
}

func beyond(option string) error {
	if option == "image" {
		return refuse(protocol.CodeForbidden, "a served engine reads no image from a path: send it as a data URL, such as data:image/png;base64,…")
	}
	return refuse(protocol.CodeForbidden, "%s goes beyond what this engine's operator allows: leave it out, or start `helix serve` with it", option)
}

// reaches reports whether clients may work in a folder: the operator's, or a
// visible one below it. Rules name paths from the top of the workspace, and the
// repository's hooks apply only there, so under either there is no starting further down.
func (e *Engine) reaches(workspace string) bool {
	top := e.config.Operator
	if top == nil || workspace == top.Workspace {
		return true
	}
	rel, err := filepath.Rel(top.Workspace, workspace)
	hidden := strings.Contains("/"+filepath.ToSlash(rel), "/.")
	if err != nil || hidden || !disk.Within(top.Workspace, workspace) {
		return false
	}
	limits, err := e.config.Env.Resolve(*top, protocol.Options{})
	isNarrowed := func(rule string) bool { return strings.Contains(rule, "(") }
	return err == nil && !limits.RepoHasHooks && !slices.ContainsFunc(slices.Concat(limits.Allow, limits.Deny), isNarrowed)
}

// workspace resolves a client's path, if it may work there.
func (e *Engine) workspace(dir string) (string, error) {
	if !e.reaches(disk.Resolve(e.config.Env.Abs(dir))) {
		return "", beyond("workspace")
	}
	return e.config.Env.Workspace(dir)
}
