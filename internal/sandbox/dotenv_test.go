//go:build unix

package sandbox

import (
	"strings"
	"testing"
)

func TestCommittedTestSettingsAreShown(t *testing.T) {
	each(t, full, func(_ *testing.T, s *site) {
		s.write("my repo/.env.test", "my repo/app/.env.ci", "my repo/.env.production", "my repo/.env.testing=other")
		s.git("init")
		s.git("add", "-f", ".")
		s.git("commit", "-m", "start")
		s.write("my repo/.env.testing", "my repo/.env.test.local", "my repo/app/.env.ci=secret\r\n")
		s.allows("grep secret .env.test", "grep secret app/.env.ci")
		s.refuses("grep secret .env.production", "grep secret .env.testing", "grep secret .env.test.local")
		s.configure(func(c *Config) { c.HideGlobs = []string{".env.test"} })
		s.refuses("grep secret .env.test")
	})
}

func TestExplainNamesTheHiddenFile(t *testing.T) {
	s := newSite(t, unconfined)
	s.support = support{Method: namespaces}
	s.write("my repo/.env=DEBUG=1\n", "my repo/api/.env.local=# a note\nexport DB_URL = x\n", "my repo/keys/a", "my repo/cert.pem")
	s.configure(func(c *Config) { c.HideGlobs = []string{"keys", "*.pem"} })
	for output, want := range map[string]string{
		"KeyError: 'DB_URL'":                       "api/.env.local",
		"could not parse ./cert.pem":               "cert.pem",
		"no key in keys/a":                         "keys/",
		"DEBUG starting\nthe keys are missing":     "",
		"TypeError: process.env.PORT is undefined": "",
	} {
		hint := s.Explain(output).Hint
		if named := strings.Contains(hint, "content of "+want+","); named != (want != "") || !named && hint != "" {
			t.Errorf("%q is explained by %q, want %q", output, hint, want)
		}
	}
}
