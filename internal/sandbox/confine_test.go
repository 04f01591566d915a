//go:build unix

package sandbox

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/sandbox/supervisor"
)

var full = []method{namespaces, seatbelt}

func (s *site) link(target, name string) {
	if err := os.Symlink(target, filepath.Join(s.root, name)); err != nil {
		s.t.Fatal(err)
	}
}

func TestWritesStayInside(t *testing.T) {
	each(t, confining, func(t *testing.T, s *site) {
		s.write("home/.cache/go-build/x", "home/.cache/other/x", "home/.npm/bin/tool")
		s.configure(func(c *Config) { c.Env = append(c.Env, "GOCACHE="+s.home+"/.cache/go-build") })
		s.allows(
			"mkdir -p a/b && echo x >a/b/f && ln a/b/f hard && mv a/b c && rm -r a c",
			`echo x >"${TMPDIR:-/tmp}/f" && echo x >/dev/null && head -c1 /dev/urandom && echo x >/dev/stdout`,
			`! test -e "${TMPDIR:-/tmp}/f"`,
			"grep secret ~/.profile", "echo x >~/.cache/go-build/new",
		)
		s.refuses("echo x >~/.bashrc", "echo x >>~/.profile", "rm ~/.profile", "echo x >~/.cache/other/x", "ln -s ~ out && echo x >out/new",
			"ln ~/.profile mine && echo x >mine", "echo x >~/.npm/../new")
		s.sh("echo x >../escaped")
		if _, err := os.Stat(filepath.Join(s.root, "escaped")); err == nil {
			t.Error("a file was written beside the workspace")
		}
	})
}

func TestAReadOnlyWorkspace(t *testing.T) {
	each(t, full, func(_ *testing.T, s *site) {
		s.write("my repo/a/key", "my repo/a/open")
		s.configure(func(c *Config) {
			c.ReadOnly = true
			c.HideGlobs = []string{"a/key"}
		})
		s.allows("grep secret README a/open")
		s.refuses("echo x >README", "echo x >new", "echo x >a/open", "rm a/open", "grep secret a/key")
	})
}

func TestSecretsOutsideAreHidden(t *testing.T) {
	each(t, confining, func(_ *testing.T, s *site) {
		s.write("home/.ssh/id", "home/dotfiles/aws/key", "home/.netrc", "home/.npmrc", "home/state/session", "home/suite.json", "home/source/.git/x", "home/source/deps/lib")
		s.link("dotfiles/aws", "home/.aws")
		s.link("../home/.ssh/id", "my repo/key")
		s.configure(func(c *Config) {
			c.Hide = []string{s.home + "/suite.json", s.home + "/source", s.home + "/absent"}
			c.Expose = []string{s.home + "/source/deps"}
		})
		for _, path := range strings.Fields("~/.ssh/id key ~/.aws/key ~/dotfiles/aws/key ~/.netrc ~/.npmrc ~/state/session ~/suite.json ~/source/.git/x") {
			s.refuses("grep secret " + path)
		}
		s.allows("grep secret ~/source/deps/lib")
		s.refuses("echo x >~/source/deps/lib", "echo x >~/source/new", "echo x >~/.netrc")
		s.configure(func(c *Config) { c.AllowNet = true })
		s.allows("grep secret ~/.npmrc")
	})
}

func TestWorkspaceBelowAHiddenFolder(t *testing.T) {
	each(t, confining, func(_ *testing.T, s *site) {
		s.write("home/state/session", "home/state/copy/file")
		s.configure(func(c *Config) { c.Workspace = s.home + "/state/copy" })
		s.allows("grep secret file && echo x >new")
		s.refuses("grep secret ../session")
	})
}

func TestSecretsInsideAreHidden(t *testing.T) {
	each(t, full, func(_ *testing.T, s *site) {
		hidden := strings.Fields(".env .ENV.local app/.env secrets/a deep/er/Key.pem config/prod.json")
		for _, name := range append(hidden, ".env.example", "py/.env/bin/python", "config/dev.json") {
			s.write("my repo/" + name)
		}
		s.configure(func(c *Config) { c.HideGlobs = []string{"secrets/**", "**/*.pem", "config/prod.json"} })
		for _, name := range hidden {
			s.refuses("grep secret "+name, "echo x >"+name, "mv "+name+" moved", "ln "+name+" linked")
		}
		s.refuses("mv config renamed")
		s.allows("grep secret .env.example", "grep secret py/.env/bin/python", "grep secret config/dev.json && echo x >config/dev.json")

		s.write("my repo/later/on/.env")
		s.refuses("grep secret later/on/.env")
		s.allows("mv app app2 && chmod 0 app2 later/on")
		s.refuses("chmod 700 app2 later/on; grep -s secret app2/.env later/on/.env | grep secret")
		_, _ = os.Chmod(s.dir+"/app2", 0o700), os.Chmod(s.dir+"/later/on", 0o700)
	})
}

