package tools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/helm/skills/fs"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/policy"
	"github.com/helixcoder/helix/protocol"
)

// maxOutput is the bytes of a whole result.
const maxOutput = maxPage + maxPage/4

// Outcome is how a call ended: text for the model, and facts for the loop and
// the user. Its texts are cleaned, capped and redacted.
type Outcome struct {
	Output string
	Images []model.Image // each has its label in Output
	Failed bool
	// Denied says that a call other than a read was refused by a rule, the role,
	// the floor or a gate. Declined is set too if it was a gate.
	Denied    bool
	Declined  *Declined
	Diff      string
	Summary   string   // for the user, of what a read found
	Retrieved string   // the file that was read
	Paths     []string // what a file operation reached, links resolved
	// Doubtful says that the call worked, but with a result that the model must look at.
	Doubtful bool
	Finish   *Finish

	// value is the typed result, which a script gets in place of Output. It is not redacted yet.
	value any
}

// Declined is a gate's answer of no.
type Declined struct {
	Message string // for the model
	Reason  string // the user's own words, if any
}

func (d *Declined) Error() string { return d.Message }

// A denial comes from the user's rules or answer, not from a mistake in the call.
type denial struct{ error }

func (d denial) Unwrap() error { return d.error }

func isDenial(err error) bool {
	_, denied := errors.AsType[denial](err)
	return denied
}

// denies returns the policy's refusal of an action that a call leads to, or nil.
func (b *Box) denies(a policy.Action) error {
	if d := b.config.Policy.Decide(a, helm.Ask); d.Permission == helm.Deny {
		return denial{errors.New(d.Reason)}
	}
	return nil
}

// present makes a tool's outcome, or the error that ended its call, fit for the model.
func (c *call) present(ctx context.Context, o Outcome, err error) Outcome {
	if err == nil {
		o.Paths = slices.DeleteFunc(append(o.Paths, c.targets...), func(path string) bool { return path == "." })
	} else {
		o = c.failure(ctx, err, o.Output)
	}
	o.Output = text.Clip(c.Box.safe(o.Output), maxOutput)
	return o
}

// failure words an error, followed by whatever the tool had to show until then.
func (c *call) failure(ctx context.Context, err error, soFar string) Outcome {
	o := Outcome{Output: c.advise(err), Failed: true}
	if c.onFiles() {
		o.Output = c.Box.masks.reveal(o.Output)
	}
	o.Denied = isDenial(err) && c.class() != protocol.ClassRead
	o.Declined, _ = errors.AsType[*Declined](err)
	if stop := ctx.Err(); stop != nil { // the error may say more than that, so the rest stays
		o.Output = strings.ReplaceAll(o.Output, stop.Error(), "interrupted before it finished: check what it did before you repeat it")
	}
	if soFar != "" {
		o.Output += "\n" + soFar
	}
	return o
}

// advise adds what to try next, where an error's own words do not say.
func (c *call) advise(err error) string {
	message := err.Error()
	if failure, ok := errors.AsType[*helm.Error](err); ok {
		message = strings.Replace(message, failure.Op+": ", "", 1)
		if failure.Code == helm.Invalid {
			return "invalid arguments: " + message
		}
	}
	switch {
	case errors.Is(err, fs.ErrOutside):
		return message + ": use a path inside it, relative to its top"
	case errors.Is(err, os.ErrNotExist) && len(c.targets) > 0:
		glob := "*" + path.Base(c.targets[0]) + "*"
		return fmt.Sprintf("%s. Look for it with list_files and the glob %q, or create it with write_file", message, glob)
	}
	return message
}
