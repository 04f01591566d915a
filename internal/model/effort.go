package model

import (
	"slices"
	"strings"
)

// Levels lists the efforts that any model has, least first.
var Levels = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// Efforts is the levels that one model has, with spaces between.
type Efforts string

// Nearest returns the level nearest to effort, and of two the lower. An empty effort stays empty.
func (e Efforts) Nearest(effort string) string {
	wanted := slices.Index(Levels, effort)
	if wanted < 0 || e == "" {
		return effort
	}
	distance := func(level string) int {
		at := slices.Index(Levels, level)
		return max(at-wanted, wanted-at)
	}
	return slices.MinFunc(strings.Fields(string(e)), func(a, b string) int { return distance(a) - distance(b) })
}