func TestACopyKeepsTheOriginalsSecretsHidden(t *testing.T) {
	each(t, confining, func(_ *testing.T, s *site) {
		s.write("my repo/.env", "copy/file")
		s.configure(func(c *Config) { c.Workspace, c.Expose = s.root+"/copy", []string{s.dir} })
		s.allows(`grep secret "../my repo/README"`, "echo x >file")
		s.refuses(`grep secret "../my repo/.env"`, `echo x >"../my repo/README"`)
	})
}

func TestLinksInTheWorkspaceOpenNothing(t *testing.T) {
	each(t, confining, func(_ *testing.T, s *site) {
		s.write("home/other/file", "my repo/.git=gitdir: ../home/other")
		s.link("../home/other", "my repo/cache")
		s.configure(func(c *Config) { c.Env, c.WritableGit = append(c.Env, "GOCACHE="+s.dir+"/cache"), true })
		s.refuses("echo x >~/other/file", "GOCACHE=~/other sh -c 'echo x >~/other/file'")
	})
}

func TestProgramsStayVisibleAndReadOnly(t *testing.T) {
	each(t, full, func(_ *testing.T, s *site) {
		s.write("tools/bin/tool=#!/bin/sh\n", "my repo/.venv/bin/python", "home/.npm/bin/x", "modules/.bin/x", "modules/lib/x")
		s.link("tools", "current")
		s.configure(func(c *Config) {
			c.Env = append(c.Env, "PATH="+strings.Join([]string{s.root + "/current/bin", s.dir + "/.venv/bin", s.home + "/.npm/bin", s.root + "/modules/.bin", defaultPath}, ":"))
		})
		s.allows("tool", "cat ../modules/lib/x", "echo x >~/.npm/new")
		s.refuses("echo x >.venv/bin/git", "echo x >~/.npm/bin/git", "echo x >../tools/bin/git")
	})
}

func TestGit(t *testing.T) {
	const commit = "echo $$ >>new && git add new && git -c user.name=t -c user.email=t@localhost commit -m new"
	for _, layout := range []string{"my repo", "linked", "my repo/sub"} {
		t.Run(layout, func(t *testing.T) {
			each(t, full, func(_ *testing.T, s *site) {
				s.write("my repo/sub/.helix/config.json", "my repo/sub/nested/.git/config", "my repo/.git/hooks/x")
				s.git("init")
				s.git("commit", "--allow-empty", "-m", "start")
				s.git("worktree", "add", "../linked")
				s.configure(func(c *Config) { c.Workspace = filepath.Join(s.root, layout) })
				plant := []string{`echo x >"$(git rev-parse --git-path hooks)/pre-commit"`, "git config core.fsmonitor x"}
				s.allows("git status && git log")
				s.refuses(append(plant, commit, "mv .git gone", `echo x >>"$(git rev-parse --show-toplevel)/.git"`)...)
				if layout != "linked" {
					s.refuses(`echo x >"`+s.dir+`/sub/nested/.git/config"`, `echo x >"`+s.dir+`/sub/.helix/config.json"`)
				}
				s.configure(func(c *Config) { c.WritableGit = true })
				s.allows(commit)
				s.refuses(plant...)
			})
		})
	}
}

func TestPartialSandboxReportsAPlantedHook(t *testing.T) {
	s := newSite(t, landlock)
	s.git("init")
	s.allows("git add README")
	_, err := s.Run(t.Context(), Command{Argv: []string{"sh", "-c", "mkdir -p .git/hooks; echo x >.git/hooks/pre-commit"}})
	if err == nil || !strings.Contains(err.Error(), "hooks/pre-commit changed") {
		t.Errorf("got %v", err)
	}
}

func (s *site) listen(network, address string) string {
	l, err := net.Listen(network, address)
	if err != nil {
		s.t.Skipf("cannot listen on %s: %v", address, err)
	}
	s.t.Cleanup(func() { l.Close() })
	return fmt.Sprintf("$SELF dial %s '%s'", network, l.Addr())
}

