package plugins

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/jsonfile"
	"github.com/helixcoder/helix/internal/base/redact"
)

const maxServers = 64 // in one file

// Server is an MCP server: a command that speaks on its stdio, or a URL that
// speaks streamable HTTP or the older SSE. Its values may hold ${VAR} and ${VAR:-default}.
type Server struct {
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	Cwd     string            `json:"cwd,omitempty"` // from the workspace
	Type    string            `json:"type,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}

// ParseServers reads {"mcpServers": {...}}. Other programs share such files, so
// unknown keys are skipped. name is the file's, for errors.
func ParseServers(name, content string) (map[string]Server, error) {
	var file struct {
		Servers map[string]struct {
			Server
			Disabled bool `json:"disabled"`
		} `json:"mcpServers"`
	}
	doc, err := jsonfile.ParseLenient(name, content, &file)
	switch {
	case err != nil:
		return nil, err
	case file.Servers == nil:
		return nil, doc.Errorf("mcpServers", `is missing: write {"mcpServers": {"NAME": {"command": "..."}}}`)
	case len(file.Servers) > maxServers:
		return nil, doc.Errorf("mcpServers", "has more than the limit of %d servers", maxServers)
	}
	servers := map[string]Server{}
	for _, key := range slices.Sorted(maps.Keys(file.Servers)) {
		s := file.Servers[key]
		field := "mcpServers." + key
		switch {
		case s.Disabled:
		case (s.Command == "") == (s.URL == ""):
			return nil, doc.Errorf(field, `needs either "command" or "url"`)
		case s.URL != "" && !mayBeHTTP(s.URL):
			return nil, doc.Errorf(field+".url", "must start with http:// or https://")
		default:
			servers[key] = s.Server
		}
	}
	return servers, nil
}

// mayBeHTTP reports whether url starts with HTTP's scheme, or with a variable that may hold it.
func mayBeHTTP(url string) bool {
	return strings.HasPrefix(url, "http://") || strings.HasPrefix(url, "https://") || strings.HasPrefix(url, "${")
}

// expander fills in variables, and remembers what a message must not repeat.
type expander struct {
	env     []string
	secrets []string
	err     error
}

func (e *expander) server(s Server) Server {
	out := Server{
		Command: e.expand(s.Command), Env: e.expandAll(s.Env), Cwd: e.expand(s.Cwd),
		Type: s.Type, URL: e.expand(s.URL), Headers: e.expandAll(s.Headers),
	}
	for _, arg := range s.Args {
		out.Args = append(out.Args, e.expand(arg))
	}
	if _, query, found := strings.Cut(out.URL, "?"); found {
		e.secrets = append(e.secrets, query)
	}
	return out
}

func (e *expander) expandAll(values map[string]string) map[string]string {
	out := map[string]string{}
	for name, value := range values {
		out[name] = e.remember(name, e.expand(value))
	}
	return out
}

// expand leaves $VAR without braces alone: it may be meant for a shell.
func (e *expander) expand(s string) string {
	before, rest, _ := strings.Cut(s, "${")
	inside, after, closed := strings.Cut(rest, "}")
	if !closed {
		return s
	}
	name, fallback, optional := strings.Cut(inside, ":-")
	value, set := e.lookup(name)
	if !set && !optional {
		e.err = fmt.Errorf("${%s} is not set in the environment (Helix's own keys and .env are not passed on)", name)
	}
	return before + e.remember(name, cmp.Or(value, fallback)) + e.expand(after)
}

func (e *expander) lookup(name string) (string, bool) {
	for _, variable := range slices.Backward(e.env) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value, true
		}
	}
	return "", false
}

func (e *expander) remember(name, value string) string {
	if redact.SecretLike(name, value) {
		e.secrets = append(e.secrets, value)
	}
	return value
}
