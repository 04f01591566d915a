package walk

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/helixcoder/helix/internal/base/git"
	"github.com/helixcoder/helix/internal/base/property"
)

type files = map[string]string

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t rapid.TB, dir string, content files) {
	for name, data := range content {
		name = filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		must(t, os.WriteFile(name, []byte(data), 0o644))
	}
}

// home gives the test a home folder, and so git settings, of its own.
func home(t testing.TB) string {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIT_CONFIG_GLOBAL", "")
	must(t, os.Unsetenv("GIT_CONFIG_GLOBAL"))
	return dir
}

func open(t rapid.TB, dir string) *os.Root {
	root, err := os.OpenRoot(dir)
	must(t, err)
	return root
}

// kept lists the files that are not ignored, without the ignore files.
func kept(t rapid.TB, dir, start string) []string {
	root := open(t, dir)
	defer root.Close()
	var mu sync.Mutex
	var got []string
	must(t, Walk(context.Background(), root, start, func(e Entry) error {
		mu.Lock()
		defer mu.Unlock()
		if !e.Ignored && !e.Type.IsDir() && !strings.HasSuffix(e.Path, ".gitignore") {
			got = append(got, e.Path)
		}
		return nil
	}))
	slices.Sort(got)
	return got
}

func TestWhereRulesComeFrom(t *testing.T) {
	tests := []struct {
		name        string
		files       files // below the home folder
		root, start string
		want        string
	}{
		{"no repository", files{"w/.gitignore": "*.log", "w/a.log": "", "w/b": ""}, "w", ".", "b"},
		{"BOM and CRLF", files{"w/.gitignore": "\ufeffa\r\n\r\nb/\r\n", "w/a": "", "w/b/x": "", "w/c": ""}, "w", ".", "c"},
		{"UTF-16", files{"w/.gitignore": "\xff\xfea\x00\n\x00", "w/a": "", "w/c": ""}, "w", ".", "c"},
		{"macOS's Icon rule", files{"w/.gitignore": "Icon\r\r\nLogo[\r]\n", "w/Icon/a": "", "w/Icon\r": "", "w/Logo\r": ""}, "w", ".", "Icon/a"},
		{"info/exclude", files{"w/.git/info/exclude": "a", "w/a": "", "w/b": ""}, "w", ".", "b"},
		{"linked worktree", files{"m/info/exclude": "a", "m/w/commondir": "..\n", "w/.git": "gitdir: ../m/w\n", "w/a": "", "w/b": ""}, "w", ".", "b"},
		{"default excludes", files{".config/git/ignore": "a", "w/a": "", "w/b": ""}, "w", ".", "b"},
		{"configured excludes", files{".gitconfig": "[core]\n\texcludesfile = ~/x # mine\n", "x": "a", "w/a": "", "w/b": ""}, "w", ".", "b"},
		{"above the root", files{"r/.git/HEAD": "", "r/.gitignore": "a\n/p/w/b", "r/p/.gitignore": "/w/c", "r/p/w/a": "", "r/p/w/b": "", "r/p/w/c": "", "r/p/w/d": ""}, "r/p/w", ".", "d"},
		{"below a dotfiles repository", files{".git/HEAD": "", ".gitignore": "*", "w/a": ""}, "w", ".", "a"},
		{"above the start", files{"w/.gitignore": "*.log", "w/s/a.log": "", "w/s/b": "", "w/c": ""}, "w", "s", "s/b"},
		{"ignored start", files{"w/.gitignore": "/s\n*.log", "w/s/t/a": "", "w/s/a.log": ""}, "w", "s", "s/t/a"},
		{"nested repository", files{"w/.gitignore": "a", "w/a": "", "w/s/.git/HEAD": "", "w/s/a": ""}, "w", ".", "s/a"},
		{"start in .git", files{"w/.git/HEAD": ""}, "w", ".git", ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			dir := home(t)
			write(t, dir, tt.files)
			if got := strings.Join(kept(t, filepath.Join(dir, tt.root), tt.start), " "); got != tt.want {
				t.Errorf("kept %q, want %q", got, tt.want)
			}
		})
	}
}