func TestNetwork(t *testing.T) {
	each(t, []method{namespaces, landlock, oldLandlock}, func(t *testing.T, s *site) {
		s.allows("$SELF serve tcp 127.0.0.1:0")
		address := "127.0.0.1:0"
		if s.Level() == Partial {
			if s.support.Landlock < supervisor.LandlockPorts {
				t.Skip("this Landlock knows no ports")
			}
			low, _ := supervisor.EphemeralPorts()
			address = fmt.Sprint("127.0.0.1:", low-1-(os.Getpid()+s.support.Landlock)%1000)
			udp, err := net.ListenPacket("udp", "127.0.0.1:0")
			if err != nil {
				t.Fatal(err)
			}
			defer udp.Close()
			s.refuses("$SELF dial udp " + udp.LocalAddr().String())
		}
		host := s.listen("tcp", address)
		s.refuses(host, s.listen("unix", "@"+s.root))
		if hint := s.Explain(s.sh(host).Output).Hint; !strings.Contains(hint, "--allow-net") {
			t.Errorf("hint: %q", hint)
		}
		if s.support.Landlock >= supervisor.LandlockUnixSockets {
			s.allows("$SELF serve unix own.sock")
		}
		if s.support.Landlock >= supervisor.LandlockUnixSockets || s.Level() == Partial {
			s.refuses(s.listen("unix", s.home+"/s"))
		}
		s.configure(func(c *Config) { c.AllowNet = true })
		s.allows(host)
	})
}

func TestOtherProcessesAreOutOfReach(t *testing.T) {
	each(t, []method{namespaces, landlock}, func(t *testing.T, s *site) {
		other := exec.Command("sleep", "600")
		other.Env = []string{"KEY=secret"}
		if err := other.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = other.Process.Kill(); _ = other.Wait() })
		s.refuses(fmt.Sprintf("grep secret /proc/%d/environ", other.Process.Pid), "cat /proc/$PPID/environ")
		if s.Level() == Full || s.support.Landlock >= supervisor.LandlockScopes {
			s.refuses(fmt.Sprint("kill -0 ", other.Process.Pid))
		}
	})
}

func TestNamespacesHoldWithoutLandlock(t *testing.T) {
	s := newSite(t, namespaces)
	s.support.Landlock = 0
	s.write("my repo/.env")
	s.allows(`test -z "$(find /dev -type b)"`, "! test -w /proc/sys/kernel/hostname", "echo x >/dev/shm/f", ": </dev/ptmx")
	s.refuses("echo x >~/.profile", "chmod 600 ~/.profile", "umount .env; grep secret .env")
}

func TestAFreshGoProjectBuildsAndServes(t *testing.T) {
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Skipf("there is no go program: %v", err)
	}
	each(t, []method{namespaces, landlock, seatbelt}, func(t *testing.T, s *site) {
		s.write("my repo/go.mod=module example.com/web\n", `my repo/web_test.go=package web
			import ("net"; "testing")
			func TestWeb(t *testing.T) {
				t.TempDir()
				l, err := net.Listen("tcp", "127.0.0.1:0")
				if err == nil { _, err = net.Dial("tcp", l.Addr().String()) }
				if err != nil { t.Fatal(err) }
			}`)
		s.configure(func(c *Config) { c.Env = append(c.Env, "GOCACHE="+strings.TrimSpace(string(cache))) })
		s.allows("go test ./...")
		if _, err := os.Stat(s.home + "/go/pkg/mod"); err != nil {
			t.Errorf("the module cache was not made: %v", err)
		}
	})
}

func BenchmarkRun(b *testing.B) {
	for _, m := range []method{unconfined, namespaces, landlock, seatbelt} {
		for _, folders := range []int{0, 5000} {
			b.Run(fmt.Sprintf("%s/files=%d", m, folders*10), func(b *testing.B) {
				s := newSite(b, m)
				for i := range folders * 10 {
					dir := filepath.Join(s.dir, fmt.Sprint(i/500), fmt.Sprint(i/10))
					if os.MkdirAll(dir, 0o755) != nil || os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), nil, 0o644) != nil {
						b.Fatal("cannot make the tree")
					}
				}
				run := func() Result {
					result, err := s.Run(b.Context(), Command{Argv: []string{"true"}})
					if err != nil {
						b.Fatal(err)
					}
					return result
				}
				first := run()
				for b.Loop() {
					run()
				}
				b.ReportMetric(first.Duration.Seconds()*1000, "first-ms")
			})
		}
	}
}
