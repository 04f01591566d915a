package fs

import (
	"context"
	"strings"

	"github.com/helixcoder/helix/helm"
)

// check returns the error that a call would end in, so that nobody is asked about it.
func (o *Ops) check(_ context.Context, h *helm.Helm, req helm.Request) error {
	for _, p := range namedPaths(req) {
		if _, err := o.tree.enter(p.name, p.how); err != nil {
			return err
		}
	}
	// The other errors tell of a file, and may quote it, before anyone has approved.
	skill, _, _ := strings.Cut(req.Op, ".")
	if read, _ := h.Lookup(skill + ".read"); read.Permission != helm.Allow {
		return nil
	}
	if in, ok := req.Input.(RenameInput); ok {
		_, _, err := o.tree.movable(in)
		return err
	}
	_, err := o.Preview(req)
	return err
}
