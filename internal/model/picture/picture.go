// Package picture turns image files into images that every provider takes.
// One form serves them all, since a conversation can change its model.
package picture

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // registers the format
	"image/jpeg"
	"image/png"
	"io"
	"sync"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // registers the format

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/model"
)

// What is read.
const (
	maxFile   = 32 << 20
	maxPixels = 64_000_000
)

// What is sent.
const (
	maxSide  = 2000 // Anthropic's limit in a request with over 20 images
	maxBytes = 1 << 20
)

// decoding has large images wait their turn, since one can take hundreds of megabytes.
var decoding sync.Mutex

// Read returns an image as a PNG or JPEG that is upright and within the limits.
// One that is all that already keeps its bytes. An animation gives its first frame.
func Read(name string, r io.Reader) (model.Image, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxFile+1))
	if err != nil {
		return model.Image{}, err
	}
	if len(data) > maxFile {
		return model.Image{}, fmt.Errorf("it is larger than the limit of %s: scale it down", text.Size(maxFile))
	}
	decoding.Lock()
	defer decoding.Unlock()
	data = withoutBadMetadata(data)
	pixels, format, err := decode(data)
	if err != nil {
		return model.Image{}, err
	}
	size := pixels.Bounds().Size()
	stored := upright
	switch format {
	case "jpeg":
		stored = orientationOf(data)
	case "webp":
		widenRange(pixels)
	}
	full := stored.size(size)
	result := model.Image{Name: text.Line(name, 200), Width: full.X, Height: full.Y, Scale: min(1, maxSide/float64(max(size.X, size.Y)))}
	takenEverywhere := format == "png" || format == "jpeg"
	if !takenEverywhere || stored != upright || result.Scale < 1 || len(data) > maxBytes {
		data, format = encode(redraw(pixels, stored, result), format)
	}
	result.Type = "image/" + format
	result.Data = base64.StdEncoding.EncodeToString(data)
	return result, nil
}

// decode looks at the header first, since a small file can claim any size.
func decode(data []byte) (pixels image.Image, format string, err error) {
	header, format, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case errors.Is(err, image.ErrFormat):
		return nil, "", errors.New("it is not a PNG, JPEG, GIF or WebP image: convert it to one")
	case int64(header.Width)*int64(header.Height) > maxPixels:
		return nil, "", fmt.Errorf("it has %dx%d pixels, over the limit of %d million: scale it down", header.Width, header.Height, maxPixels/1_000_000)
	case err == nil:
		pixels, _, err = image.Decode(bytes.NewReader(data))
	}
	if err == nil && pixels.Bounds().Empty() {
		err = errors.New("no pixels")
	}
	if err != nil {
		return nil, "", fmt.Errorf("it is damaged, or of a rare kind (%w): save it again as a PNG or JPEG", err)
	}
	return pixels, format, nil
}

// redraw scales and turns in one pass. Scale would be quicker, but takes many times the memory.
func redraw(pixels image.Image, stored orientation, as model.Image) *image.RGBA {
	width, height := as.Sent()
	canvas := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.BiLinear.Transform(canvas, stored.onto(pixels.Bounds(), canvas.Rect.Size()), pixels, pixels.Bounds(), draw.Src, nil)
	return canvas
}

// encode prefers PNG for what was not a JPEG, since that keeps small print sharp.
// Writing to a buffer cannot fail.
func encode(pixels *image.RGBA, original string) (data []byte, format string) {
	var out bytes.Buffer
	if original != "jpeg" {
		_ = png.Encode(&out, pixels)
		if out.Len() <= maxBytes {
			return out.Bytes(), "png"
		}
	}
	opaque := image.NewRGBA(pixels.Rect)
	draw.Draw(opaque, opaque.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(opaque, opaque.Rect, pixels, image.Point{}, draw.Over)
	for quality := 85; quality > 0; quality = quality * 3 / 4 {
		out.Reset()
		_ = jpeg.Encode(&out, opaque, &jpeg.Options{Quality: quality})
		if out.Len() <= maxBytes {
			break
		}
	}
	return out.Bytes(), "jpeg"
}
