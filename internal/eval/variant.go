package eval

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/eval/outside"
	"github.com/helixcoder/helix/internal/model/picture"
)

const maxInstructions = 64 << 10

// variants settles what each of the request's variants runs with, or what the
// eval does if it has none. It does so once, since a private copy is another
// workspace, in which the repository's config would not be trusted.
func (e *Evaluation) variants(shared Settings) (all []Settings, err error) {
	given := shared.Options
	if given.Model != "" || given.BaseURL != "" {
		given.Provider = cmp.Or(given.Provider, shared.Agent.Provider())
	}
	base := config.Settings{Options: given}
	if !shared.Demo {
		if base, err = e.machine.Env.ResolveFolder(given); err != nil {
			return nil, err
		}
	}
	// The jobs carry the images, which an edit then cannot change in mid-eval.
	if base.Image, err = picture.Inline(base.Image); err != nil {
		return nil, err
	}
	specs := e.request.Variants
	if len(specs) == 0 {
		specs = []config.Spec{{}}
	}
	for _, spec := range specs {
		settings, err := e.variant(shared, base, spec)
		if err != nil {
			return nil, settings.blame(err)
		}
		all = append(all, settings)
	}
	return all, nil
}

// variant applies a spec to what the eval's flags and config files say.
func (e *Evaluation) variant(s Settings, base config.Settings, spec config.Spec) (_ Settings, err error) {
	env := e.machine.Env
	flags := s.Options
	s.Variant = spec.Name
	if spec.Agent != "" {
		if s.Agent, err = outside.Named(spec.Agent); err != nil {
			return s, err
		}
	}
	if s.Variant != "" || !s.Agent.IsHelix() {
		s.Jobs = max(s.Jobs, 1) // so that all start from the same tree
	}
	if file := cmp.Or(env.Abs(spec.Instructions), base.Instructions); file != "" {
		content, err := text.ReadFile(file, maxInstructions)
		if err != nil {
			return s, fmt.Errorf("instructions: %w", err)
		}
		s.Instructions = &Instructions{File: file, Text: content}
	}
	if s.Demo && !s.Agent.IsHelix() {
		return s, errors.New("another agent needs a repository to work on: add --workspace DIR")
	}
	resolved := base
	if !s.Demo {
		if spec.Agent != "" || flags.Provider == "" {
			spec.Provider = cmp.Or(spec.Provider, s.Agent.Provider())
		}
		if resolved, err = env.WithSpec(base, spec); err != nil {
			return s, err
		}
	}
	resolved.Instructions = ""
	s.resolved = resolved
	s.Options = resolved.Options
	lostModel := flags.Model != "" && spec.Model == "" && resolved.Provider != base.Provider
	if lostModel {
		e.machine.Warn(fmt.Sprintf("variant %s does not get --model, which is taken to be one of %s: give it a model=", s.Variant, base.Provider))
	}
	if s.Agent.IsHelix() {
		return s, nil
	}
	// An outside agent gets a model and a key only where it needs them, or the user named them.
	modelIsNamed := spec.Model != "" || flags.Model != "" && !lostModel
	if s.Agent.HasOwnModel() && !modelIsNamed {
		s.Options.Model = ""
	}
	if s.Agent.Command != "" && spec.Provider == "" && flags.Provider == "" {
		s.Options.Provider, s.Options.BaseURL = "", "" // so it gets no key
	}
	unheeded, err := s.Agent.Check(s.Options)
	if len(unheeded) > 0 {
		e.machine.Warn(fmt.Sprintf("%s is bound by the sandbox and --timeout, but not by %s", s.Agent, strings.Join(unheeded, " or ")))
	}
	return s, err
}

// reach checks that this machine can run a variant within the cost cap, and adds
// what it finds to what the variant's stored attempts depend on.
func (e *Evaluation) reach(s *Settings) error {
	if s.Demo {
		return nil
	}
	s.resolved.Options = s.Options
	endpoint, err := e.host.Reach(s.Agent, s.resolved)
	if err != nil {
		return err
	}
	if endpoint.BaseURL != s.Options.BaseURL || s.Options.Provider != "openai" {
		s.Options.BaseURL = ""
	}
	s.Unstated = []string{endpoint.BaseURL, fmt.Sprint(endpoint.Info.Price)}
	if servers, err := os.ReadFile(s.Options.MCPConfig); err == nil {
		s.Unstated = append(s.Unstated, string(servers))
	}
	return s.checkCap(e.request.MaxTotalCost, endpoint.Info.Priced)
}
