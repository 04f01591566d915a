package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"flag"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/helixcoder/helix/protocol"
)

var update = flag.Bool("update", false, "rewrite the expected files in testdata")

func sample() Report {
	pass := func(sample int, ms int64) Attempt {
		return Attempt{Sample: sample, Passed: true, Status: protocol.StatusOK, CostUSD: new(0.25), LatencyMS: &ms, EditsToGreen: new(sample)}
	}
	focused, idle := pass(1, 4200), pass(3, 900)
	focused.ContextPrecision, focused.ContextRecall, focused.Dir = new(0.5), new(1.0), "attempts/fix-0123/1"
	idle.Vacuous, idle.EditsToGreen = true, new(0)
	red := Attempt{Sample: 1, Status: protocol.StatusFailed, Reason: "the grader exited 1", Output: "want <a> & \x1b[31mb\x00", CostUSD: new(1.0), LatencyMS: new(int64(95_400)), ContextRecall: new(0.0)}
	lost := Attempt{Sample: 2, Status: protocol.StatusError, Error: true, Reason: "the provider\nis down", LatencyMS: new(int64(1))}
	about := About{Suite: "s.json", Provider: "openai", Model: "m", Samples: 3, Skipped: 1, Incomplete: true, Stopped: "interrupted", NotRun: 2}
	return Summarize(about, []Task{
		{ID: "fix", Digest: "01", Passed: true, Attempts: []Attempt{focused, pass(2, 3000), idle}},
		{ID: "hard", Digest: "02", Attempts: []Attempt{red, lost, pass(3, 8000)}},
		{ID: "cut", Digest: "03", Passed: true, Attempts: []Attempt{pass(1, 5000), lost}},
	})
}

func TestFigures(t *testing.T) {
	s := sample().Summary
	got := []float64{
		*s.PassAt1, s.PassAtK["3"], float64(len(s.PassAtK)), float64(s.Errors), *s.TotalCostUSD, *s.MeanCostUSD, *s.CostPerSolvedUSD,
		float64(*s.LatencyP50MS), float64(*s.LatencyP95MS), *s.EditsToGreen, *s.ContextPrecision, *s.ContextRecall,
	}
	want := []float64{2.0 / 3, 1, 1, 2, 2.25, 2.25 / 6, 2.25 / 5, 4200, 95_400, 7.0 / 5, 0.5, 0.5}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestWhatWasNotMeasuredIsNeverZero(t *testing.T) {
	var out strings.Builder
	empty := Summarize(About{}, nil)
	unpriced := Summarize(About{}, []Task{{Passed: true, Attempts: []Attempt{{Passed: true, Unpriced: true}}}})
	asJSON := func(w io.Writer) error { return json.NewEncoder(w).Encode(empty) }
	for _, write := range []func(io.Writer) error{asJSON, empty.WriteText, unpriced.WriteText} {
		if err := write(&out); err != nil {
			t.Fatal(err)
		}
	}
	for _, want := range []string{`"pass_at_1":null,"ci95":null`, `"mean_cost_usd":null`, `"tasks":[]`, "pass@1          not measured", "unpriced"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
	if strings.Contains(out.String(), "$0") || empty.Meets(0) || sample().Meets(0) || !unpriced.Meets(1) {
		t.Errorf("a missing figure passed for a real one:\n%s", &out)
	}
}

func TestForms(t *testing.T) {
	r := sample()
	junit := func(w io.Writer) error { return WriteJUnit(w, Named{Report: r}) }
	for name, write := range map[string]func(io.Writer) error{"report.txt": r.WriteText, "junit.xml": junit} {
		var got bytes.Buffer
		if err := write(&got); err != nil {
			t.Fatal(err)
		}
		path := filepath.Join("testdata", name)
		if *update {
			_ = os.WriteFile(path, got.Bytes(), 0o644)
		}
		if want, _ := os.ReadFile(path); !bytes.Equal(got.Bytes(), want) {
			t.Errorf("%s differs (go test -update rewrites it):\n%s", name, &got)
		}
		if err := xml.Unmarshal(got.Bytes(), new(struct{})); err != nil && name == "junit.xml" {
			t.Error(err)
		}
	}
}

func TestAStoredReportOfVersion1Loads(t *testing.T) {
	for _, path := range []string{"testdata/v1", "testdata/v1/report.json"} {
		got, err := Load(path)
		if want := sample(); err != nil || !reflect.DeepEqual(got.Tasks, want.Tasks) || !reflect.DeepEqual(got.Summary.About, want.Summary.About) {
			t.Errorf("%s: got %+v, %v", path, got, err)
		}
	}
}

func TestLoadSaysWhatIsWrong(t *testing.T) {
	if _, err := Load(t.TempDir()); err == nil || !strings.Contains(err.Error(), "run the same command again") {
		t.Errorf("an empty folder: %v", err)
	}
	const v1 = `{"summary": {"version": 1}, "tasks": `
	for content, want := range map[string]string{
		`{"summary": {"version": 2, "tasks": []}}`: "upgrade Helix",
		`{"version": 1, "variants": []}`:           "without --variant",
		`{"tasks": []}`:                            "is not an eval report",
		v1 + `[`:                                   "ends early",
		v1 + `[{"id": "a"}]}`:                      "tasks[0]: the report is damaged",
		v1 + `[{"attempts": [{"dir": "/"}]}]}`:     "outside its folder",
	} {
		if _, err := parse("r.json", content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}
}

func FuzzWhatLoadsCanBeShown(f *testing.F) {
	var seed strings.Builder
	_ = json.NewEncoder(&seed).Encode(sample())
	f.Add(seed.String())
	f.Fuzz(func(t *testing.T, content string) {
		var out strings.Builder
		if r, err := parse("r.json", content); err == nil && (r.WriteText(&out) != nil || WriteJUnit(&out, Named{Report: r}) != nil || strings.Contains(out.String(), "\x1b")) {
			t.Fatalf("got %q", out.String())
		}
	})
}
