// Package providers is the table of model providers, and the only importer of
// their adapters.
package providers

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/anthropic"
	"github.com/helixcoder/helix/internal/model/google"
	"github.com/helixcoder/helix/internal/model/openai"
	"github.com/helixcoder/helix/internal/model/wire"
)

// defaultStall is long because a model can think, or a laptop read a prompt,
// for minutes without a word.
const defaultStall = 5 * time.Minute

// Provider is one API for models.
type Provider struct {
	Name         string
	KeyVar       string // the variable that holds its key
	BaseURLVar   string // the variable that points it at another host
	DefaultModel string

	baseURL    string
	compatible bool // other hosts speak its API, and one on this machine needs no key
	open       func(wire.Config) model.Model
	warnings   func(wire.Config) []string // may be nil
}

// All lists the providers, the default first.
var All = []Provider{
	{
		Name: "anthropic", KeyVar: "ANTHROPIC_API_KEY", BaseURLVar: "ANTHROPIC_BASE_URL", DefaultModel: "claude-opus-4-8",
		baseURL: "https://api.anthropic.com", open: anthropic.New,
	},
	{
		Name: "google", KeyVar: "GEMINI_API_KEY", BaseURLVar: "GOOGLE_GEMINI_BASE_URL", DefaultModel: "gemini-2.5-flash",
		baseURL: "https://generativelanguage.googleapis.com", open: google.New,
	},
	{
		Name: "openai", KeyVar: "OPENAI_API_KEY", BaseURLVar: "OPENAI_BASE_URL", DefaultModel: "gpt-4o-mini",
		baseURL: "https://api.openai.com/v1", compatible: true, open: openai.New, warnings: openai.Warnings,
	},
}

// Efforts lists how hard a model can be asked to think, least first.
var Efforts = []string{"none", "low", "medium", "high", "xhigh", "max"}

// Lookup finds a provider by its name.
func Lookup(name string) (Provider, error) {
	for _, p := range All {
		if p.Name == name {
			return p, nil
		}
	}
	return Provider{}, fmt.Errorf("unknown provider %q: use anthropic, google or openai (with --base-url for a compatible host)", name)
}

// Config chooses a model at a provider. Empty fields take the provider's defaults.
type Config struct {
	Model, Key, BaseURL, Effort string
	Info                        model.Info
	HTTP                        *http.Client  // may be nil
	Stall                       time.Duration // how long the host may stay silent
}

// New checks c and returns its model. It does no I/O. The model remembers the
// last conversation that it encoded, so give each conversation its own.
func (p Provider) New(c Config) (model.Model, error) {
	config, err := p.resolve(c)
	if err != nil {
		return nil, err
	}
	needsNoKey := p.compatible && config.Loopback()
	switch {
	case config.Key == "" && !needsNoKey:
		return nil, fmt.Errorf("%s is not set: export it or put it in .env, or choose another --provider", p.KeyVar)
	case strings.ContainsFunc(config.Key, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, fmt.Errorf("%s has a space or a character that no key has: copy the key again", p.KeyVar)
	case c.Effort != "" && !slices.Contains(Efforts, c.Effort):
		return nil, fmt.Errorf("unknown effort %q: use one of %s", c.Effort, strings.Join(Efforts, ", "))
	}
	return p.open(config), nil
}

// Warnings names, in sentences, what may go wrong with c in silence.
func (p Provider) Warnings(c Config) []string {
	config, err := p.resolve(c)
	if err != nil || p.warnings == nil {
		return nil
	}
	return p.warnings(config)
}

func isBaseURL(u *url.URL) bool {
	isHTTP := u.Scheme == "http" || u.Scheme == "https"
	return isHTTP && u.Hostname() != "" && u.RawQuery == "" && u.Fragment == ""
}

func (p Provider) resolve(c Config) (wire.Config, error) {
	base, err := url.Parse(strings.TrimRight(cmp.Or(c.BaseURL, p.baseURL), "/") + "/")
	if err != nil || !isBaseURL(base) {
		// The URL is not shown, since it may hold a password.
		return wire.Config{}, fmt.Errorf("the base URL (%s) must be http or https and have no query, like %s", p.BaseURLVar, p.baseURL)
	}
	return wire.Config{
		Model: cmp.Or(c.Model, p.DefaultModel), Key: strings.TrimSpace(c.Key), Effort: c.Effort, BaseURL: base,
		Info: c.Info, HTTP: c.HTTP, Stall: cmp.Or(c.Stall, defaultStall), KeyVar: p.KeyVar, BaseURLVar: p.BaseURLVar,
	}, nil
}
