package config

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/model/providers"
	"github.com/helixcoder/helix/internal/policy"
	"github.com/helixcoder/helix/internal/tools/plugins"
	"github.com/helixcoder/helix/protocol"
)

// MaxIters is the most iterations that a run may be given.
const MaxIters = 6

// Check finds what is wrong with options wherever they are used.
func Check(o protocol.Options) error {
	switch {
	case o.MaxIters < 0 || o.MaxIters > MaxIters:
		return fmt.Errorf("--max-iters is %d: use 1 to %d", o.MaxIters, MaxIters)
	case o.MaxCost < 0 || math.IsNaN(o.MaxCost) || math.IsInf(o.MaxCost, 0):
		return fmt.Errorf("--max-cost is %v: give an amount in USD above 0", o.MaxCost)
	case o.Effort != "" && !slices.Contains(providers.Efforts, o.Effort):
		return fmt.Errorf("unknown effort %q: use one of %s", o.Effort, strings.Join(providers.Efforts, ", "))
	case !slices.Contains([]string{"", "auto", "require", "off"}, o.Sandbox):
		return fmt.Errorf("unknown sandbox mode %q: use auto, require or off", o.Sandbox)
	case o.NoTest && o.Test+o.QuickTest != "":
		return errors.New("--no-test contradicts --test and --quick-test: give one or the other")
	case o.Continue && o.Session != "":
		return errors.New("--continue contradicts --session: give one or the other")
	}
	if o.Provider != "" {
		if _, err := providers.Lookup(o.Provider); err != nil {
			return err
		}
	}
	for _, test := range [][2]string{{"--test", o.Test}, {"--quick-test", o.QuickTest}} {
		if _, err := shell.Split(test[1]); test[1] != "" && err != nil {
			return fmt.Errorf("%s: %w", test[0], err)
		}
	}
	if o.BaseURL != "" {
		_, err := parseBaseURL("--base-url", o.BaseURL)
		return err
	}
	return nil
}

// CheckBaseURL refuses --base-url with a provider that does not take it.
func CheckBaseURL(baseURL, provider string) error {
	if baseURL != "" && provider != "openai" {
		return errors.New("--base-url is only for OpenAI-compatible hosts: add --provider openai")
	}
	return nil
}

// parseBaseURL never quotes the value, which may hold a password.
func parseBaseURL(source, value string) (*url.URL, error) {
	u, err := url.Parse(value)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil {
		return nil, fmt.Errorf("%s must be an http or https URL with no password, such as http://localhost:11434/v1", source)
	}
	return u, nil
}

// Workspace returns the one name of a folder: absolute, with links resolved.
func (e *Env) Workspace(dir string) (string, error) {
	path := disk.Resolve(e.Abs(dir))
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return "", fmt.Errorf("the workspace %s does not exist: give --workspace the repository's folder", path)
	case err != nil:
		return "", fmt.Errorf("the workspace cannot be used: %w", err)
	case !info.IsDir():
		return "", fmt.Errorf("the workspace %s is a file: give --workspace the repository's folder", path)
	}
	return path, nil
}

// StateFor returns the state folder, if a run with these options can use it.
func (e *Env) StateFor(o protocol.Options) (string, error) {
	dir, err := e.StateDir()
	switch {
	case err != nil:
		return "", err
	case disk.Within(o.Workspace, dir) || disk.Within(dir, o.Workspace):
		return "", fmt.Errorf("the workspace %s overlaps Helix's state in %s: work in a project's own folder, or set HELIX_HOME elsewhere", o.Workspace, dir)
	case o.ReadOnly:
		return dir, nil
	}
	if err = os.MkdirAll(dir, 0o700); err == nil {
		err = Writable(dir)
	}
	if err != nil {
		return "", fmt.Errorf("%s cannot be written, so no change could be undone: set HELIX_HOME to a folder that can (%w)", dir, err)
	}
	return dir, nil
}

// Policy builds the rules of s. It refuses to run any command unasked, unless the
// operator has said that the machine is disposable or the sandbox is sure to hold.
func (e *Env) Policy(s Settings) (p *policy.Policy, warnings []string, err error) {
	p, err = policy.New(policy.Config{
		ReadOnly: s.ReadOnly, AllowExec: s.AllowExec, AllowNet: s.AllowNet,
		Allow: s.Allow, Deny: s.Deny, Plugins: plugins.Names(s.Servers), Workspace: s.Workspace,
	})
	if err != nil {
		return nil, nil, err
	}
	switch unattended := s.AllowExec && (s.Autonomy || p.AllowsEveryCommand()); {
	case !unattended, s.Sandbox == "require" && !s.AllowNet, e.Real("HELIX_SANDBOX") == "1":
		return p, nil, nil
	case e.Get("HELIX_SANDBOX") == "1":
		return p, []string{"HELIX_SANDBOX=1 comes from .env: commands run unasked, on its word that this machine is disposable"}, nil
	}
	return nil, nil, errors.New("--allow-exec would run any command unasked: add --sandbox require (without --allow-net), or set HELIX_SANDBOX=1 on a disposable machine")
}

// Writable says why no file can be made in dir, if none can.
func Writable(dir string) error {
	probe, err := os.CreateTemp(dir, ".helix-probe-")
	if err != nil {
		return errors.Unwrap(err) // without the probe's name
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}
