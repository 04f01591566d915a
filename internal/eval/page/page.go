// Package page writes eval reports as one HTML file that needs no network. Its
// one script only sorts, filters and sets attempts side by side.
package page

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"iter"

	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/compare"
	"github.com/helixcoder/helix/internal/eval/report"
)

// MaxRuns is how many runs a page can show: one for each letter.
const MaxRuns = 26

// A page holds about maxBytes of transcripts and diffs, shared evenly among its
// attempts, and no more than maxAttemptBytes of any one.
const (
	maxBytes        = 48 << 20
	maxAttemptBytes = 256 << 10
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// Write writes the page of one run or several.
func Write(w io.Writer, reports []report.Named, redactor *redact.Redactor) error {
	if len(reports) == 0 || len(reports) > MaxRuns {
		return fmt.Errorf("a page shows 1 to %d runs, not %d", MaxRuns, len(reports))
	}
	page, err := template.New("page").Funcs(template.FuncMap{
		"clean":    text.Clean,
		"count":    text.Count,
		"latency":  report.Latency,
		"percent":  report.Percent,
		"range95":  report.Range,
		"usd":      report.USD,
		"meanRate": report.MeanRate,
		"flip":     func(rate float64) float64 { return 1 - rate },
	}).Parse(layout)
	if err != nil {
		return err
	}
	v := view{Style: template.CSS(style), StyleHash: hash(style), Script: template.JS(script), ScriptHash: hash(script), redactor: redactor}
	for i, r := range reports {
		v.Runs = append(v.Runs, run{Named: r, Letter: string(rune('A' + i)), Color: i % 6})
	}
	v.Plot = newPlot(v.Runs)
	v.Options = listOptions(v.Runs, redactor)
	v.fillGrid()
	v.Contest = compare.NewContest(reports)
	return page.Execute(w, &v)
}

// hash is how a content security policy names the one style or script that it allows.
func hash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return base64.StdEncoding.EncodeToString(sum[:])
}

// view is all that the template shows.
type view struct {
	Style                 template.CSS
	Script                template.JS
	StyleHash, ScriptHash string
	Runs                  []run
	Options               []option
	Plot                  plot
	Contest               compare.Contest
	Rows                  []row

	attempts int
	redactor *redact.Redactor
}

type run struct {
	report.Named
	Letter string
	Color  int
}

// Title is the run's name in a contest, and otherwise what it measured.
func (r run) Title() string { return cmp.Or(r.Summary.Variant, r.Summary.Label()) }

// Subtitle is what the title leaves unsaid.
func (r run) Subtitle() string {
	if r.Summary.Variant == "" {
		return r.Name
	}
	return r.Summary.Label()
}

// row is one task of the grid. It has a cell for each run, which is empty if
// that run did not try the task.
type row struct {
	ID    string
	Cells []cell
}

type cell struct {
	Attempts []attempt
	// Rate is the share of them that passed.
	Rate float64
}

type attempt struct {
	report.Attempt
	Anchor, Task string
	Run          *run
}

func (v *view) fillGrid() {
	rowOf := map[string]int{}
	for column := range v.Runs {
		r := &v.Runs[column]
		for _, task := range r.Tasks {
			at, ok := rowOf[task.ID]
			if !ok {
				at = len(v.Rows)
				rowOf[task.ID] = at
				v.Rows = append(v.Rows, row{task.ID, make([]cell, len(v.Runs))})
			}
			c := &v.Rows[at].Cells[column]
			c.Rate = task.Rate()
			for i, a := range task.Attempts {
				anchor := fmt.Sprintf("%s-%d-%d", r.Letter, at+1, i+1)
				c.Attempts = append(c.Attempts, attempt{a, anchor, task.ID, r})
				v.attempts++
			}
		}
	}
}

// Details reads each attempt only as the template reaches it, so that memory
// does not grow with the page.
func (v *view) Details() iter.Seq[detail] {
	limit := min(maxAttemptBytes, maxBytes/max(v.attempts, 1)) / 2
	return func(yield func(detail) bool) {
		for _, row := range v.Rows {
			for _, c := range row.Cells {
				for _, a := range c.Attempts {
					if !yield(readDetail(a, limit, v.redactor)) {
						return
					}
				}
			}
		}
	}
}
