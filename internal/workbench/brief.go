package workbench

import (
	"context"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/workbench/brief"
)

// freshFor is how long what git said at the opening of a bench serves a run.
const freshFor = 2 * time.Second

// readStatus asks git in the background, so that a first run need not wait for it.
func (b *Bench) readStatus() {
	b.status = brief.ReadStatus(b.config.Settings.Workspace)
	b.statusRead = time.Now()
}

func (b *Bench) described() brief.Workspace {
	return brief.Workspace{Dir: b.config.Settings.Workspace, Withheld: b.Policy.Withheld}
}

// Brief describes the workspace, for the first message of a conversation.
func (r *Run) Brief(ctx context.Context, task string) string {
	b := r.bench
	if time.Since(b.statusRead) > freshFor {
		b.readStatus()
	}
	r.status = b.status
	return b.config.Redactor.String(b.described().Write(ctx, task, r.status))
}

// News returns what has been learnt in the background since it was last called.
func (r *Run) News() string {
	news := r.status.Late(r.bench.described())
	if r.trial != nil && !r.toldRed.Load() {
		red := r.trial.BaselineNews()
		r.toldRed.Store(red != "")
		news = strings.TrimSpace(news + "\n\n" + red)
	}
	return news
}
