package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/helixcoder/helix/internal/base/jsonfile"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/protocol"
)

const (
	fileVersion = 1
	maxFile     = 1 << 20
)

// file is a user's or a repository's config. It has no field for --autonomy,
// --allow-exec or --allow-net: those are given anew for each run.
type file struct {
	Version     int               `json:"version"`
	Provider    string            `json:"provider"`
	Model       string            `json:"model"`
	BaseURL     string            `json:"base_url"`
	Effort      string            `json:"effort"`
	Test        string            `json:"test"`
	QuickTest   string            `json:"quick_test"`
	TestTimeout protocol.Duration `json:"test_timeout"`
	MaxIters    int               `json:"max_iters"`
	MaxCost     float64           `json:"max_cost"`
	Prices      string            `json:"prices"`
	MCPConfig   string            `json:"mcp_config"`
	Allow       []string          `json:"allow"`
	Deny        []string          `json:"deny"`
}

func (f file) options() protocol.Options {
	return protocol.Options{
		Provider: f.Provider, Model: f.Model, BaseURL: f.BaseURL, Effort: f.Effort,
		Test: f.Test, QuickTest: f.QuickTest, TestTimeout: f.TestTimeout, MaxIters: f.MaxIters, MaxCost: f.MaxCost,
		Prices: f.Prices, MCPConfig: f.MCPConfig, Allow: f.Allow, Deny: f.Deny,
	}
}

func parseFile(path, content string) (protocol.Options, error) {
	if content == "" {
		return protocol.Options{}, nil
	}
	// The version comes first: a newer file may have fields that are unknown here.
	var head struct {
		Version int `json:"version"`
	}
	if doc, err := jsonfile.ParseLenient(path, content, &head); err == nil && head.Version > fileVersion {
		return protocol.Options{}, doc.Errorf("version", "%d is from a newer Helix: upgrade Helix", head.Version)
	}
	var f file
	if _, err := jsonfile.Parse(path, content, &f); err != nil {
		return protocol.Options{}, err
	}
	if err := Check(f.options()); err != nil {
		return protocol.Options{}, fmt.Errorf("%s: %w", path, err)
	}
	return f.options(), nil
}

// readOptional returns a file's text, or "" if there is no such file.
func readOptional(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return "", err
	case err != nil:
		return "", nil
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not an ordinary file: replace or remove it", path)
	}
	return text.ReadFile(path, maxFile)
}
