//go:build unix

package sandbox

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/sandbox/supervisor"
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

func TestThePartialSandboxNamesItself(t *testing.T) {
	python, err := exec.Command("python3", "-c", "import sys; print(sys.executable)").Output()
	if err != nil {
		t.Skipf("there is no python3: %v", err)
	}
	each(t, []method{namespaces, landlock, oldLandlock}, func(t *testing.T, s *site) {
		noUnixSockets := s.support.Landlock < supervisor.LandlockUnixSockets
		for _, c := range []struct {
			code, hint string
			fails      bool
		}{
			{"import pty; pty.openpty()", "no terminal", true},
			{"import multiprocessing as m; m.Manager()", "no Unix socket", noUnixSockets},
			{"import multiprocessing as m; m.get_context('forkserver').Pool(1)", "no Unix socket", noUnixSockets},
			{"import socket as s; own = s.create_server(('127.0.0.1', 18437), reuse_port=True); s.create_connection(own.getsockname())",
				"fixed port", s.support.Landlock >= supervisor.LandlockPorts},
		} {
			result := s.sh(strings.TrimSpace(string(python)) + ` -c "` + c.code + `"`)
			hint := s.Explain(result.Output).Hint
			if fails := c.fails && s.Level() == Partial; fails != (result.ExitCode != 0) || fails && !strings.Contains(hint, c.hint) {
				t.Errorf("%s: exit %d, explained by %q:\n%s", c.code, result.ExitCode, hint, result.Output)
			}
		}
	})
}
