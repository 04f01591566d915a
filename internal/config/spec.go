package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/jsonfile"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/protocol"
)

// A Spec is how a run differs from its options. It is written as key=value
// pairs with commas between. An empty field changes nothing.
type Spec struct {
	Provider, Model, Effort string
	// These are for the variants of an eval.
	Name, Instructions, Agent string
}

// ParseSpec reads the value of a flag. It takes the keys provider, model and
// effort, and those in moreKeys.
func ParseSpec(flag, value string, moreKeys ...string) (Spec, error) {
	var s Spec
	if err := s.read(flag, value, append([]string{"provider", "model", "effort"}, moreKeys...)); err != nil {
		return Spec{}, fmt.Errorf("%s %q: %w", flag, text.Line(value, 100), err)
	}
	return s, nil
}

func (s *Spec) read(flag, value string, keys []string) error {
	places := map[string]*string{
		"provider": &s.Provider, "model": &s.Model, "effort": &s.Effort,
		"name": &s.Name, "instructions": &s.Instructions, "agent": &s.Agent,
	}
	for pair := range strings.SplitSeq(value, ",") {
		key, setting, _ := strings.Cut(pair, "=")
		key = strings.TrimSpace(key)
		setting = strings.TrimSpace(setting)
		switch {
		case setting == "":
			return errors.New("write key=value pairs with commas between, such as model=claude-opus-4-8,effort=high")
		case !slices.Contains(keys, key):
			return fmt.Errorf("%q is not a key: %s", text.Line(key, 40), jsonfile.Suggest(key, keys))
		case *places[key] != "":
			return fmt.Errorf("%s is given twice: repeat %s for each", key, flag)
		}
		*places[key] = setting
	}
	if s.Provider != "" {
		if err := checkProvider(flag, s.Provider); err != nil {
			return err
		}
	}
	if s.Effort != "" {
		return checkEffort(flag, s.Effort)
	}
	return nil
}

// WithSpec returns settings with the provider, model and effort of a spec. Under
// another provider, the model and the host are looked up afresh.
func (e *Env) WithSpec(s Settings, spec Spec) (Settings, error) {
	asked := protocol.Options{Workspace: s.Workspace, Provider: cmp.Or(spec.Provider, s.Provider), Model: spec.Model}
	chosen, err := e.Resolve(asked, s.Choice())
	if err != nil {
		return Settings{}, err
	}
	s.Provider = chosen.Provider
	s.modelNamed = chosen.modelNamed || s.modelNamed && s.Model == chosen.Model
	s.Model = chosen.Model
	s.BaseURL = chosen.BaseURL
	s.hostOrigin = chosen.hostOrigin
	s.Effort = cmp.Or(spec.Effort, s.Effort)
	return s, nil
}
