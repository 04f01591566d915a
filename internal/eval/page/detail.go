package page

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/report"
	"github.com/helixcoder/helix/protocol"
)

const (
	maxEntryBytes = 8 << 10
	maxEventBytes = 64 << 20
)

// detail is an attempt with what its --out folder kept of it.
type detail struct {
	attempt
	Transcript []entry
	Diff       []diffLine
	// Notes say what is missing from them.
	Notes []string
}

// entry is one step of a transcript. Kind is a class in page.css.
type entry struct {
	Kind, Title, Body string
	turn              int
	// place is the index of each call that encloses the entry, and then its own.
	place []int
}

// Depth counts the calls, of subagents and scripts, that enclose the entry.
func (e entry) Depth() int { return len(e.place) - 1 }

type diffLine struct{ Kind, Text string }

// readDetail keeps about limit bytes each of the transcript and the diff.
func readDetail(a attempt, limit int, redactor *redact.Redactor) detail {
	d := detail{attempt: a}
	if a.Run.Dir == "" || a.Dir == "" {
		d.Notes = append(d.Notes, "The transcript and the diff were not kept: run the eval with --out, and give that folder.")
		return d
	}
	if err := errors.Join(d.readEvents(limit), d.readPatch(limit, redactor)); err != nil {
		d.Notes = append(d.Notes, "Part of this attempt could not be read: "+err.Error())
	}
	return d
}

func (d *detail) open(name string) (*os.File, error) {
	return os.OpenInRoot(d.Run.Dir, path.Join(d.Dir, name))
}

func (d *detail) readEvents(limit int) error {
	file, err := d.open(report.EventsFile)
	if err != nil {
		return err
	}
	defer file.Close()
	t := transcript{calls: map[string]int{}}
	events := json.NewDecoder(io.LimitReader(file, maxEventBytes))
	for events.More() {
		var event protocol.Event
		if err = events.Decode(&event); err != nil {
			break // the steps until then are still shown
		}
		t.add(event)
	}
	// The steps of subagents that ran side by side each go below their own call.
	slices.SortFunc(t.entries, func(a, b entry) int { return slices.Compare(a.place, b.place) })
	for i, e := range t.entries {
		if limit <= 0 {
			d.Notes = append(d.Notes, fmt.Sprintf("Left out for size: the last %s, in %s.", text.Count(len(t.entries)-i, "step"), path.Join(d.Dir, report.EventsFile)))
			break
		}
		e.Title = text.Line(e.Title, 200)
		e.Body = text.Clip(strings.TrimSpace(text.Clean(e.Body)), min(limit, maxEntryBytes))
		limit -= len(e.Title) + len(e.Body) + 64
		d.Transcript = append(d.Transcript, e)
	}
	return err
}

func (d *detail) readPatch(limit int, redactor *redact.Redactor) error {
	file, err := d.open(report.PatchFile)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	patch := string(data)
	if len(patch) > limit {
		patch = patch[:strings.LastIndexByte(patch, '\n')+1] // half a secret would not be recognized
		d.Notes = append(d.Notes, "Left out for size: the end of the diff, in "+path.Join(d.Dir, report.PatchFile)+".")
	}
	// A stored patch is byte-exact, but a page gets passed around.
	for line := range strings.Lines(text.Clean(redactor.String(patch))) {
		kind := map[byte]string{'+': "added", '-': "removed", '@': "hunk"}[line[0]]
		if strings.HasPrefix(line, "diff ") || strings.HasPrefix(line, "+++ ") || strings.HasPrefix(line, "--- ") {
			kind = "file"
		}
		d.Diff = append(d.Diff, diffLine{kind, line})
	}
	return err
}

// transcript turns events into entries.
type transcript struct {
	entries []entry
	calls   map[string]int // the entry of each tool call
	reply   strings.Builder
}

func (t *transcript) add(event protocol.Event) {
	place := []int{len(t.entries)}
	if parent, nested := t.calls[event.Parent]; nested {
		place = slices.Concat(t.entries[parent].place, place)
	}
	push := func(kind, title, body string) {
		t.entries = append(t.entries, entry{Kind: kind, Title: title, Body: body, place: place})
	}
	tests := func(title string, r protocol.VerifyResult) {
		if r.Passed {
			push("step pass", title+": green", r.Output)
		} else {
			push("step fail", title+": red", r.Output)
		}
	}
	switch p := event.Payload().(type) {
	case protocol.RunStarted:
		push("words", "Prompt", p.Prompt)
	case protocol.TextDelta:
		if n := len(t.entries); n == 0 || t.entries[n-1].Title != "Model" || t.entries[n-1].turn != p.Turn {
			t.entries = append(t.entries, entry{Kind: "words", Title: "Model", turn: p.Turn, place: place})
			t.reply.Reset()
		}
		t.reply.WriteString(p.Text)
		t.entries[len(t.entries)-1].Body = t.reply.String()
	case protocol.TurnDiscarded:
		push("step fail", "The reply broke off, and does not count", p.Reason)
	case protocol.ToolRequested:
		t.calls[p.Call] = len(t.entries)
		push("step", p.Tool+" "+subject(p.Args), string(p.Args))
	case protocol.ToolCompleted:
		at, known := t.calls[p.Call]
		switch {
		case known && p.OK:
			t.entries[at].Body = cmp.Or(p.Diff, p.Output)
		case known:
			t.entries[at].Kind = "step fail"
			t.entries[at].Title += ": failed"
			t.entries[at].Body += "\n\n" + cmp.Or(p.Error, p.Output)
		}
	case protocol.VerifyBaseline:
		tests("Tests before any change", p.VerifyResult)
	case protocol.VerifyResult:
		tests(fmt.Sprintf("Tests after iteration %d", p.Iteration), p)
	case protocol.VerifyProbe:
		tests("Side run, "+strings.ReplaceAll(string(p.Kind), "_", " "), p.VerifyResult)
	case protocol.Notice:
		push("words", "Notice", p.Message)
	case protocol.RunCompleted:
		push("words", "Ended "+string(p.Status), strings.Join(slices.Concat([]string{p.Reason}, p.OpenRisks), "\n"))
	}
}

// subject is the argument that says most about a call.
func subject(args json.RawMessage) string {
	var a struct{ Command, Pattern, Path, Query, Name, Task string }
	_ = json.Unmarshal(args, &a) // a call with malformed arguments has no subject
	return text.Line(cmp.Or(a.Command, a.Pattern, a.Path, a.Query, a.Name, a.Task), 150)
}