func TestAgreesWithGit(t *testing.T) {
	home(t)
	dir := t.TempDir()
	repo := git.Repo{Dir: dir}
	_, err := repo.Run(t.Context(), "init")
	must(t, err)
	for _, folder := range []string{"", "a/", "a/b/", "a/b/a/", "b/", "c.x/"} {
		write(t, dir, files{folder + "f.x": "", folder + "fa": "", folder + "#g ": "", folder + "!h": ""})
	}
	element := rapid.SampledFrom([]string{"a", "b", "*", "**", "*.x", "f*", "f?", "[ab]", "f[!a]x", `\#g\ `, `\!h`, "fa  ", "#g"})
	line := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "!", "/", "!/"}).Draw(t, "lead") +
			strings.Join(rapid.SliceOfN(element, 1, 3).Draw(t, "elements"), "/") + rapid.SampledFrom([]string{"", "", "/"}).Draw(t, "tail")
	})
	property.Check(t, func(t *rapid.T) {
		for _, name := range []string{".git/info/exclude", ".gitignore", "a/.gitignore"} {
			write(t, dir, files{name: strings.Join(rapid.SliceOfN(line, 0, 4).Draw(t, name), "\n")})
		}
		out, err := repo.Run(context.Background(), "ls-files", "-z", "--others", "--exclude-standard")
		must(t, err)
		want := slices.DeleteFunc(strings.Split(out, "\x00"), func(s string) bool { return s == "" || strings.HasSuffix(s, ".gitignore") })
		if got := kept(t, dir, "."); !slices.Equal(got, want) {
			t.Fatalf("kept %q, git keeps %q", got, want)
		}
	})
}

func TestLinksAreNotFollowed(t *testing.T) {
	dir := home(t)
	write(t, dir, files{"out/rules": "a", "w/a": ""})
	must(t, os.Symlink("../out", filepath.Join(dir, "w/link")))
	must(t, os.Symlink("../out/rules", filepath.Join(dir, "w/.gitignore")))
	if got := kept(t, filepath.Join(dir, "w"), "."); !slices.Equal(got, []string{"a", "link"}) {
		t.Errorf("kept %q", got)
	}
	root := open(t, filepath.Join(dir, "w"))
	defer root.Close()
	for _, start := range []string{"link", "..", "a", "missing"} {
		if Walk(t.Context(), root, start, func(Entry) error { return nil }) == nil {
			t.Errorf("no error for a start of %q", start)
		}
	}
}

func TestVisitSteersTheWalk(t *testing.T) {
	dir := home(t)
	for i := range 3 * batch {
		write(t, dir, files{fmt.Sprint("wide/", i): fmt.Sprint("wide/", i), "skip/x": ""})
	}
	root := open(t, dir)
	defer root.Close()
	var seen sync.Map
	must(t, Walk(t.Context(), root, ".", func(e Entry) error {
		seen.Store(e.Path, true)
		if e.Path == "skip" {
			return fs.SkipDir
		} else if e.Type.IsDir() {
			return nil
		}
		f, err := e.Open()
		if err != nil {
			return err
		}
		defer f.Close()
		data, _ := io.ReadAll(f)
		if st, err := e.Stat(); err != nil || string(data) != e.Path || st.Size != int64(len(data)) {
			return fmt.Errorf("%s: content %q, size %d: %w", e.Path, data, st.Size, err)
		}
		return nil
	}))
	count := 0
	for range seen.Range {
		count++
	}
	if count != 3*batch+2 {
		t.Errorf("visited %d entries, want %d", count, 3*batch+2)
	}
	for returned, want := range map[error]error{fs.SkipAll: nil, io.ErrNoProgress: io.ErrNoProgress} {
		if err := Walk(t.Context(), root, ".", func(Entry) error { return returned }); !errors.Is(err, want) {
			t.Errorf("visit returned %v, Walk %v", returned, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	if err := Walk(ctx, root, ".", func(Entry) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

// The literal ends of a rule only save time: they never change its answer.
func FuzzRule(f *testing.F) {
	for _, seed := range []string{"*.x", "/a/**/b/", `!a\ `, "[a-c]?", "[core]\nexcludesFile = \"a"} {
		f.Add(seed, "a/b")
	}
	f.Fuzz(func(t *testing.T, content, name string) {
		excludesSetting(content)
		fast := (*rules)(nil).with(content, "", "")
		if fast == nil || !fs.ValidPath(name) {
			return
		}
		plain := &rules{list: slices.Clone(fast.list)}
		for i := range plain.list {
			plain.list[i].prefix, plain.list[i].suffix = "", ""
		}
		if base := filepath.Base(name); fast.match(name, base, true) != plain.match(name, base, true) {
			t.Errorf("the shortcut changes the answer for %q", name)
		}
	})
}
