package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/protocol"
)

// What a conversation may hold. Anthropic takes 100 images in a request, and
// Gemini 20 MB with the text.
const (
	maxImages    = 100
	maxImageData = 15 << 20
)

// Why an image is not shown.
const (
	imageDropped = "it was dropped to save room. Read it again if you need it"
	imageTooMany = "this host takes only the latest images"
	imageUnseen  = "this model takes no images. Say so if the task depends on it"
)

func imagesIn(messages []model.Message) (images []model.Image) {
	for _, m := range messages {
		images = append(images, m.Images...)
	}
	return images
}

// withoutImages returns messages with a note in place of each of their n oldest images.
func withoutImages(messages []model.Message, n int, why string) []model.Message {
	if n <= 0 {
		return messages
	}
	messages = slices.Clone(messages)
	for i := range messages {
		m := &messages[i]
		for ; n > 0 && len(m.Images) > 0; n-- {
			image := m.Images[0]
			m.Images = m.Images[1:]
			note := fmt.Sprintf("\n[The image %s is not shown: %s.]", image.Name, why)
			if at := slices.IndexFunc(m.Results, func(r model.Result) bool { return r.ID == image.Call }); at >= 0 {
				m.Results = slices.Clone(m.Results)
				m.Results[at].Output += note
			} else {
				m.Text += note
			}
		}
	}
	return messages
}

// surplus is how many of the oldest images must go for the rest to weigh no more than limit.
func surplus(images []model.Image, weigh func(model.Image) int, limit int) int {
	for i, image := range slices.Backward(images) {
		limit -= weigh(image)
		if limit < 0 {
			return i + 1
		}
	}
	return 0
}

// imageSize is the bytes of text that cost as many tokens.
func imageSize(image model.Image) int { return image.Tokens() * bytesPerToken }

// imageLoad is an image's share of maxImageData. Even the smallest takes up one of maxImages.
func imageLoad(image model.Image) int { return max(len(image.Data), maxImageData/maxImages) }

// dropImages is the first step of a compaction. The latest message's images, which
// the model has not seen yet, go only if they alone are over the target.
func dropImages(messages []model.Message, target int) []model.Message {
	images := imagesIn(messages)
	if len(images) == 0 {
		return messages
	}
	seen := len(images) - len(messages[len(messages)-1].Images)
	textSize := size(withoutImages(messages, len(images), imageDropped))
	n := max(min(surplus(images, imageSize, target-textSize), seen), surplus(images, imageSize, target))
	return withoutImages(messages, n, imageDropped)
}

// limitImages keeps the conversation within what every provider takes. It goes down
// to half of that, so that the cache is not lost again with the next image.
func (r *run) limitImages() {
	messages := r.Conversation.messages
	images := imagesIn(messages)
	n := surplus(images, imageLoad, maxImageData)
	if n == 0 {
		return
	}
	seen := len(images) - len(messages[len(messages)-1].Images)
	n = max(n, min(surplus(images, imageLoad, maxImageData/2), seen))
	r.notice(protocol.Info, "dropped the oldest %d of %d images, which are too much for one request", n, len(images))
	r.Conversation.replace(withoutImages(messages, n, imageDropped))
}

// attachments shows the prompt's images to the user, and names them for the model.
func (r *run) attachments() string {
	var labels strings.Builder
	for _, image := range r.Images {
		label := r.Redactor.String(image.Label())
		r.notice(protocol.Info, "attached %s", label)
		labels.WriteString("\n" + label)
	}
	return labels.String()
}

// askWithImages is [model.Ask] with as many of the latest images as the model takes.
// Hosts word their refusals in too many ways to tell apart, so any rejected request
// is tried with half as many, and a limit is believed only once it has helped.
// The conversation keeps its images for the next model.
func (r *run) askWithImages(ctx context.Context, request model.Request, observer model.Observer) (model.Reply, error) {
	messages := request.Messages
	count := len(imagesIn(messages))
	known := count
	if limit := r.Conversation.imageLimit; limit != nil {
		known = min(*limit, count)
	}
	shown := known
	if r.Info.TextOnly {
		shown = 0
	}
	cause := "it reads only text"
	for {
		why := imageTooMany
		if shown == 0 {
			why = imageUnseen
		}
		request.Messages = withoutImages(messages, count-shown, why)
		reply, err := model.Ask(ctx, r.Model, request, observer)
		if isFault(err, model.Invalid) && shown > 0 {
			shown /= 2
			cause = err.Error()
			continue
		}
		if err == nil && shown < known {
			r.Conversation.imageLimit = &shown
			r.notice(protocol.Warn, "the model is shown %d of %d images, and was told so: %s", shown, count, cause)
		}
		return reply, err
	}
}
