package picture

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/helixcoder/helix/internal/model"
)

// IsInline reports whether a source is a data URL. Any other is the path of a file.
func IsInline(source string) bool { return strings.HasPrefix(source, "data:") }

// Load reads the images of one prompt.
func Load(sources []string) ([]model.Image, error) {
	if len(sources) > model.MaxPromptImages {
		return nil, fmt.Errorf("a prompt takes at most %d images, not %d: leave some out", model.MaxPromptImages, len(sources))
	}
	var images []model.Image
	for _, source := range sources {
		name := nameOf(source)
		image, err := load(name, source)
		if err != nil {
			return nil, fmt.Errorf("the image %.200q cannot be used: %w", name, err)
		}
		images = append(images, image)
	}
	return images, nil
}

// Inline returns the sources as data URLs, which an engine on another machine can read.
func Inline(sources []string) ([]string, error) {
	images, err := Load(sources)
	var urls []string
	for _, image := range images {
		urls = append(urls, fmt.Sprintf("data:%s;name=%s;base64,%s", image.Type, url.PathEscape(image.Name), image.Data))
	}
	return urls, err
}

func load(name, source string) (model.Image, error) {
	if IsInline(source) {
		_, data, _ := strings.Cut(source, ";base64,")
		return Read(name, base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
	}
	if info, err := os.Stat(source); err == nil && !info.Mode().IsRegular() {
		return model.Image{}, errors.New("it is not an ordinary file")
	}
	file, err := os.Open(source)
	if err != nil {
		return model.Image{}, err
	}
	defer file.Close()
	return Read(name, file)
}

// nameOf returns a file's name, or that in data:image/png;name=shot.png;base64,….
func nameOf(source string) string {
	if !IsInline(source) {
		return filepath.Base(source)
	}
	header, _, _ := strings.Cut(source, ";base64,")
	_, escaped, _ := strings.Cut(header, ";name=")
	name, _ := url.PathUnescape(escaped)
	return cmp.Or(name, "attachment")
}
