package config

import (
	"cmp"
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
		if warnings, err = e.connect(&c, provider, s, vars); err != nil && unread != nil {
			err = fmt.Errorf("%w (%w)", err, unread)
		}
	}
	if err != nil {
		return Endpoint{}, err
	}
	m, err := provider.New(c)
	return Endpoint{Model: m, Info: c.Info, Key: c.Key, Warnings: append(warnings, provider.Warnings(c)...)}, err
}

// connect sets the key and the host, and holds the rule between them: a key
// that the user exported never goes to a remote host that a repository chose.
func (e *Env) connect(c *providers.Config, p providers.Provider, s Settings, dotenv map[string]string) (warnings []string, err error) {
	c.Key = strings.TrimSpace(cmp.Or(e.Real(p.KeyVar), dotenv[p.KeyVar]))
	source, repoChose := "base_url in "+e.ConfigFile(), false
	switch c.BaseURL = s.BaseURL; {
	case s.BaseURL != "" && s.hostOrigin == fromCaller:
		source = "--base-url"
	case e.Real(p.BaseURLVar) != "":
		c.BaseURL, source = e.Real(p.BaseURLVar), p.BaseURLVar
	case dotenv[p.BaseURLVar] != "":
		c.BaseURL, source, repoChose = dotenv[p.BaseURLVar], p.BaseURLVar+" in .env", true
	case s.hostOrigin == fromRepo:
		source, repoChose = "base_url in "+repoConfig, true
	}
	local := false
	if c.BaseURL != "" {
		u, err := parseBaseURL(source, c.BaseURL)
		if err != nil {
			return nil, err
		}
		if local = IsLoopback(u.Hostname()); repoChose && !local {
			if e.Real(p.KeyVar) != "" {
				return nil, fmt.Errorf("%s from your environment is not sent to %s, which %s chose: if you trust that host, export %s too",
					p.KeyVar, u.Host, source, p.BaseURLVar)
			}
			warnings = append(warnings, fmt.Sprintf("requests go to %s, as %s says", u.Host, source))
		}
	}
	switch {
	case c.Key == "" && (!local || p.Name != "openai"):
		return nil, fmt.Errorf("%s is not set: export it or put it in .env%s", p.KeyVar, e.otherKey(p))
	case strings.ContainsFunc(c.Key, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, fmt.Errorf("%s holds a space or a character that no key has: copy the key again", p.KeyVar)
	}
	return warnings, nil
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
