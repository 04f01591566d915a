package eval

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/report"
)

func contest(t *testing.T, n int, names ...string) (entries []Entry) {
	for _, name := range names {
		entries = append(entries, Entry{Plan: newPlan(t, t.TempDir(), tasks(n), Settings{Variant: name, Jobs: 1})})
	}
	return entries
}

func TestVariantsTakeTurnsUnderOneCap(t *testing.T) {
	var order []string
	var progress strings.Builder
	costs := map[string]*float64{"cheap": new(1.0), "dear": new(4.0), "silent": nil}
	play := answering(new(atomic.Int32), func(job attempt.Job, a *report.Attempt) {
		order = append(order, job.Variant)
		a.CostUSD = costs[job.Variant]
	})
	reports := Runner{Progress: &progress, MaxCost: 10, Attempt: play}.Run(t.Context(), contest(t, 10, "cheap", "silent", "dear")...)
	if want := []string{"cheap", "silent", "dear", "cheap", "silent", "dear"}; !slices.Equal(order, want) {
		t.Errorf("got %v", order)
	}
	for _, r := range reports {
		if r.Summary.Tasks != 2 || !strings.HasPrefix(r.Summary.Stopped, "$10.00 was spent") {
			t.Errorf("got %+v", r.Summary)
		}
	}
	const forecast = "Estimated cost: about $50.00 in all, going by 2 attempts, and leaving out silent, whose cost is unknown. That is above"
	if strings.Count(progress.String(), "Estimated") != 1 || !strings.Contains(progress.String(), forecast) {
		t.Errorf("got %s", &progress)
	}
}

func TestAWrongKeyStopsOnlyItsOwnVariant(t *testing.T) {
	made := new(atomic.Int32)
	play := answering(made, func(job attempt.Job, a *report.Attempt) { a.Permanent = job.Variant == "keyless" })
	reports := Runner{Progress: &strings.Builder{}, Attempt: play}.Run(t.Context(), contest(t, 5, "keyless", "fine")...)
	if made.Load() != 6 || !reports[0].Summary.Incomplete || reports[1].Summary.Incomplete {
		t.Errorf("%d attempts gave %+v", made.Load(), reports)
	}
}

func TestTheNamesOfVariants(t *testing.T) {
	for values, want := range map[string]string{
		"model=org/big:free,effort=low agent=pi,instructions=../a/terse.md provider=google": "org-big-free-low pi-terse google",
		"name=../up":           "needs a name=",
		"name=contest.json":    "needs a name=",
		"model=...":            "needs a name=",
		"name=A name=a":        "two variants are called a",
		"effort=low model=low": "two variants are called low",
	} {
		specs, err := ParseVariants(strings.Fields(values))
		var got []string
		for _, spec := range specs {
			got = append(got, spec.Name)
		}
		if strings.Join(got, " ") != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %v, %v", values, got, err)
		}
	}
}
