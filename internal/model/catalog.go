package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/base/jsonfile"
)

//go:generate go run ./generate 1.114.2

// maxPricesFile bounds a file of prices.
const maxPricesFile = 4 << 20

// Price is in USD per million tokens.
type Price struct{ Input, Output, CacheRead, CacheWrite float64 }

// Tier is the price of a whole request whose prompt has more than Above tokens.
type Tier struct {
	Above int64
	Price Price
}

// Info is what is known of a model. The zero Info is an unknown, unpriced one.
type Info struct {
	Priced    bool
	Price     Price
	Long      Tier    // zero if long prompts cost the same
	Window    int64   // the largest prompt in tokens; 0: unknown
	MaxOutput int64   // 0: unknown
	Efforts   Efforts // empty: unknown
	TextOnly  bool    // it is known to take no images
	Retires   string  // the day on which its vendor ends it, as 2006-01-02, if announced
	Successor string  // the model that its vendor names in its place, if any
}

// row is one model of the built-in table.
type row struct {
	name string
	info Info
}

// RetiredBy reports whether the vendor has announced the model's end for that time or earlier.
func (i Info) RetiredBy(t time.Time) bool {
	return i.Retires != "" && i.Retires <= t.Format(time.DateOnly)
}

// Cost is the price in USD of one request. Since a long prompt can cost more
// per token, add up costs, not usages.
func (i Info) Cost(u Usage) float64 {
	p := i.Price
	if i.Long.Above > 0 && u.Prompt() > i.Long.Above {
		p = i.Long.Price
	}
	return (float64(u.Input)*p.Input + float64(u.Output)*p.Output +
		float64(u.CacheRead)*p.CacheRead + float64(u.CacheWrite)*p.CacheWrite) / 1e6
}

// Catalog is the built-in table of models, under the user's own entries.
type Catalog struct{ own map[string]priceEntry }

// priceEntry is one model in a file of prices.
type priceEntry struct {
	Input      *float64 `json:"input"`
	Output     *float64 `json:"output"`
	CacheRead  *float64 `json:"cache_read"`
	CacheWrite *float64 `json:"cache_write"`
	Window     int64    `json:"window"`
	MaxOutput  int64    `json:"max_output"`
}

// LoadCatalog reads a file of prices; with "" the built-in table stands alone.
func LoadCatalog(pricesFile string) (*Catalog, error) {
	c := &Catalog{}
	if pricesFile == "" {
		return c, nil
	}
	doc, err := jsonfile.Read(pricesFile, maxPricesFile, &c.own)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(c.own)) {
		if problem := c.own[name].check(); problem != "" {
			return nil, doc.Errorf(name, "%s", problem)
		}
	}
	return c, nil
}

func (e priceEntry) check() (problem string) {
	if e.Input == nil || e.Output == nil {
		return `needs both "input" and "output", in USD per million tokens`
	}
	p := e.price()
	if min(p.Input, p.Output, p.CacheRead, p.CacheWrite) < 0 || min(e.Window, e.MaxOutput) < 0 {
		return "has a negative number; use 0 or more"
	}
	return ""
}

// price takes the cache to cost the same as other input, unless e says otherwise.
func (e priceEntry) price() Price {
	return Price{
		Input:      *e.Input,
		Output:     *e.Output,
		CacheRead:  *cmp.Or(e.CacheRead, e.Input),
		CacheWrite: *cmp.Or(e.CacheWrite, e.Input),
	}
}

// Lookup finds a model by its name, or else by its [BaseName].
func (c *Catalog) Lookup(model string) Info {
	var info Info
	base := BaseName(model)
	for _, m := range builtIn {
		if m.name == base {
			info = m.info
		}
	}
	e, ok := c.own[model]
	if !ok {
		e, ok = c.own[base]
	}
	if !ok {
		return info
	}
	info.Priced = true
	info.Price = e.price()
	info.Long = Tier{}
	info.Window = cmp.Or(e.Window, info.Window)
	info.MaxOutput = cmp.Or(e.MaxOutput, info.MaxOutput)
	return info
}

// BaseName is a model's name without a gateway's prefix or a snapshot's date:
// "anthropic/claude-haiku-4.5" and "claude-haiku-4-5-20251001" are both
// "claude-haiku-4-5".
func BaseName(model string) string {
	name := strings.ToLower(model[strings.LastIndexByte(model, '/')+1:])
	if _, version, ok := strings.Cut(name, "claude-"); ok {
		name = "claude-" + strings.ReplaceAll(version, ".", "-")
	}
	for _, layout := range [...]string{"-2006-01-02", "-20060102", "@20060102"} {
		if cut := len(name) - len(layout); cut > 0 {
			if _, err := time.Parse(layout, name[cut:]); err == nil {
				return name[:cut]
			}
		}
	}
	return strings.TrimSuffix(name, "-latest")
}
