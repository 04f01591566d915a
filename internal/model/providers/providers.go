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

// retirementNotice is how long before a model's end Helix starts to warn of it.
const retirementNotice = 30 * 24 * time.Hour

// Provider is one API for models.
type Provider struct {
	Name         string
	KeyVar       string // the variable that holds its key
	TokenVar     string // the one that holds a gateway's bearer token in place of a key, if any
	HeadersVar   string // the one that holds further headers, if any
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
		TokenVar: "ANTHROPIC_AUTH_TOKEN", HeadersVar: "ANTHROPIC_CUSTOM_HEADERS",
		baseURL: "https://api.anthropic.com", open: anthropic.New,
	},
	{
		Name: "google", KeyVar: "GEMINI_API_KEY", BaseURLVar: "GOOGLE_GEMINI_BASE_URL", DefaultModel: "gemini-2.5-flash",
		baseURL: "https://generativelanguage.googleapis.com", open: google.New,
	},
	{
		Name: "openai", KeyVar: "OPENAI_API_KEY", BaseURLVar: "OPENAI_BASE_URL", DefaultModel: "gpt-4o-mini",
		HeadersVar: "OPENAI_CUSTOM_HEADERS",
		baseURL:    "https://api.openai.com/v1", compatible: true, open: openai.New, warnings: openai.Warnings,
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
	Bearer                      bool // Key is from the provider's TokenVar
	Headers                     http.Header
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
	if err != nil {
		return nil
	}
	warnings := retirement(config, time.Now())
	if p.warnings != nil {
		warnings = append(warnings, p.warnings(config)...)
	}
	return warnings
}

// retirement warns of a model that is past its end, or near it.
func retirement(c wire.Config, now time.Time) []string {
	if !c.Info.RetiredBy(now.Add(retirementNotice)) {
		return nil
	}
	warning := fmt.Sprintf("the vendor of %s has set its end for %s", c.Model, c.Info.Retires)
	if c.Info.Successor != "" {
		warning += ": its successor is --model " + c.Info.Successor
	}
	return []string{warning}
}

func isBaseURL(u *url.URL) bool {
	isHTTP := u.Scheme == "http" || u.Scheme == "https"
	query := u.Query()
	query.Del("api-version") // any other might be a secret, and the URL is stored
	return isHTTP && u.Hostname() != "" && len(query) == 0 && u.Fragment == ""
}

func (p Provider) resolve(c Config) (wire.Config, error) {
	address, query, _ := strings.Cut(cmp.Or(c.BaseURL, p.baseURL), "?")
	base, err := url.Parse(strings.TrimRight(address, "/") + "/?" + query)
	if err != nil || !isBaseURL(base) {
		// The URL is not shown, since it may hold a password.
		return wire.Config{}, fmt.Errorf("the base URL (%s) must be http or https and have no query but api-version, like %s", p.BaseURLVar, p.baseURL)
	}
	version := base.Query().Get("api-version")
	base.RawQuery = ""
	base.ForceQuery = false
	keyVar := p.KeyVar
	if c.Bearer {
		keyVar = p.TokenVar
	}
	return wire.Config{
		Model: cmp.Or(c.Model, p.DefaultModel), Key: strings.TrimSpace(c.Key), Effort: c.Effort, BaseURL: base,
		Bearer: c.Bearer, APIVersion: version, Headers: c.Headers,
		Info: c.Info, HTTP: c.HTTP, Stall: cmp.Or(c.Stall, defaultStall), KeyVar: keyVar, BaseURLVar: p.BaseURLVar,
	}, nil
}
