//go:build unix

package sandbox

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/sandbox/supervisor"
)

func TestModes(t *testing.T) {
	if _, err := New(Config{Mode: "on"}); err == nil || !strings.Contains(err.Error(), "auto, require or off") {
		t.Errorf("unknown mode: %v", err)
	}
	if s, err := New(Config{Mode: "off"}); err != nil || s.Level() != Off || s.Notice() != "" {
		t.Errorf("off: %+v, %v", s, err)
	}
	auto, err := New(Config{})
	if err != nil || auto.Level() != Full && auto.Notice() == "" {
		t.Fatalf("auto: %+v, %v", auto, err)
	}
	if _, err := New(Config{Mode: "require"}); (err == nil) != (auto.Level() == Full) {
		t.Errorf("require where auto is %s: %v", auto.Level(), err)
	}
}

func TestProbeRecord(t *testing.T) {
	const v1 = `{"version":%d,"system":%q,"time":%q,"method":"landlock","landlock":4,"obstacle":"recorded"}`
	system, now := disk.Key(systemState()), time.Now().Format(time.RFC3339)
	for name, c := range map[string]struct {
		record       string
		insist, used bool
	}{
		"current":        {record: fmt.Sprintf(v1, 1, system, now), used: true},
		"insisting":      {record: fmt.Sprintf(v1, 1, system, now), insist: true},
		"old":            {record: fmt.Sprintf(v1, 1, system, "2020-01-01T00:00:00Z")},
		"another system": {record: fmt.Sprintf(v1, 1, "other", now)},
		"newer version":  {record: fmt.Sprintf(v1, 2, system, now)},
		"torn":           {record: `{"version":1,`},
	} {
		dir := t.TempDir()
		if err := disk.Replace(filepath.Join(dir, probeFile), []byte(c.record), 0o600); err != nil {
			t.Fatal(err)
		}
		got := detect(dir, c.insist)
		var kept probeRecord
		data, _ := os.ReadFile(filepath.Join(dir, probeFile))
		if err := json.Unmarshal(data, &kept); err != nil || kept.support != got || (got.Obstacle == "recorded") != c.used {
			t.Errorf("%s: got %+v, and kept %s", name, got, data)
		}
	}
}

func TestNoticeNamesTheGaps(t *testing.T) {
	for version, want := range map[int][]string{2: {"empty those files", "use TCP freely"}, 4: {"signal", "any host"}, 6: {"write .git", "read .env", "why"}} {
		s := &Sandbox{support: support{Method: landlock, Landlock: version, Obstacle: "why"}}
		for _, gap := range want {
			if !strings.Contains(s.Notice(), gap) {
				t.Errorf("Landlock %d: %q lacks %q", version, s.Notice(), gap)
			}
		}
	}
}

func TestExplainDownloads(t *testing.T) {
	s := newSite(t, unconfined)
	const download, network, nothing = "download", "network", ""
	cases := map[string]string{
		`a.go:3:8: example.com/x@v1.0.0: Get "https://proxy.example/x.zip": dial tcp: lookup proxy.example on [::1]:53: read: connection refused`: download,
		"npm error request to https://registry.example/x failed, reason: getaddrinfo EAI_AGAIN":                                                   download,
		"wget: Failed to fetch https://repo.example/apache-maven-3.9.6-bin.zip":                                                                   download,
		"Failed to establish a new connection\nERROR: No matching distribution found for x":                                                       download,
		"error: failed to get `x` as a dependency of package `y`\n  [6] Couldn't resolve host name":                                               download,
		"    a_test.go:9: failed to download the page: dial tcp: lookup host.example: no such host":                                               network,
		"go: downloading example.com/x v1.0.0\n--- FAIL: TestAdd":                                                                                 nothing,
		"TypeError: process.env.PORT is undefined\nopen /tmp/no/such/path: no such file or directory":                                             nothing,
	}
	for output, want := range cases {
		s.support = support{}
		if cause := s.Explain(output); cause != (Cause{}) {
			t.Errorf("%q with no sandbox: %+v", output, cause)
		}
		s.support = support{Method: namespaces}
		if cause := s.Explain(output); cause.Download != (want == download) || strings.Contains(cause.Hint, "--allow-net") != (want != nothing) {
			t.Errorf("%q: got %+v, want %q", output, cause, want)
		}
		if cause := s.With(func(c *Config) { c.AllowNet = true }).Explain(output); cause != (Cause{}) {
			t.Errorf("%q with the network: %+v", output, cause)
		}
	}
}

