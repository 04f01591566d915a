package policy

import (
	"fmt"
	"strings"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/policy/floor"
)

// A call is an Action with all that it plainly starts and touches.
type call struct {
	Action
	floor.Reach // of its command
	touches     []touch
}

// A touch is what an operation does to a path, or what a command does in its stead.
type touch struct{ op, path string }

// examine works out what a reaches. Its error is the floor's refusal.
func (p *Policy) examine(a Action) (call, error) {
	c := call{Action: a}
	if a.Command != "" {
		argv, err := shell.Split(a.Command)
		if err != nil {
			return c, err
		}
		c.Reach, err = floor.Inspect(floor.Command{Argv: argv, Dir: a.Dir, Env: a.Env, Exists: p.workspace.exists()})
		if err != nil {
			return c, fmt.Errorf("this command is always refused: %w", err)
		}
	}
	add := func(op string, paths []string) {
		for _, path := range paths {
			c.touches = append(c.touches, touch{op, p.workspace.relative(path)})
		}
	}
	add(a.Op, a.Paths)
	add("fs.read", c.Reads)
	add("fs.write", c.Writes)
	add("fs.remove", c.Removes)
	for _, t := range c.touches {
		if why := floorRefusal(t.path, classOfBuiltin(t.op) == helm.Write); why != "" {
			return c, fmt.Errorf("%s %s", text.Line(strings.ReplaceAll(t.path, floor.Unknown, "*"), 200), why)
		}
	}
	return c, nil
}
