// Package report holds what an eval found: the stored format, its figures, and
// its forms as text, JSON and JUnit.
package report

import (
	"github.com/helixcoder/helix/internal/eval/stats"
	"github.com/helixcoder/helix/protocol"
)

// Version is that of the report and of each stored attempt. Fields may be added
// within a version.
const Version = 1

// Report is the outcome of one eval.
type Report struct {
	Summary Summary `json:"summary"`
	Tasks   []Task  `json:"tasks"`
}

// Summary says what was run, and how it went.
type Summary struct {
	Version int `json:"version"`
	About
	Figures
}

// About is the part of a summary that cannot be worked out from the tasks.
type About struct {
	Suite string `json:"suite"`
	// Variant is the eval's name in a contest.
	Variant string `json:"variant,omitempty"`
	// Agent is the preset or the command that made the attempts, unless Helix did.
	// Provider and Model are then empty if the choice was left to it.
	Agent    string `json:"agent,omitempty"`
	Provider string `json:"provider"`
	Model    string `json:"model"`
	Effort   string `json:"effort,omitempty"`
	// Instructions names the file that stood in for the repository's own.
	Instructions string `json:"instructions,omitempty"`
	// Options are the sessions' other options.
	Options protocol.Options `json:"options,omitzero"`
	// Demo marks the scripted demo host, which measures no model.
	Demo    bool `json:"demo"`
	Samples int  `json:"samples"`
	// Skipped counts the tasks beyond --max-tasks.
	Skipped int `json:"skipped"`
	// Incomplete marks an eval that was cut short, and Stopped says why. NotRun
	// counts the tasks that it never finished a first attempt at.
	Incomplete bool   `json:"incomplete"`
	Stopped    string `json:"stopped,omitempty"`
	NotRun     int    `json:"not_run,omitempty"`
}

// Figures are worked out by [Measure]. What was not measured is nil.
type Figures struct {
	Tasks int `json:"tasks"`
	// Passed counts the tasks whose first attempt passed.
	Passed int `json:"passed"`
	// Errors counts the attempts lost to provider or set-up faults.
	Errors int `json:"errors"`
	// FalseOK counts the attempts that ended ok, and failed the grader.
	FalseOK          int                `json:"false_ok"`
	PassAt1          *float64           `json:"pass_at_1"`
	CI95             *stats.Interval    `json:"ci95"`
	PassAtK          map[string]float64 `json:"pass_at_k"`
	MeanCostUSD      *float64           `json:"mean_cost_usd"`
	CostPerSolvedUSD *float64           `json:"cost_per_solved_usd"`
	TotalCostUSD     *float64           `json:"total_cost_usd"`
	// Tokens are those of all attempts, and MeanTokens those of one.
	Tokens     *Tokens `json:"tokens"`
	MeanTokens *Tokens `json:"mean_tokens"`
	// Unpriced means that the model has no known price, so there are no costs.
	Unpriced         bool     `json:"unpriced"`
	LatencyP50MS     *int64   `json:"latency_p50_ms"`
	LatencyP95MS     *int64   `json:"latency_p95_ms"`
	EditsToGreen     *float64 `json:"edits_to_green"`
	ContextPrecision *float64 `json:"context_precision"`
	ContextRecall    *float64 `json:"context_recall"`
	// Warnings are reasons to doubt the figures.
	Warnings []string `json:"warnings,omitempty"`
}

// Task is the attempts at one task, first attempt first. It has at least one.
type Task struct {
	ID string `json:"id"`
	// Digest tells whether a task of the same ID in another report is the same.
	Digest string `json:"digest"`
	// Passed is that of the first attempt.
	Passed   bool      `json:"passed"`
	Attempts []Attempt `json:"attempts"`
}

// Attempt is the record of one try at a task. It stays small, whatever the run did.
type Attempt struct {
	// Sample counts from 1.
	Sample int  `json:"sample"`
	Passed bool `json:"passed"`
	// Status is the run's, or "error" if there was no run.
	Status protocol.Status `json:"status"`
	Proof  protocol.Proof  `json:"proof,omitempty"`
	// Reason says why it did not pass, and Output is the end of what the grader or
	// the setup command printed then.
	Reason string `json:"reason,omitempty"`
	Output string `json:"output,omitempty"`
	// Error marks a provider or set-up fault, which says nothing about the model,
	// and Permanent one that every other attempt would meet too.
	Error     bool `json:"error,omitempty"`
	Permanent bool `json:"permanent,omitempty"`
	// Vacuous marks a pass on the run's own verdict, with nothing changed.
	Vacuous bool `json:"vacuous,omitempty"`
	// CostUSD is nil if no request was billed, or the model is Unpriced.
	CostUSD  *float64 `json:"cost_usd"`
	Unpriced bool     `json:"unpriced,omitempty"`
	// Tokens is nil if none were reported.
	Tokens *Tokens `json:"tokens"`
	// LatencyMS is the time of the run alone, without set-up and grading. It is
	// nil if there was no run.
	LatencyMS        *int64   `json:"latency_ms"`
	Iterations       int      `json:"iterations"`
	ChangedFiles     int      `json:"changed_files"`
	EditsToGreen     *int     `json:"edits_to_green"`
	ContextPrecision *float64 `json:"context_precision"`
	ContextRecall    *float64 `json:"context_recall"`
	// Warnings are about how the attempt was set up or graded.
	Warnings []string `json:"warnings,omitempty"`
	// Dir is where its events and patch are, relative to the --out folder.
	Dir string `json:"dir,omitempty"`
}

// FalseOK reports whether the run claimed a success that the grader denies.
func (a Attempt) FalseOK() bool { return a.Status == protocol.StatusOK && !a.Passed && !a.Error }

// Tokens is what a model read and wrote. Input leaves out cached input, and
// Output includes thinking.
type Tokens struct {
	Input      int64 `json:"input"`
	CacheRead  int64 `json:"cache_read"`
	CacheWrite int64 `json:"cache_write"`
	Output     int64 `json:"output"`
}

// Add counts more tokens.
func (t *Tokens) Add(more Tokens) {
	t.Input += more.Input
	t.CacheRead += more.CacheRead
	t.CacheWrite += more.CacheWrite
	t.Output += more.Output
}

// Total is the sum of all kinds.
func (t Tokens) Total() int64 { return t.Input + t.CacheRead + t.CacheWrite + t.Output }

// Meets reports whether the eval finished, with a pass@1 of at least minPass.
func (r Report) Meets(minPass float64) bool {
	s := r.Summary
	return !s.Incomplete && s.PassAt1 != nil && *s.PassAt1 >= minPass
}
