//go:build unix

package sandbox

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"github.com/helixcoder/helix/internal/sandbox/supervisor"
)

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

func TestJavaHasATemporaryFolder(t *testing.T) {
	if err := exec.Command("javac", "-version").Run(); err != nil || testing.Short() {
		t.Skipf("needs a JDK, and some seconds: %v", err)
	}
	s := newSite(t, landlock)
	s.write(`my repo/T.java=class T { public static void main(String[] a) throws Exception { java.nio.file.Files.createTempFile("a", "b"); } }`)
	s.allows("java T.java")
}

func TestAProgramInTheTemporaryFolderSeesItsVirtualEnvironment(t *testing.T) {
	s := newSite(t, namespaces)
	s.write("venv/pyvenv.cfg=home", "venv/bin/activate")
	s.link("/bin/sh", "venv/bin/python")
	result, err := s.Run(t.Context(), Command{Argv: []string{s.root + "/venv/bin/python", "-c", `grep home "$0"`, s.root + "/venv/pyvenv.cfg"}})
	if err != nil || result.ExitCode != 0 {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestWrappersGetTheirFoldersAndNoDaemon(t *testing.T) {
	each(t, confining, func(_ *testing.T, s *site) {
		s.write("my repo/mvnw", "my repo/gradlew", "home/.gradle/daemon/9/registry.bin")
		s.allows("mkdir ~/.m2/wrapper/dists ~/.gradle/wrapper/dists ~/.gradle/native/1", `mkdir "${GRADLE_OPTS#*=}"`)
		s.refuses("mkdir ~/.gradle/init.d", "echo x >~/.m2/settings.xml", "grep secret ~/.gradle/daemon/9/registry.bin")
	})
}

func TestGradleNeedsNoLockFromOutside(t *testing.T) {
	s := newSite(t, namespaces)
	if _, err := exec.LookPath("flock"); err != nil {
		t.Skip(err)
	}
	s.write("home/.gradle/caches/lock", "home/.gradle/caches/module")
	held := flock.New(s.home + "/.gradle/caches/lock")
	if err := held.Lock(); err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	const lock = "flock -n 9 9<>~/.gradle/caches/lock"
	s.allows(lock, "grep secret ~/.gradle/caches/module")
	s.configure(func(c *Config) { c.AllowNet = true })
	s.refuses(lock)
}
