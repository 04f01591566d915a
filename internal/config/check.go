package config

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/model/providers"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/protocol"
)

var sandboxModes = []string{"auto", "require", "off"}

// Check finds what is wrong with options wherever they are used.
func Check(o protocol.Options) error {
	switch {
	case o.NoTest && o.Test+o.QuickTest != "":
		return errors.New("--no-test contradicts --test and --quick-test: give one or the other")
	case o.Continue && o.Session != "":
		return errors.New("--continue contradicts --session: give one or the other")
	}
	for _, opt := range table {
		if err := opt.checkIn(&o); err != nil {
			return err
		}
	}
	return nil
}

func checkIterations(flag string, n int) error {
	if n < 0 || n > maxIters {
		return fmt.Errorf("%s is %d: use 1 to %d", flag, n, maxIters)
	}
	return nil
}

func checkAmount(flag string, usd float64) error {
	if usd < 0 || math.IsNaN(usd) || math.IsInf(usd, 0) {
		return fmt.Errorf("%s is %v: give an amount in USD above 0", flag, usd)
	}
	return nil
}

func checkEffort(_, effort string) error {
	if !slices.Contains(providers.Efforts, effort) {
		return fmt.Errorf("unknown effort %q: use one of %s", effort, strings.Join(providers.Efforts, ", "))
	}
	return nil
}

func checkSandbox(_, mode string) error {
	if !slices.Contains(sandboxModes, mode) {
		return fmt.Errorf("unknown sandbox mode %q: use auto, require or off", mode)
	}
	return nil
}

func checkProvider(_, name string) error {
	_, err := providers.Lookup(name)
	return err
}

func checkEscalations(flag string, specs []string) error {
	if len(specs) > maxEscalations {
		return fmt.Errorf("%s is given %d times: the limit is %d", flag, len(specs), maxEscalations)
	}
	for _, value := range specs {
		if _, err := ParseSpec(flag, value); err != nil {
			return err
		}
	}
	return nil
}

func checkCommand(flag, command string) error {
	if _, err := shell.Split(command); err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	return nil
}

func checkURL(flag, value string) error {
	_, err := parseBaseURL(flag, value)
	return err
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

func checkReport(flag, glob string) error {
	if err := toolchain.CheckReportGlob(glob); err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	return nil
}

// maxPatternBytes bounds all of a flag's patterns together.
const maxPatternBytes = 256 << 10

func checkPatterns(flag string, patterns []string) error {
	if slices.ContainsFunc(patterns, func(pattern string) bool { return strings.Trim(pattern, " ./") == "" }) {
		return fmt.Errorf("%s is empty: give the name of a test or of its file", flag)
	}
	if len(strings.Join(patterns, " ")) > maxPatternBytes {
		return fmt.Errorf("%s names more than %s of tests: use * or their files", flag, text.Size(maxPatternBytes))
	}
	return nil
}
