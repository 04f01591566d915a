package anthropic

import (
	sdk "github.com/anthropics/anthropic-sdk-go"
)

const minBudget = 1024

// setThinking maps the effort to the nearest that the model offers.
func (a adapter) setThinking(p *sdk.MessageNewParams) {
	version := a.Version()
	effort := a.Info.Efforts.Nearest(a.Effort)
	if a.Info.Efforts == "" && effort == "none" && a.bindsThinking() {
		effort = "low" // most of the newest always think
	}
	switch {
	case effort == "" && !a.bindsThinking():
	case effort == "none":
		p.Thinking.OfDisabled = new(sdk.NewThinkingConfigDisabledParam())
	case version > 0 && version < 4.6:
		budget := map[string]int64{"low": 2048, "medium": 8192, "high": 16_384, "xhigh": 24_576, "max": 32_768}[a.Effort]
		// The budget is part of max_tokens, so leave room for the answer.
		budget = min(budget, p.MaxTokens*3/4)
		if budget >= minBudget {
			p.Thinking = sdk.ThinkingConfigParamOfEnabled(budget)
		}
	default:
		p.OutputConfig.Effort = sdk.OutputConfigEffort(effort)
		p.Thinking.OfAdaptive = &sdk.ThinkingConfigAdaptiveParam{}
		if a.bindsThinking() {
			binding := sdk.BetaThinkingBlockBindingParam{PrefixMismatchBehavior: sdk.BetaThinkingPrefixMismatchBehaviorDropBlock}
			p.Thinking.OfAdaptive.SetExtraFields(map[string]any{"block_binding": binding})
		}
	}
}

// bindsThinking reports whether the model, unless told to drop it, refuses
// thinking whose earlier conversation has changed, as it does in a compaction.
func (a adapter) bindsThinking() bool { return a.Named("claude-") && a.Version() >= 5.1 }
