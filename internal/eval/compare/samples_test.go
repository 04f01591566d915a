package compare

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/eval/report"
)

// sampled has n tasks, whose attempts pass where pattern has a 1.
func sampled(n int, pattern string) report.Named {
	var tasks []report.Task
	for i := range n {
		task := report.Task{ID: strconv.Itoa(i), Passed: pattern[0] == '1'}
		for _, passed := range pattern {
			task.Attempts = append(task.Attempts, report.Attempt{Passed: passed == '1'})
		}
		tasks = append(tasks, task)
	}
	return report.Named{Name: pattern, Report: report.Summarize(report.About{}, tasks)}
}

func TestLaterSamplesDecideBesideTheFirstAttempts(t *testing.T) {
	c, err := Reports(sampled(8, "1111"), sampled(8, "1000"))
	if err != nil {
		t.Fatal(err)
	}
	all := *c.AllSamples
	if c.Verdict != TooClose || c.PValue != 1 || c.Decision() != ABetter || all.RateB != 0.25 || all.Difference != -0.75 || all.PValue != 2.0/256 {
		t.Errorf("got %+v with %+v", c, all)
	}
}

func TestManySamplesOfFewTasksSettleNothing(t *testing.T) {
	c, err := Reports(sampled(2, strings.Repeat("0", 20)), sampled(2, strings.Repeat("1", 20)))
	if err != nil || c.Decision() != TooClose {
		t.Errorf("got %+v, %v", c, err)
	}
}

// Where each side passes one attempt in ten, a single attempt at each of 8 tasks
// is quite likely to fail them all.
func TestMoreSamplesOnOneSideAreNoAdvantage(t *testing.T) {
	c, err := Reports(sampled(8, "0"), sampled(8, "0000100000"))
	if err != nil || c.Decision() != TooClose || !strings.Contains(c.Warnings[0], "72 attempts") {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestAFindingMustBeClearerAmongSeveralComparisons(t *testing.T) {
	first, better := sampled(6, "0"), sampled(6, "1")
	alone := NewContest([]report.Named{first, better}).Comparisons[0]
	among := NewContest([]report.Named{first, better, sampled(0, "1"), first}).Comparisons
	if alone.Decision() != BBetter || among[1].Place != 3 || among[0].Decision() != TooClose || math.Abs(among[0].Adjusted.PValue-4.0/64) > 1e-12 {
		t.Errorf("alone %+v\namong others %+v", alone, among)
	}
}
