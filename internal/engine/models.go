package engine

import (
	"fmt"

	"github.com/helixcoder/helix/internal/agent"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/workbench/demo"
)

func (s *session) connect(settings config.Settings) (config.Endpoint, error) {
	if s.onlyVerifies() {
		return config.Endpoint{}, nil
	}
	if s.script != nil {
		return config.Endpoint{Model: s.script(), Info: demo.Info}, nil
	}
	return s.env.Endpoint(settings)
}

// connectEscalations finds each one's key and price now, while a mistake costs nothing.
func (s *session) connectEscalations() error {
	for _, value := range s.settings.Escalate {
		spec, err := config.ParseSpec("--escalate", value)
		if err != nil {
			return err
		}
		settings, err := s.env.WithSpec(s.settings, spec)
		if err != nil {
			return err
		}
		endpoint, err := s.connect(settings)
		if err != nil {
			return fmt.Errorf("--escalate %s: %w", value, err)
		}
		s.warn(endpoint.Warnings...)
		s.escalations = append(s.escalations, contender(settings, endpoint))
	}
	return nil
}

func contender(settings config.Settings, endpoint config.Endpoint) agent.Contender {
	name := settings.Model
	if settings.Effort != "" {
		name += " at effort " + settings.Effort
	}
	return agent.Contender{ID: settings.Model, Name: name, Model: endpoint.Model, Info: endpoint.Info}
}
