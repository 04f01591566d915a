package engine

import "slices"

// attend gives an interactive session what suits a user at this machine. It is
// not called for a served session, where the operator's flags decide.
func (s *session) attend() error {
	saved, err := s.env.SavedRules(s.settings.Workspace)
	s.settings.Attended = true
	s.settings.KnownFailures = true
	s.settings.Allow = slices.Concat(s.settings.Allow, saved)
	return err
}

// futile warns of each allow rule that cannot do what it says.
func (s *session) futile(allow []string) (warnings []string) {
	for _, rule := range allow {
		if why := s.bench.Policy.Futile(rule); why != "" {
			warnings = append(warnings, rule+" has no effect: "+why)
		}
	}
	return warnings
}
