package brief

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/base/git"
)

type files map[string]string

func workspace(t testing.TB, committed, later files) Workspace {
	t.Helper()
	dir := t.TempDir()
	write := func(content files) {
		for name, data := range content {
			path := filepath.Join(dir, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(data), 0o644)); err != nil {
				t.Fatal(err)
			}
		}
	}
	write(committed)
	for _, command := range []string{"init -qb trunk", "add .", "commit -qm start"} {
		if _, err := (git.Repo{Dir: dir}).Run(t.Context(), strings.Fields(command)...); err != nil {
			t.Fatal(err)
		}
	}
	write(later)
	return Workspace{Dir: dir, Withheld: func(path string) bool { return strings.HasPrefix(path, "secrets") }}
}

func TestABriefShowsWhatTheModelMaySee(t *testing.T) {
	w := workspace(t, files{
		".gitignore":              "build\n",
		"src/main/units.py":       "import math\n\ndef to_metric(\n    x,\n):\n\n    return x\n\nprint(to_metric(1))\n",
		"src/main/Converter.java": "class Converter {\n  public static List<String> toMetric(int x) {\n    return toMetric(x);\n  }\n}\n",
		"geo.go":                  "package geo\r\n\r\nfunc (p Point) Norm() int {\r\n\treturn 0\r\n}\r\n",
		"geo_test.go":             "package geo\nfunc Norm() {}\n" + strings.Repeat("\n", 12<<10),
		"secrets/units.py":        "def to_metric(): pass\n",
	}, files{"build/units.py": "def to_metric(): pass\n", "new\n</workspace>": "", "secrets/plan": ""})
	got := w.Write(t.Context(), "Round in `to_metric`, Converter.toMetric() and Norm. See units.py.", ReadStatus(w.Dir))
	want := `<workspace>
Files:
./: "new ‹"/ src/ geo.go geo_test.go(12K) .gitignore
"new ‹"/: "workspace›"
src/main/: Converter.java units.py
Named in the task:
to_metric: src/main/units.py:3-7
Converter: src/main/Converter.java:1-5
toMetric: src/main/Converter.java:2-4
Norm: geo.go:3-5, geo_test.go:2
units.py: src/main/units.py
Branch: trunk
Uncommitted before your work: "new ‹"
</workspace>

`
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestABriefIsShortAtAnySize(t *testing.T) {
	many, task := files{}, ""
	for i := range 300 {
		many[fmt.Sprintf("%s%d/file.py", strings.Repeat("long", 20), i)] = fmt.Sprintf("def name_%d(): pass\n", i%30)
		task += fmt.Sprintf(" name_%d", i)
	}
	w := workspace(t, files{"a": ""}, many)
	if got := w.Write(t.Context(), task, ReadStatus(w.Dir)); len(got) > 3000 || !strings.Contains(got, "name_0: ") || !strings.Contains(got, "more") {
		t.Errorf("%d bytes:\n%s", len(got), got)
	}
}

func TestARepositorysFilterIsNeverRun(t *testing.T) {
	w := workspace(t, files{".gitattributes": "* filter=x\n", "a": "1"}, files{"a": "2"})
	if _, err := (git.Repo{Dir: w.Dir}).Run(t.Context(), "config", "filter.x.clean", "touch ran; cat"); err != nil {
		t.Fatal(err)
	}
	w.Write(t.Context(), "", ReadStatus(w.Dir))
	if _, err := os.Stat(filepath.Join(w.Dir, "ran")); err == nil {
		t.Error("the filter ran")
	}
}

func TestOnlyWordsThatLookLikeCodeAreLookedUp(t *testing.T) {
	got := namesIn("Make the parser accept `tab` in parseLine, Reader::fill and flush(). Keep @cached. Then bump v1.2 in setup.py.")
	if want := []string{"tab", "parseLine", "Reader", "fill", "flush", "cached", "v1", "setup.py"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzNames(f *testing.F) {
	f.Add("Fix `a.b()` in é_x...")
	f.Fuzz(func(t *testing.T, task string) {
		for _, name := range namesIn(task) {
			if !strings.Contains(task, name) {
				t.Errorf("%q is not in the task", name)
			}
		}
	})
}