func TestExplainRealRefusals(t *testing.T) {
	each(t, []method{namespaces, landlock}, func(t *testing.T, s *site) {
		s.write("home/.ssh/id", "my repo/.env")
		s.git("init")
		cases := map[string]string{
			"echo x >~/.bashrc": "write only in the workspace", "cat ~/.ssh/id": "hides " + s.home + "/.ssh/id",
			"cat absent": "", "cat ~/absent": "", "touch plain; ./plain": "",
		}
		if s.Level() == Full {
			cases["git add README"], cases["echo no KEY in .env"] = ".git read-only", "content of .env,"
		}
		for script, want := range cases {
			output := s.sh(script).Output
			if hint := s.Explain(output).Hint; !strings.Contains(hint, want) || strings.Contains(hint, "--sandbox off") != (want != "") {
				t.Errorf("%s: %q is explained by %q, want %q", script, output, hint, want)
			}
		}
	})
}

func TestIndexCatchesUpWithFarFolders(t *testing.T) {
	s := newSite(t, unconfined)
	const total = nearFolders + 2*farFolders
	past := time.Now().Add(-time.Hour)
	for i := range total {
		dir := fmt.Sprintf("%s/%04d", s.dir, i)
		if os.Mkdir(dir, 0o755) != nil || os.Chtimes(dir, past, past) != nil {
			t.Fatal("cannot make the tree")
		}
	}
	count := func() int {
		guarded, _ := s.indexes[0].refresh(t.Context())
		return len(guarded)
	}
	s.write(fmt.Sprintf("my repo/%04d/.env", total-1), "my repo/node_modules/x/.env")
	if n := count(); n != 1 {
		t.Fatalf("the first search found %d", n)
	}
	s.write(fmt.Sprintf("my repo/%04d/.env", total-2))
	if counts := []int{count(), count(), count()}; counts[2] != 2 {
		t.Errorf("later searches found %v", counts)
	}
}

func TestCopiesShareAnIndex(t *testing.T) {
	s := newSite(t, unconfined)
	hiding := func(glob string) *index { return s.With(func(c *Config) { c.HideGlobs = []string{glob} }).indexes[0] }
	if first, second, other := hiding("a"), hiding("a"), hiding("b"); first != second || first == other {
		t.Error("an index is shared by the copies with equal globs, and by no others")
	}
}

func TestSeatbeltKeepsPathsOutOfTheProfile(t *testing.T) {
	const odd = `/a "b") (allow default`
	argv := seatbeltArgv(supervisor.Spec{Path: "/bin/echo", Argv: []string{"echo", "x"}},
		[]supervisor.Rule{{Path: odd, Access: supervisor.Write}, {Path: odd + "/.env", Access: supervisor.Hidden}}, false)
	profile := argv[4]
	if want := []string{seatbeltProgram, "-DP0=" + odd, "-DP1=" + odd + "/.env", "-p", profile, "--", "/bin/echo", "x"}; !slices.Equal(argv, want) {
		t.Errorf("got %q", argv)
	}
	if strings.Contains(profile, odd) || strings.Contains(profile, "%") || strings.Count(profile, "(") != strings.Count(profile, ")") ||
		!strings.HasSuffix(profile, `(deny file-read-data file-write* (subpath (param "P1")))`+"\n") {
		t.Errorf("got the profile:\n%s", profile)
	}
}

func BenchmarkNew(b *testing.B) {
	for name, state := range map[string]string{"recorded": b.TempDir(), "probing": ""} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := New(Config{Workspace: "/", StateDir: state}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
