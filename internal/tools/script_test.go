package tools

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/helixcoder/helix/internal/policy"
)

// parents is a Host that notes inside which call each step is made.
type parents struct {
	mu  sync.Mutex
	ids []string
}

func (p *parents) Run(ctx context.Context, step Step) Outcome {
	p.mu.Lock()
	p.ids = append(p.ids, step.Parent)
	p.mu.Unlock()
	return step.Run(ctx, p)
}

func (*parents) Converse(context.Context, Subagent) (string, error) { return "an answer", nil }

func TestScriptsRunOneAtATime(t *testing.T) {
	b := newBench(t, files{"a": "x"}, policy.Config{})
	host := &parents{}
	var scripts sync.WaitGroup
	for _, id := range []string{"first", "second", "third"} {
		call := toCall(scriptOp, args{"code": `for (let i = 0; i < 200; i++) await agent.fs.stat({path: "a"})`})
		call.ID = id
		scripts.Go(func() { b.caller.Prepare(t.Context(), call).Run(t.Context(), host) })
	}
	scripts.Wait()
	if turns := slices.Compact(host.ids); len(turns) != 3 {
		t.Errorf("three scripts took %d turns", len(turns))
	}
}
