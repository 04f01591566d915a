package picture

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/helixcoder/helix/internal/model"
)

// A Gallery takes the images of one call to an operation, whose result can only be JSON.
type Gallery struct{ Images []model.Image }

type galleryKey struct{}

// In returns a context in which [Show] adds to g.
func (g *Gallery) In(ctx context.Context) context.Context {
	return context.WithValue(ctx, galleryKey{}, g)
}

// Show adds an image to the call's gallery, and returns the words that stand for it.
// There are none if the call has no gallery, as when no model made it.
func Show(ctx context.Context, data []byte) (string, error) {
	g, ok := ctx.Value(galleryKey{}).(*Gallery)
	switch {
	case !ok:
		return "", nil
	case len(g.Images) == model.MaxPromptImages:
		return "", errors.New("the result has too many images")
	}
	image, err := Read(fmt.Sprintf("result-%d", len(g.Images)+1), bytes.NewReader(data))
	if err != nil {
		return "", err
	}
	g.Images = append(g.Images, image)
	return image.Label(), nil
}
