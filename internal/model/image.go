package model

import (
	"fmt"
	"math"
)

// MaxPromptImages bounds the images of one prompt, or of one result.
const MaxPromptImages = 20

// Image is part of a user's message, in the form that package picture gives it.
type Image struct {
	// Call is the ID of the result that it belongs to, or empty if it goes with the text.
	Call string `json:"call,omitempty"`
	Name string `json:"name"`
	// Width and Height are the original's, and Scale is how large Data is beside that.
	Width  int     `json:"width"`
	Height int     `json:"height"`
	Scale  float64 `json:"scale"`
	Type   string  `json:"type"`
	Data   string  `json:"data"` // base64, as every provider wants it
}

// Sent is the size in pixels that the model gets.
func (i Image) Sent() (width, height int) {
	scaled := func(side int) int { return max(1, int(math.Round(float64(side)*i.Scale))) }
	return scaled(i.Width), scaled(i.Height)
}

// Tokens is an estimate. Providers count by area, not by bytes: this is
// Anthropic's rule, with the least that Gemini counts.
func (i Image) Tokens() int {
	width, height := i.Sent()
	return max(width*height/750, 258)
}

// URL is the image as a data URL.
func (i Image) URL() string { return "data:" + i.Type + ";base64," + i.Data }

// Label stands for the image in a text. A model needs both sizes to work out a position.
func (i Image) Label() string {
	label := fmt.Sprintf("[image: %s, %dx%d", i.Name, i.Width, i.Height)
	if width, height := i.Sent(); i.Scale < 1 {
		label += fmt.Sprintf(", shown at %dx%d", width, height)
	}
	return label + "]"
}
