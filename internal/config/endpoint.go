package config

import (
	"fmt"
	"net/netip"
	"strings"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/providers"
)

// Endpoint is a model that is ready to be asked.
type Endpoint struct {
	Model    model.Model
	Info     model.Info
	Key      string
	Bearer   bool   // Key is a gateway's token
	BaseURL  string // empty for the vendor's own host
	Warnings []string
}

// Endpoint finds the key, the host and the price of the model that s names.
func (e *Env) Endpoint(s Settings) (Endpoint, error) {
	provider, err := providers.Lookup(s.Provider)
	if err != nil {
		return Endpoint{}, err
	}
	catalog, err := model.LoadCatalog(s.Prices)
	if err != nil {
		return Endpoint{}, fmt.Errorf("--prices: %w", err)
	}
	c := providers.Config{Model: s.Model, Effort: s.Effort, Info: catalog.Lookup(s.Model)}
	if s.MaxCost > 0 && !c.Info.Priced {
		return Endpoint{}, fmt.Errorf("--max-cost cannot be kept, since %s has no known price: give one with --prices FILE", s.Model)
	}
	vars, _ := e.dotenv()
	warnings, err := e.connect(&c, provider, s, vars)
	if c.Key == "" && err != nil && vars == nil {
		// Only for want of a key is it worth waiting for a .env that is a pipe.
		vars, unread := e.patientDotenv()
		warnings, err = e.connect(&c, provider, s, vars)
		if err != nil && unread != nil {
			err = fmt.Errorf("%w (%w)", err, unread)
		}
	}
	if err != nil {
		return Endpoint{}, err
	}
	m, err := provider.New(c)
	if err != nil {
		return Endpoint{}, err
	}
	endpoint := Endpoint{Model: m, Info: c.Info, Key: c.Key, Bearer: c.Bearer, BaseURL: c.BaseURL, Warnings: append(warnings, provider.Warnings(c)...)}
	if s.modelNamed || s.Model != provider.DefaultModel || c.Info.Successor == "" {
		return endpoint, nil
	}
	c.Model = c.Info.Successor
	c.Info = catalog.Lookup(c.Model)
	next, err := provider.New(c)
	endpoint.Model = model.Replaceable{Model: m, Successor: model.Successor{Name: c.Model, Model: next, Info: c.Info}}
	return endpoint, err
}

// connect sets the credentials and the host, and holds the rule between them:
// what the user exported never goes to a remote host that a repository chose.
func (e *Env) connect(c *providers.Config, p providers.Provider, s Settings, dotenv map[string]string) (warnings []string, err error) {
	creds, err := e.credentials(p, dotenv)
	c.Key = creds.key
	if err != nil {
		return nil, err
	}
	c.Bearer = creds.keyVar == p.TokenVar
	c.Headers = creds.headers
	warnings = creds.warnings

	h := e.chooseHost(p, s, dotenv)
	c.BaseURL = h.url
	local := false
	if h.url != "" {
		u, err := parseBaseURL(h.source, h.url)
		if err != nil {
			return nil, err
		}
		local = IsLoopback(u.Hostname())
		switch {
		case local || !h.repoChose:
		case creds.exported != "":
			return nil, fmt.Errorf("%s from your environment is not sent to %s, which %s chose: if you trust that host, export %s too",
				creds.exported, u.Host, h.source, p.BaseURLVar)
		default:
			warnings = append(warnings, fmt.Sprintf("requests go to %s, as %s says", u.Host, h.source))
		}
	}
	needsNoKey := local && p.Name == "openai"
	if c.Key == "" && !needsNoKey {
		return nil, fmt.Errorf("%s is not set: export it or put it in .env%s", p.KeyVar, e.otherKey(p))
	}
	return warnings, nil
}

// host is where requests go, and who says so. With no url it is the vendor's own.
type host struct {
	url, source string
	repoChose   bool
}

func (e *Env) chooseHost(p providers.Provider, s Settings, dotenv map[string]string) host {
	switch {
	case s.BaseURL != "" && s.hostOrigin == fromCaller:
		return host{url: s.BaseURL, source: "--base-url"}
	case e.Real(p.BaseURLVar) != "":
		return host{url: e.Real(p.BaseURLVar), source: p.BaseURLVar}
	case dotenv[p.BaseURLVar] != "":
		return host{url: dotenv[p.BaseURLVar], source: p.BaseURLVar + " in .env", repoChose: true}
	case s.hostOrigin == fromRepo:
		return host{url: s.BaseURL, source: "base_url in " + repoConfig, repoChose: true}
	}
	return host{url: s.BaseURL, source: "base_url in " + e.ConfigFile()}
}

func (e *Env) otherKey(missing providers.Provider) string {
	for _, p := range providers.All {
		if p.Name != missing.Name && e.Get(p.KeyVar) != "" {
			return fmt.Sprintf(", or use your %s with --provider %s", p.KeyVar, p.Name)
		}
	}
	return ", or choose another --provider"
}

// IsLoopback reports whether a host name or address is this machine's own.
func IsLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && addr.IsLoopback()
}
