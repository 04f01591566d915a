package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/internal/model/picture"
)

// pluginOperation stands for every operation of a plugin. Their input means
// nothing to Helix, so the policy judges them by their name and effects.
var pluginOperation = define(spec{}, touchesNoPath[struct{}], runPlugin)

func runPlugin(ctx context.Context, c *call, in struct{}) (Outcome, error) {
	var gallery picture.Gallery
	outcome, err := runAsJSON(gallery.In(ctx), c, in)
	outcome.Images = gallery.Images
	return outcome, err
}

// misspeltDenial refuses a server's tool while a deny rule names one that the
// server lacks: the rule may have been meant for this one.
func (c *call) misspeltDenial() error {
	skill, _, _ := strings.Cut(c.op.Name, ".")
	for _, op := range c.Box.config.Policy.DeniedOps(skill) {
		if _, found := c.helm.Lookup(op); !found && slices.Contains(c.op.Effects, helm.Exec) {
			return denial{fmt.Errorf("no tool of %s runs until the user mends the deny rule %q, which names none of them (helix skills lists the names)", skill, op)}
		}
	}
	return nil
}
