package modeltest

import (
	"encoding/base64"
	"image"
	_ "image/jpeg" // registers the format
	_ "image/png"  // registers the format
	"slices"
	"strings"
)

// Image is one that a request holds.
type Image struct {
	Width, Height int
	InResult      bool
}

// imageLimits are one API's. Sizes are in bytes as sent.
type imageLimits struct{ count, each, request int }

var limitsOf = map[string]imageLimits{
	"anthropic": {100, 5 << 20, 32e6}, // 5 MB is Bedrock's
	"google":    {3000, 9e6, 20e6},
	"chat":      {500, 20e6, 50e6},
	"responses": {500, 20e6, 50e6},
}

// images checks the parts that are images, in any format's spelling.
func (r *Request) images(parts nodes, inResult bool) {
	for _, p := range parts {
		switch {
		case p.Type == "image":
			r.image(p.Source.MediaType, p.Source.Data, inResult)
		case p.InlineData.Data != "":
			r.image(p.InlineData.MimeType, p.InlineData.Data, inResult)
		case p.Type == "image_url" || p.Type == "input_image":
			// Chat Completions has the URL in an object, and Responses has it bare.
			_, url, _ := strings.Cut(string(p.ImageURL), `"data:`)
			r.require((p.Type == "image_url") == (r.API == "chat") && (r.API == "chat") == strings.HasSuffix(url, "}"), "an image in another API's spelling")
			mediaType, data, _ := strings.Cut(strings.TrimRight(url, `"}`), ";base64,")
			r.image(mediaType, data, inResult)
		}
	}
}

func (r *Request) image(mediaType, data string, inResult bool) {
	header, format, err := image.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data)))
	r.require(err == nil && mediaType == "image/"+format, "an image is not of its media type")
	r.require(len(data) <= limitsOf[r.API].each, "an image is too large")
	r.require(!inResult || r.API != "chat", "an image in a tool's message")
	r.require(!inResult || !strings.HasPrefix(r.Model, "gemini-2"), "an image in a function response, before Gemini 3")
	r.Images = append(r.Images, Image{header.Width, header.Height, inResult})
}

// checkImages applies the limits on all of a request's images together.
func (r *Request) checkImages() {
	limits := limitsOf[r.API]
	r.require(len(r.Images) <= limits.count, "too many images")
	r.require(len(r.Body) <= limits.request, "the request is too large")
	side := 8000
	if len(r.Images) > 20 {
		side = 2000
	}
	tooWide := slices.ContainsFunc(r.Images, func(i Image) bool { return max(i.Width, i.Height) > side })
	r.require(r.API != "anthropic" || !tooWide, "an image has too many pixels")
}
