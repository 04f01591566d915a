package config

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/disk"
	"github.com/helixcoder/helix/internal/model/providers"
	"github.com/helixcoder/helix/internal/shell"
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
