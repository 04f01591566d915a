package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/stats"
)

// Summarize makes the report of tasks.
func Summarize(about About, tasks []Task) Report {
	return Report{Summary{Version, about, Measure(tasks)}, append([]Task{}, tasks...)}
}

// Measure works out the figures of any set of tasks.
func Measure(tasks []Task) Figures {
	f := Figures{Tasks: len(tasks), PassAtK: passAtK(tasks), Warnings: warnings(tasks)}
	var tokens Tokens
	var metered int64 // attempts that reported tokens
	var cost, edits, precision, recall mean
	var latencies []int64
	solved := 0
	for _, task := range tasks {
		if task.Passed {
			f.Passed++
		}
		solved += task.Passes()
		var taskPrecision, taskRecall mean
		for _, a := range task.Attempts {
			cost.add(a.CostUSD)
			f.Unpriced = f.Unpriced || a.Unpriced
			if a.Tokens != nil {
				tokens.Add(*a.Tokens)
				metered++
			}
			if a.FalseOK() {
				f.FalseOK++
			}
			if a.Error {
				f.Errors++
				continue
			}
			if a.LatencyMS != nil {
				latencies = append(latencies, *a.LatencyMS)
			}
			taskPrecision.add(a.ContextPrecision)
			taskRecall.add(a.ContextRecall)
			if a.EditsToGreen != nil {
				edits.add(new(float64(*a.EditsToGreen)))
			}
		}
		precision.add(taskPrecision.value())
		recall.add(taskRecall.value())
	}
	f.EditsToGreen = edits.value()
	f.ContextPrecision = precision.value()
	f.ContextRecall = recall.value()
	if f.Tasks > 0 {
		f.PassAt1 = mean{float64(f.Passed), f.Tasks}.value()
		f.CI95 = new(stats.Wilson(f.Passed, f.Tasks))
	}
	if cost.n > 0 && !f.Unpriced {
		f.MeanCostUSD = cost.value()
		f.CostPerSolvedUSD = mean{cost.sum, solved}.value()
		f.TotalCostUSD = &cost.sum
	}
	if metered > 0 {
		f.Tokens = &tokens
		f.MeanTokens = &Tokens{tokens.Input / metered, tokens.CacheRead / metered, tokens.CacheWrite / metered, tokens.Output / metered}
	}
	if len(latencies) > 0 {
		f.LatencyP50MS = new(stats.Percentile(latencies, 50))
		f.LatencyP95MS = new(stats.Percentile(latencies, 95))
	}
	return f
}

// Passes counts the attempts that passed.
func (t Task) Passes() (n int) {
	for _, a := range t.Attempts {
		if a.Passed {
			n++
		}
	}
	return n
}

// Rate is the share of its attempts that passed.
func (t Task) Rate() float64 { return float64(t.Passes()) / float64(len(t.Attempts)) }

// MeanRate is the mean of the tasks' rates. There must be a task.
func MeanRate(tasks []Task) float64 {
	sum := 0.0
	for _, task := range tasks {
		sum += task.Rate()
	}
	return sum / float64(len(tasks))
}

func passAtK(tasks []Task) map[string]float64 {
	rates := map[string]float64{}
	for _, k := range []int{3, 5} {
		var rate mean
		for _, task := range tasks {
			if n := len(task.Attempts); k <= n {
				rate.add(new(stats.PassAtK(task.Passes(), n, k)))
			}
		}
		if rate.n > 0 {
			rates[strconv.Itoa(k)] = *rate.value()
		}
	}
	return rates
}

// warnings gives each distinct warning once, with the tasks that it is about.
func warnings(tasks []Task) (lines []string) {
	const vacuous = "passed although nothing was changed, which proves nothing; grade with a test that fails first"
	about := map[string][]string{}
	for _, task := range tasks {
		for _, a := range task.Attempts {
			all := slices.Clip(a.Warnings)
			if a.Vacuous {
				all = append(all, vacuous)
			}
			for _, warning := range all {
				if ids := about[warning]; len(ids) == 0 || ids[len(ids)-1] != task.ID {
					about[warning] = append(ids, task.ID)
				}
			}
		}
	}
	for _, warning := range slices.Sorted(maps.Keys(about)) {
		lines = append(lines, fmt.Sprintf("%s: %s", text.List(about[warning], 5), warning))
	}
	return lines
}

// mean averages the values that were measured.
type mean struct {
	sum float64
	n   int
}

func (m *mean) add(value *float64) {
	if value != nil {
		m.sum += *value
		m.n++
	}
}

func (m mean) value() *float64 {
	if m.n == 0 {
		return nil
	}
	return new(m.sum / float64(m.n))
}
