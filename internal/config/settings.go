package config

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/model/providers"
	"github.com/helixcoder/helix/internal/tools/plugins"
	"github.com/helixcoder/helix/protocol"
)

// The defaults of options that have one.
const (
	DefaultMaxIters    = 4
	DefaultTestTimeout = 10 * time.Minute
)

// Settings are options with every source and default applied, except that Test
// stays empty if nobody named a command. Paths are absolute.
type Settings struct {
	protocol.Options
	Servers  map[string]plugins.Server
	Warnings []string
	// hostOrigin says who chose BaseURL.
	hostOrigin origin
}

// origin is where a layer of options comes from.
type origin int

const (
	fromCaller origin = iota
	fromUser
	fromRepo
)

type layer struct {
	protocol.Options
	origin origin
}

// Resolve fills in given, whose workspace is as [Env.Workspace] returns it: from
// the model of the session that it goes on with, the repository's config, the
// user's config and the defaults, in that order. Rules add up.
func (e *Env) Resolve(given, earlier protocol.Options) (Settings, error) {
	if err := Check(given); err != nil {
		return Settings{}, err
	}
	s := Settings{Options: given, Servers: map[string]plugins.Server{}}
	s.Prices, s.MCPConfig = e.Abs(s.Prices), e.Abs(s.MCPConfig)
	repo, err := s.readRepo(e)
	if err != nil {
		return Settings{}, err
	}
	content, err := readOptional(e.ConfigFile())
	if err != nil {
		return Settings{}, err
	}
	user, err := parseFile(e.ConfigFile(), content)
	if err != nil {
		return Settings{}, err
	}
	s.apply(repo, NewEnv(e.environ, s.Workspace))
	s.apply(user, NewEnv(e.environ, filepath.Dir(e.ConfigFile())))
	s.MaxIters = cmp.Or(s.MaxIters, DefaultMaxIters)
	s.TestTimeout = cmp.Or(s.TestTimeout, protocol.Duration(DefaultTestTimeout))
	s.chooseModel([]layer{{given, fromCaller}, {earlier, fromCaller}, {repo, fromRepo}, {user, fromUser}})
	if err := CheckBaseURL(given.BaseURL, s.Provider); err != nil {
		return Settings{}, err
	}
	if _, err := e.dotenv(); err != nil {
		s.warn("%v; it was skipped", err)
	}
	if e.Get("HELIX_HOME") != e.Real("HELIX_HOME") {
		s.warn("HELIX_HOME in .env is ignored: export it instead")
	}
	if s.MCPConfig != "" {
		content, err := text.ReadFile(s.MCPConfig, maxFile)
		if err != nil {
			return Settings{}, fmt.Errorf("--mcp-config: %w", err)
		}
		return s, s.addServers(s.MCPConfig, content)
	}
	return s, nil
}

// readRepo returns what counts of the repository's config: until the user
// trusts it, only its deny rules.
func (s *Settings) readRepo(e *Env) (repo protocol.Options, err error) {
	files, err := e.RepoFiles(s.Workspace)
	if err != nil {
		return repo, err
	}
	for _, f := range files {
		path := filepath.Join(s.Workspace, f.Name)
		switch {
		case f.Name == repoConfig:
			repo, err = parseFile(path, f.Content)
			if tight := (protocol.Options{Deny: repo.Deny}); !f.Trusted && !reflect.DeepEqual(repo, tight) {
				repo = tight
				s.warn("only the deny rules of %s apply until you review it with `helix trust`", f.Name)
			}
		case f.Trusted:
			err = s.addServers(path, f.Content)
		default:
			s.warn("the servers in %s are not started until you review it with `helix trust`", f.Name)
		}
		if err != nil {
			return repo, err
		}
	}
	return repo, nil
}

func (s *Settings) addServers(path, content string) error {
	servers, err := plugins.ParseServers(path, content)
	maps.Copy(s.Servers, servers)
	return err
}

// apply fills in what is still unset from a config, whose paths are relative to at.
func (s *Settings) apply(o protocol.Options, at *Env) {
	s.Effort = cmp.Or(s.Effort, o.Effort)
	s.Test, s.QuickTest = cmp.Or(s.Test, o.Test), cmp.Or(s.QuickTest, o.QuickTest)
	s.TestTimeout = cmp.Or(s.TestTimeout, o.TestTimeout)
	s.MaxIters, s.MaxCost = cmp.Or(s.MaxIters, o.MaxIters), cmp.Or(s.MaxCost, o.MaxCost)
	s.Prices, s.MCPConfig = cmp.Or(s.Prices, at.Abs(o.Prices)), cmp.Or(s.MCPConfig, at.Abs(o.MCPConfig))
	s.Allow, s.Deny = slices.Concat(s.Allow, o.Allow), slices.Concat(s.Deny, o.Deny)
}

// chooseModel takes a model or host only from a layer that speaks of the chosen
// provider, so that --provider alone never gets another provider's model.
func (s *Settings) chooseModel(layers []layer) {
	meant := providers.All[0].Name
	for i := range slices.Backward(layers) {
		meant = cmp.Or(layers[i].Provider, meant)
		layers[i].Provider = meant
	}
	s.Provider = meant
	for _, l := range layers {
		if l.Provider != s.Provider {
			continue
		}
		s.Model = cmp.Or(s.Model, l.Model)
		if s.BaseURL == "" {
			s.BaseURL, s.hostOrigin = l.BaseURL, l.origin
		}
	}
	provider, _ := providers.Lookup(s.Provider)
	s.Model = cmp.Or(s.Model, provider.DefaultModel)
}

// Choice is the part of the settings that carries over when a session goes on.
// A host counts only if the caller named it: the others are looked up afresh.
func (s Settings) Choice() protocol.Options {
	choice := protocol.Options{Provider: s.Provider, Model: s.Model}
	if s.hostOrigin == fromCaller {
		choice.BaseURL = s.BaseURL
	}
	return choice
}

func (s *Settings) warn(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

// WithModelOf returns s with the provider, model and host of other.
func (s Settings) WithModelOf(other Settings) Settings {
	s.Provider, s.Model, s.BaseURL, s.hostOrigin = other.Provider, other.Model, other.BaseURL, other.hostOrigin
	return s
}
