package model

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func catalogOf(t *testing.T, content string) (*Catalog, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "prices.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return LoadCatalog(path)
}

func TestCost(t *testing.T) {
	for _, tt := range []struct {
		model string
		usage Usage
		want  float64
	}{
		{"claude-opus-4-8", Usage{Input: 1000, CacheRead: 9000, CacheWrite: 2000, Output: 100}, 0.005 + 0.0045 + 0.0125 + 0.0025},
		{"gemini-2.5-pro", Usage{Input: 200_000}, 0.25},
		{"gemini-2.5-pro", Usage{Input: 200_000, CacheRead: 100_000}, 0.5 + 0.025},
		{"gpt-6.1-sol", Usage{Input: 500_000, Output: 10_000}, 2.15},
		{"claude-haiku-5-5", Usage{Input: 200_000}, 0.1},
		{"my-own-model", Usage{Input: 1000, Output: 1000}, 0},
	} {
		info := new(Catalog).Lookup(tt.model)
		if got := info.Cost(tt.usage); math.Abs(got-tt.want) > 1e-12 || info.Priced != (tt.want > 0) {
			t.Errorf("%s %+v costs %v (priced: %v), want %v", tt.model, tt.usage, got, info.Priced, tt.want)
		}
	}
}

func TestBaseName(t *testing.T) {
	for name, want := range map[string]string{
		"anthropic/claude-haiku-4.5": "claude-haiku-4-5",
		"claude-haiku-4-5-20251001":  "claude-haiku-4-5",
		"claude-haiku-4-5@20251001":  "claude-haiku-4-5",
		"GPT-4o-2024-08-06":          "gpt-4o",
		"models/gemini-2.5-flash":    "gemini-2.5-flash",
		"gpt-5-latest":               "gpt-5",
		"gpt-5-pro":                  "gpt-5-pro",
		"":                           "",
	} {
		if got := BaseName(name); got != want {
			t.Errorf("BaseName(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestBuiltInTableIsSound(t *testing.T) {
	seen := map[string]bool{}
	for _, m := range builtIn {
		p := m.info.Price
		if seen[m.name] || BaseName(m.name) != m.name {
			t.Errorf("%s cannot be looked up", m.name)
		}
		if p.CacheRead <= 0 || p.CacheRead > p.Input || p.CacheWrite < p.Input || p.Output <= p.Input || m.info.MaxOutput > m.info.Window {
			t.Errorf("%s has its columns out of order: %+v", m.name, m)
		}
		seen[m.name] = true
	}
}

func TestOwnPrices(t *testing.T) {
	c, err := catalogOf(t, "\ufeff{\r\n"+`"gemini-3.1-pro-preview": {"input": 1, "output": 2, "cache_read": 0.5},
		"qwen3:8b": {"input": 0, "output": 0, "window": 64000, "max_output": 8000}}`)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]Info{
		"google/gemini-3.1-pro-preview": {Priced: true, Price: Price{1, 2, 0.5, 1}, Window: 1_048_576, MaxOutput: 65_536, Efforts: "low medium high"},
		"qwen3:8b":                      {Priced: true, Window: 64_000, MaxOutput: 8000},
		"gpt-4o":                        new(Catalog).Lookup("gpt-4o"),
	} {
		if got := c.Lookup(name); got != want {
			t.Errorf("%s = %+v, want %+v", name, got, want)
		}
	}
}

func TestBadPrices(t *testing.T) {
	for content, want := range map[string]string{
		"{\n\n" + `"m-2.5": {"input": 1}}`:                          "prices.json:3",
		`{"m": {"output": 1}}`:                                      `needs both "input" and "output"`,
		`{"m": {"input": 1, "output": 1, "cache_read": -1}}`:        "negative",
		`{"m": {"input": 1, "output": 1, "cache_raed": 1}}`:         `"cache_read"`,
		`{"m": {"input": "3", "output": 1}}`:                        "m.input",
		`{"m": {"input": 1, "output": 1}, "m": {"input": 2}}`:       "twice",
		`{"m": {"input": 1, "output": 1}`:                           "prices.json",
		`{"m": {"input": 1, "output": 1}} {"and": "a second file"}`: "prices.json",
	} {
		if _, err := catalogOf(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}
}
