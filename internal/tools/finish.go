package tools

import (
	"context"
	"errors"
	"strings"

	"github.com/helixcoder/helix/helm"
)

var finish = defineOwn(spec{
	name: "finish", fields: "summary outcome",
	description: "End your work. Call it in the same turn as your last edits; it is void if one of them fails.",
	// An answer to a question needs no second form.
	offered: func(c Caller) bool { return c.Box.config.Policy.Offers("fs.write", []helm.Effect{helm.Write}) },
}, helm.Read, touchesNoPath, endWork)

type finishInput struct {
	Summary string `json:"summary"`
	Outcome string `json:"outcome,omitempty" jsonschema:"done (default), or cannot if the task cannot be done honestly"`
}

// Finish is the model's word that its work has ended.
type Finish struct {
	Summary string
	GaveUp  bool
}

func endWork(_ context.Context, c *call, in finishInput) (Outcome, error) {
	end := &Finish{Summary: strings.TrimSpace(c.Box.safe(in.Summary))}
	switch strings.ToLower(in.Outcome) {
	case "", "done":
	case "cannot":
		end.GaveUp = true
	default:
		return Outcome{}, errors.New(`outcome must be "done" or "cannot"`)
	}
	if end.Summary == "" {
		return Outcome{}, errors.New("summary is empty: say what you did, or what is in your way")
	}
	return Outcome{Output: "Finished.", Finish: end}, nil
}
