package config

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/model/providers"
	"github.com/helixcoder/helix/internal/tools/hooks"
	"github.com/helixcoder/helix/internal/tools/plugins"
	"github.com/helixcoder/helix/protocol"
)

// Settings are options with every source and default applied, except that Test
// stays empty if nobody named a command. Paths are absolute.
type Settings struct {
	protocol.Options
	Servers  map[string]plugins.Server
	Hooks    []hooks.Hook
	Warnings []string
	// RepoHasHooks says that some of Hooks would not apply in another workspace.
	RepoHasHooks bool
	// Attended says that the machine's own user answers the gates.
	Attended bool
	// hostOrigin says who chose BaseURL.
	hostOrigin origin
	// modelNamed says that a flag or a config file names Model.
	modelNamed bool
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

// ResolveFolder is [Env.Resolve] for a new session, in a workspace as the user named it.
func (e *Env) ResolveFolder(o protocol.Options) (Settings, error) {
	workspace, err := e.Workspace(o.Workspace)
	if err != nil {
		return Settings{}, err
	}
	o.Workspace = workspace
	return e.Resolve(o, protocol.Options{})
}

// Resolve fills in given, whose workspace is as [Env.Workspace] returns it: from
// the model of the session that it goes on with, the repository's config, the
// user's config and the defaults, in that order. Rules add up.
func (e *Env) Resolve(given, earlier protocol.Options) (Settings, error) {
	if err := Check(given); err != nil {
		return Settings{}, err
	}
	s := Settings{Options: e.WithAbsolutePaths(given), Servers: map[string]plugins.Server{}}
	repo, err := s.readRepoConfig(e)
	if err != nil {
		return Settings{}, err
	}
	if err := s.addRepoServers(e); err != nil {
		return Settings{}, err
	}
	s.addClaudeHooks(e)
	s.RepoHasHooks = len(s.Hooks) > 0
	user, err := s.readUserConfig(e.ConfigFile())
	if err != nil {
		return Settings{}, err
	}
	s.apply(e, repo, s.Workspace)
	s.apply(e, user, filepath.Dir(e.ConfigFile()))
	s.Options = withDefaults(s.Options)
	s.chooseModel([]layer{{given, fromCaller}, {earlier, fromCaller}, {repo, fromRepo}, {user, fromUser}})
	s.modelNamed = slices.Contains([]string{given.Model, repo.Model, user.Model}, s.Model)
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

// readRepoConfig returns what counts of the repository's config: until the user
// trusts it, only its deny rules.
func (s *Settings) readRepoConfig(e *Env) (protocol.Options, error) {
	f, err := e.readRepoFile(s.Workspace, repoConfig)
	if f.Content == "" {
		return protocol.Options{}, err
	}
	path := filepath.Join(s.Workspace, f.Name)
	repo, err := parseFile(path, f.Content)
	if err != nil {
		return repo, err
	}
	if e.Trusts(s.Workspace, f) {
		return repo, s.addHooks(path, f.Content)
	}
	onlyDenials := protocol.Options{Deny: repo.Deny}
	itsHooks, _ := hooks.Parse(path, f.Content)
	if !reflect.DeepEqual(repo, onlyDenials) || itsHooks.Understood != "" {
		s.warn("only the deny rules of %s apply until you review it with `helix trust`", f.Name)
	}
	return onlyDenials, nil
}

func (s *Settings) addRepoServers(e *Env) error {
	f, err := e.readRepoFile(s.Workspace, repoMCP)
	if f.Content == "" {
		return err
	}
	if !e.Trusts(s.Workspace, f) {
		s.warn("the servers in %s are not started until you review it with `helix trust`", f.Name)
		return nil
	}
	return s.addServers(filepath.Join(s.Workspace, f.Name), f.Content)
}

func (s *Settings) readUserConfig(path string) (protocol.Options, error) {
	content, err := readOptional(path)
	if err != nil {
		return protocol.Options{}, err
	}
	user, err := parseFile(path, content)
	if err != nil {
		return user, err
	}
	return user, s.addHooks(path, content)
}

func (s *Settings) addServers(path, content string) error {
	servers, err := plugins.ParseServers(path, content)
	maps.Copy(s.Servers, servers)
	return err
}

// apply fills in what is still unset from a config file, whose paths are relative to dir.
func (s *Settings) apply(e *Env, file protocol.Options, dir string) {
	file = NewEnv(e.environ, dir).WithAbsolutePaths(file)
	// These three belong together: see chooseModel.
	file.Provider, file.Model, file.BaseURL = "", "", ""
	for _, opt := range table {
		opt.fill(&s.Options, &file)
	}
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
			s.BaseURL = l.BaseURL
			s.hostOrigin = l.origin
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
