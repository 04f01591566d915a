package main

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/helixcoder/helix/internal/model"
)

var (
	vendors = []string{"anthropic", "gemini", "openai", "deepseek"}
	// families leaves out the names under which people run open weights for nothing.
	families    = regexp.MustCompile(`^(claude-|gemini-|gpt-|o\d|deepseek-(chat|flash|v4))`)
	specialised = regexp.MustCompile(`audio|search|robotics|computer-use|gemma|vision|-exp|-chat-|-law|healthcare|daybreak`)
	tierField   = regexp.MustCompile(`^input_cost_per_token(_above_(\d+)k_tokens)$`)
)

// entry is one model in the catalogue. It is a map because a tier's size is in its fields' names.
type entry map[string]any

func field[T any](e entry, name string) T {
	value, _ := e[name].(T)
	return value
}

// tableRows returns the fields of a [model.Info], as Go source, for each model
// that its vendor offers for work with tools.
func tableRows(catalogue map[string]entry) map[string]string {
	rows := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(catalogue)) {
		e := catalogue[key]
		name := strings.TrimSuffix(path.Base(key), "-latest")
		isSnapshot := name != model.BaseName(key)
		if e.callsTools() && families.MatchString(name) && !specialised.MatchString(key) && !isSnapshot {
			rows[name] = e.source()
		}
	}
	return rows
}

func (e entry) callsTools() bool {
	mode := field[string](e, "mode")
	return slices.Contains(vendors, field[string](e, "litellm_provider")) &&
		(mode == "chat" || mode == "responses") && field[bool](e, "supports_function_calling")
}

func (e entry) source() string {
	source := fmt.Sprintf("Priced: true, Price: %s, Window: %.0f, MaxOutput: %.0f",
		e.price(""), field[float64](e, "max_input_tokens"), field[float64](e, "max_output_tokens"))
	for _, name := range slices.Sorted(maps.Keys(e)) {
		if tier := tierField.FindStringSubmatch(name); tier != nil {
			source += fmt.Sprintf(", Long: Tier{%s000, %s}", tier[2], e.price(tier[1]))
		}
	}
	if efforts := e.efforts(); efforts != nil {
		source += fmt.Sprintf(", Efforts: %q", strings.Join(efforts, " "))
	}
	if !field[bool](e, "supports_vision") {
		source += ", TextOnly: true"
	}
	if date := field[string](e, "deprecation_date"); date != "" {
		source += fmt.Sprintf(", Retires: %q", date)
	}
	if successor := field[string](e, "successor_model"); successor != "" {
		source += fmt.Sprintf(", Successor: %q", path.Base(successor))
	}
	return source
}

// price takes a cache with no price of its own to cost the same as other input.
func (e entry) price(tier string) string {
	perMillion := func(name string) string {
		cost := cmp.Or(field[float64](e, name+tier), field[float64](e, "input_cost_per_token"+tier))
		return strconv.FormatFloat(cost*1e6, 'g', 10, 64)
	}
	return fmt.Sprintf("Price{%s, %s, %s, %s}", perMillion("input_cost_per_token"), perMillion("output_cost_per_token"),
		perMillion("cache_read_input_token_cost"), perMillion("cache_creation_input_token_cost"))
}

// efforts lists the levels that the model offers. The catalogue has none for DeepSeek.
func (e entry) efforts() (offered []string) {
	vendor := field[string](e, "litellm_provider")
	if !field[bool](e, "supports_reasoning") || vendor == "deepseek" {
		return nil
	}
	listed := field[[]any](e, "reasoning_effort_levels")
	mayStopThinking := vendor == "anthropic" && !field[bool](e, "thinking_always_on")
	usual := map[string]bool{"none": mayStopThinking, "low": true, "medium": true, "high": true}
	for _, level := range model.Levels {
		has, stated := e["supports_"+level+"_reasoning_effort"].(bool)
		switch {
		case listed != nil:
			has = slices.Contains(listed, any(level))
		case !stated:
			has = usual[level]
		}
		if has {
			offered = append(offered, level)
		}
	}
	return offered
}
