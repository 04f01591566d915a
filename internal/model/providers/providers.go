// Package providers is the table of model providers, and the only importer of
// their adapters.
package providers

import (
	"fmt"
	"net/http"

	"github.com/helixcoder/helix/internal/model"
)

// Provider is one API for models.
type Provider struct {
	Name         string
	KeyVar       string // the variable that holds its key
	BaseURLVar   string // the variable that points it at another host
	DefaultModel string
}

// All lists the providers, the default first.
var All = []Provider{
	{"anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "claude-opus-4-8"},
	{"google", "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL", "gemini-2.5-flash"},
	{"openai", "OPENAI_API_KEY", "OPENAI_BASE_URL", "gpt-4o-mini"},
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
	HTTP                        *http.Client // may be nil
}

// New checks c and returns its model. It does no I/O.
func (p Provider) New(Config) (model.Model, error) {
	return nil, fmt.Errorf("this build has no adapter for %s", p.Name)
}
