package model

// PricesDate is the day on which the built-in prices were last checked.
const PricesDate = "2026-12-25"

// builtIn holds list prices. Where a provider does not charge for cache writes
// they cost the same as other input; Claude's are for the five-minute cache.
var builtIn = [...]struct {
	name              string
	price             Price
	window, maxOutput int64
	long              Tier
}{
	{"claude-fable-5-1", Price{10, 50, 0.25, 12.5}, 1_000_000, 128_000, Tier{}},
	{"claude-fable-5", Price{10, 50, 1, 12.5}, 1_000_000, 128_000, Tier{}},
	{"claude-opus-5-5", Price{4, 20, 0.2, 5}, 1_000_000, 128_000, Tier{}},
	{"claude-opus-5", Price{5, 25, 0.5, 6.25}, 1_000_000, 128_000, Tier{}},
	{"claude-opus-4-8", Price{5, 25, 0.5, 6.25}, 1_000_000, 128_000, Tier{}},
	{"claude-opus-4-7", Price{5, 25, 0.5, 6.25}, 1_000_000, 128_000, Tier{}},
	{"claude-sonnet-5-5", Price{2, 10, 0.1, 2.5}, 1_000_000, 128_000, Tier{}},
	{"claude-sonnet-5", Price{2, 10, 0.2, 2.5}, 1_000_000, 128_000, Tier{}},
	{"claude-sonnet-4-6", Price{3, 15, 0.3, 3.75}, 1_000_000, 64_000, Tier{}},
	{"claude-sonnet-4-5", Price{3, 15, 0.3, 3.75}, 200_000, 64_000, Tier{}},
	{"claude-haiku-4-5", Price{1, 5, 0.1, 1.25}, 200_000, 64_000, Tier{}},

	{"gemini-4-argon", Price{2, 10, 0.1, 2}, 1_048_576, 65_536, Tier{}},
	{"gemini-3.8-flash", Price{0.75, 3.75, 0.075, 0.75}, 1_048_576, 65_536, Tier{}},
	{"gemini-3.7-flash", Price{0.75, 3.75, 0.075, 0.75}, 1_048_576, 65_536, Tier{}},
	{"gemini-3.5-flash", Price{1.5, 9, 0.15, 1.5}, 1_048_576, 65_536, Tier{}},
	{"gemini-3.1-pro-preview", Price{2, 12, 0.2, 2}, 1_048_576, 65_536, Tier{200_000, Price{4, 18, 0.4, 4}}},
	{"gemini-3.1-flash-lite", Price{0.25, 1.5, 0.025, 0.25}, 1_048_576, 65_536, Tier{}},
	{"gemini-2.5-pro", Price{1.25, 10, 0.125, 1.25}, 1_048_576, 65_536, Tier{200_000, Price{2.5, 15, 0.25, 2.5}}},
	{"gemini-2.5-flash", Price{0.3, 2.5, 0.03, 0.3}, 1_048_576, 65_536, Tier{}},

	{"gpt-6.1-sol", Price{2, 10, 0.1, 2.5}, 922_000, 128_000, Tier{}},
	{"gpt-6.1-terra", Price{1, 5, 0.05, 1.25}, 922_000, 128_000, Tier{}},
	{"gpt-6-astra", Price{10, 50, 1, 12.5}, 922_000, 128_000, Tier{}},
	{"gpt-6-sol", Price{2, 10, 0.2, 2.5}, 922_000, 128_000, Tier{}},
	{"gpt-6-luna", Price{0.1, 0.5, 0.01, 0.125}, 922_000, 128_000, Tier{}},
	{"gpt-5.6-sol", Price{4, 20, 0.4, 5}, 922_000, 128_000, Tier{}},
	{"gpt-5.6-terra", Price{2, 12, 0.2, 2.5}, 922_000, 128_000, Tier{}},
	{"gpt-5.6-luna", Price{0.2, 1.2, 0.02, 0.25}, 922_000, 128_000, Tier{}},
	{"gpt-5.5", Price{5, 30, 0.5, 5}, 922_000, 128_000, Tier{272_000, Price{10, 45, 1, 10}}},
	{"gpt-5.4", Price{2.5, 15, 0.25, 2.5}, 922_000, 128_000, Tier{272_000, Price{5, 22.5, 0.5, 5}}},
	{"gpt-5.4-mini", Price{0.75, 4.5, 0.075, 0.75}, 272_000, 128_000, Tier{}},
	{"gpt-5.1", Price{1.25, 10, 0.125, 1.25}, 272_000, 128_000, Tier{}},
	{"gpt-5", Price{1.25, 10, 0.125, 1.25}, 272_000, 128_000, Tier{}},
	{"gpt-5-mini", Price{0.25, 2, 0.025, 0.25}, 272_000, 128_000, Tier{}},
	{"gpt-4.1", Price{2, 8, 0.5, 2}, 1_047_576, 32_768, Tier{}},
	{"gpt-4o", Price{2.5, 10, 1.25, 2.5}, 128_000, 16_384, Tier{}},
	{"gpt-4o-mini", Price{0.15, 0.6, 0.075, 0.15}, 128_000, 16_384, Tier{}},

	{"deepseek-v4-pro", Price{0.435, 0.87, 0.003625, 0.435}, 1_000_000, 384_000, Tier{}},
	{"deepseek-v4-flash", Price{0.14, 0.28, 0.0028, 0.14}, 1_000_000, 384_000, Tier{}},
}
