package compare

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/helixcoder/helix/internal/base/property"
	"github.com/helixcoder/helix/internal/eval/report"
)

// run has a task for each letter of results: p passed, f failed, e was lost to
// a fault, x passed but is another task of the same ID, and - was not run.
func run(name, results string) report.Named {
	var tasks []report.Task
	for i, r := range results {
		a := report.Attempt{Sample: 1, Passed: r == 'p' || r == 'x', Error: r == 'e', CostUSD: new(0.5), LatencyMS: new(int64(1500))}
		if r != '-' {
			tasks = append(tasks, report.Task{ID: "t" + strconv.Itoa(i), Digest: strconv.FormatBool(r == 'x'), Passed: a.Passed, Attempts: []report.Attempt{a}})
		}
	}
	return report.Named{Name: name, Report: report.Summarize(report.About{Provider: "openai", Model: name}, tasks)}
}

func TestWhatAComparisonSays(t *testing.T) {
	for _, c := range []struct {
		a, b    string
		verdict Verdict
		want    []string
	}{
		{"ppppppppppppppffffff", "fffffffffppppppfffff", ABetter, []string{
			"both solved 5, only A 9, only B 1, neither 5", "B minus A: -40.0 points", "p = 0.021", "A solves more than B", "Only B solved: t14\n", "$0.71", "$1.67",
		}},
		{"ffffff", "pppppp", BBetter, []string{"B solves more than A", "none solved"}},
		{"fffff", "ppppp", TooClose, []string{"too close to call", "tasks would settle it"}},
		{"pf", "fp", TooClose, []string{"too close to call", "no gap"}},
		{"ppp-e", "px-pp", TooClose, []string{"on the 2 that they share, of 4 in a and 4 in b", "differs between the reports: t1", "a lost 1 attempt"}},
	} {
		got, err := Reports(run("a", c.a), run("b", c.b))
		var out strings.Builder
		if err != nil || got.Verdict != c.verdict || got.WriteText(&out) != nil {
			t.Fatalf("%s, %s: got %+v, %v", c.a, c.b, got, err)
		}
		for _, want := range c.want {
			if !strings.Contains(out.String(), want) {
				t.Errorf("no %q in:\n%s", want, &out)
			}
		}
	}
}

func TestReportsWithNothingInCommonAreRefused(t *testing.T) {
	for b, want := range map[string]string{"-p": "share no task: run both", "x": "differ in their prompt"} {
		if _, err := Reports(run("a", "p"), run("b", b)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", b, err)
		}
	}
}

func TestSwappingTheSidesMirrorsTheComparison(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		results := rapid.StringMatching("[pf][pfe-]{0,40}")
		a, b := run("a", results.Draw(t, "a")), run("b", results.Draw(t, "b"))
		ab, _ := Reports(a, b)
		ba, _ := Reports(b, a)
		near := func(x, y float64) bool { return math.Abs(x-y) < 1e-9 }
		if ab.OnlyA != ba.OnlyB || !near(ab.PValue, ba.PValue) || !near(ab.CI95[0], -ba.CI95[1]) || (ab.Verdict == ABetter) != (ba.Verdict == BBetter) {
			t.Fatalf("%+v against %+v", ab, ba)
		}
		if !near(ab.Difference, *ab.B.PassAt1-*ab.A.PassAt1) || len(ab.A.Alone) != ab.OnlyA || ab.TasksNeeded != nil && *ab.TasksNeeded <= ab.Tasks {
			t.Fatalf("%+v", ab)
		}
	})
}
