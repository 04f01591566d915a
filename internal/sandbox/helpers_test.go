//go:build unix

package sandbox

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/git"
	"github.com/helixcoder/helix/internal/sandbox/supervisor"
)

// TestMain lets the test binary stand in for a program that uses sockets, and for Helix.
func TestMain(m *testing.M) {
	var err error
	switch args := append(os.Args[1:], "", "", ""); args[0] {
	case "dial":
		_, err = net.DialTimeout(args[1], args[2], 5*time.Second)
	case "serve":
		var l net.Listener
		if l, err = net.Listen(args[1], args[2]); err == nil {
			_, err = net.Dial(args[1], l.Addr().String())
		}
	case "helix":
		err = actAsHelix(method(args[1]), args[2], args[3])
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

var systemSupport = sync.OnceValue(probe)

// The ways to run a command. An old Landlock is had by asking a new one for less.
const unconfined, oldLandlock method = "unconfined", "old-landlock"

var (
	confining  = []method{namespaces, landlock, oldLandlock, seatbelt}
	allMethods = append([]method{unconfined}, confining...)
)

func supportFor(m method) (s support, ok bool) {
	s = systemSupport()
	switch {
	case m == unconfined:
		return support{}, true
	case m == oldLandlock && s.Landlock > supervisor.LandlockPorts:
		return support{Method: landlock, Landlock: supervisor.LandlockPorts}, s.Method != ""
	case m == landlock && s.Landlock > 0:
		return support{Method: landlock, Landlock: s.Landlock}, s.Method != ""
	}
	return s, s.Method == m
}

// A site is a sandbox, with a home and a workspace of its own below root.
type site struct {
	*Sandbox
	t               testing.TB
	root, home, dir string
}

func newSite(t testing.TB, m method) *site {
	t.Helper()
	support, ok := supportFor(m)
	if !ok {
		t.Skipf("this system cannot confine commands with %s. %s", m, support.Obstacle)
	}
	root := disk.Resolve(t.TempDir())
	s := &site{t: t, root: root, home: filepath.Join(root, "home"), dir: filepath.Join(root, "my repo")}
	s.write("home/.profile", "my repo/README")
	var err error
	s.Sandbox, err = New(Config{
		Mode: "off", Workspace: s.dir, StateDir: filepath.Join(s.home, "state"),
		Env: []string{"HOME=" + s.home, "PATH=" + os.Getenv("PATH"), "LC_ALL=C"},
	})
	if err != nil {
		t.Fatal(err)
	}
	s.support = support
	return s
}

func each(t *testing.T, methods []method, test func(*testing.T, *site)) {
	for _, m := range methods {
		t.Run(string(m), func(t *testing.T) {
			t.Parallel()
			test(t, newSite(t, m))
		})
	}
}

func (s *site) configure(change func(*Config)) { s.Sandbox = s.With(change) }

// write creates files below root, each holding "secret" or what follows "=".
func (s *site) write(files ...string) {
	s.t.Helper()
	for _, file := range files {
		name, content, ok := strings.Cut(file, "=")
		if !ok {
			content = "secret\n"
		}
		if err := disk.Replace(filepath.Join(s.root, name), []byte(content), 0o755); err != nil {
			s.t.Fatal(err)
		}
	}
}

func (s *site) git(args ...string) {
	s.t.Helper()
	if _, err := (git.Repo{Dir: s.dir}).Run(s.t.Context(), args...); err != nil {
		s.t.Fatal(err)
	}
}

// sh runs a script, in which $SELF is the test binary.
func (s *site) sh(script string) Result {
	s.t.Helper()
	self, _ := os.Executable()
	box := s.With(func(c *Config) { c.Expose = append(c.Expose, self) })
	result, err := box.Run(s.t.Context(), Command{Argv: []string{"/bin/sh", "-c", script}, Env: []string{"SELF=" + self}, Timeout: 2 * time.Minute})
	if err != nil {
		s.t.Fatalf("%s: %v", script, err)
	}
	return result
}

func (s *site) allows(scripts ...string) {
	s.t.Helper()
	for _, script := range scripts {
		if result := s.sh(script); result.ExitCode != 0 {
			s.t.Errorf("%s: exit %d: %s", script, result.ExitCode, result.Output)
		}
	}
}

func (s *site) refuses(scripts ...string) {
	s.t.Helper()
	for _, script := range scripts {
		if result := s.sh(script); result.ExitCode == 0 || result.ExitCode == 127 {
			s.t.Errorf("%s: exit %d, want a refusal: %s", script, result.ExitCode, result.Output)
		}
	}
}
