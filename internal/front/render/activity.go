package render

import (
	"cmp"
	"time"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/protocol"
)

// Activity is what a run is doing and what it has cost, for a status line. The zero value is ready.
type Activity struct {
	Cost protocol.CostUpdated

	doing    string
	since    time.Time
	retryAt  time.Time
	idle     string // what it does between its tools and its tests
	baseline bool   // is running beside it
}

// Start names what is done from now on.
func (a *Activity) Start(doing string) {
	a.doing = doing
	a.since = time.Now()
}

// Track takes the run's next event.
func (a *Activity) Track(payload protocol.Payload) {
	switch p := payload.(type) {
	case protocol.RunStarted:
		*a = Activity{idle: idleActivity(p)}
		a.Start(a.idle)
	case protocol.CostUpdated:
		a.Cost = p
	case protocol.ToolRequested:
		a.Start(Name(text.Head(p.Tool, maxArgument)))
	case protocol.PermissionResolved:
		a.Start("working")
	case protocol.VerifyStarted:
		if p.Iteration == 0 {
			a.baseline = true
		} else {
			a.Start(testLabel(p.Iteration, p.Kind) + ": " + Name(p.Command))
		}
	case protocol.VerifyBaseline:
		a.baseline = false
	case protocol.ToolCompleted, protocol.VerifyResult, protocol.VerifyProbe, protocol.RunSteered:
		a.Start(a.idle)
	case protocol.Notice:
		if p.WaitMS > 0 {
			a.retryAt = time.Now().Add(time.Duration(p.WaitMS) * time.Millisecond)
		}
	case protocol.RunCompleted:
		a.doing = ""
	}
}

func idleActivity(p protocol.RunStarted) string {
	if isVerifyOnly(p) {
		return "comparing"
	}
	chores := map[string]string{"compact": "compacting", "rewind": "rewinding", "test": "testing"}
	return cmp.Or(chores[p.Chore], "thinking")
}

// Status says what is going on, and for how long.
func (a *Activity) Status(format func(time.Duration) string) string {
	status := a.doing + " " + format(time.Since(a.since))
	if wait := time.Until(a.retryAt); wait > 0 {
		status = "retrying in " + format(wait)
	}
	if a.baseline {
		status += " · baseline running"
	}
	return "… " + status
}
