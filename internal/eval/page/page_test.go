package page

import (
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/eval/evaltest"
	"github.com/helixcoder/helix/internal/eval/report"
	"github.com/helixcoder/helix/protocol"
)

const (
	markup = `"></pre></title><img id=planted src=x><script>document.title=1</script>` + "\x1b[2J"
	secret = "hunter2-9f8e7d6c5b4a"
)

func log(payloads ...protocol.Payload) string {
	var lines strings.Builder
	for _, p := range payloads {
		data, _ := json.Marshal(p)
		_ = json.NewEncoder(&lines).Encode(protocol.Event{Type: p.EventType(), Data: data})
	}
	return lines.String()
}

// sample is two runs with markup wherever a model or a repository can put text.
func sample(t *testing.T) []report.Named {
	args, _ := json.Marshal(map[string]string{"path": markup})
	dir := evaltest.Folder(t, evaltest.Files{
		"a/" + report.EventsFile: log(
			protocol.RunStarted{Prompt: markup}, protocol.TextDelta{Turn: 1, Text: "Two "}, protocol.TextDelta{Turn: 1, Text: "pieces" + markup},
			protocol.ToolRequested{Call: "1", Tool: "read_file", Args: args}, protocol.ToolCompleted{Call: "1", Error: "no such file" + markup},
			protocol.VerifyResult{Iteration: 1, Output: strings.Repeat("wide", 500)}, protocol.RunCompleted{Status: protocol.StatusFailed, Reason: markup},
		) + `{"torn`,
		"a/" + report.PatchFile: "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-key = " + secret + "\n+" + markup + "\n",
	}).Dir
	task := func(id string, a report.Attempt) report.Task {
		return report.Task{ID: id, Passed: a.Passed, Attempts: []report.Attempt{a}}
	}
	failed := report.Attempt{Sample: 1, Status: markup, Reason: markup, Output: markup, Warnings: []string{markup}, CostUSD: new(0.3), Dir: "a"}
	about := report.About{Suite: markup, Provider: "openai", Model: markup}
	return []report.Named{
		{Name: markup, Dir: dir, Report: report.Summarize(about, []report.Task{task(markup, failed), task("only_here_unbroken", failed)})},
		{Name: "b.json", Report: report.Summarize(about, []report.Task{task(markup, report.Attempt{Sample: 1, Passed: true, Unpriced: true})})},
	}
}

func write(t *testing.T, reports ...report.Named) string {
	var page strings.Builder
	if err := Write(&page, reports, redact.New(secret)); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestAPageShowsEverythingAsText(t *testing.T) {
	page := write(t, sample(t)...)
	for _, want := range []string{
		"Two pieces", "no such file", "Tests after iteration 1: red", `<span class="removed">-key = [REDACTED]`, "could not be read",
		"were not kept", "not run", "too close to call", "unpriced or was not measured: B", "&lt;img id=planted",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("no %q", want)
		}
	}
	for _, unwanted := range []string{"<img", "<script>document", "\x1b", secret, "ZgotmplZ", "http:", "https:"} {
		if strings.Contains(page, unwanted) {
			t.Errorf("the page holds %q", unwanted)
		}
	}
}

func TestInnerCallsGoBelowTheirOwnParent(t *testing.T) {
	var lines strings.Builder
	for _, call := range [][2]string{{"", "first"}, {"", "second"}, {"second", "of_second"}, {"first", "of_first"}} {
		data, _ := json.Marshal(protocol.ToolRequested{Call: call[1], Tool: call[1]})
		_ = json.NewEncoder(&lines).Encode(protocol.Event{Type: "tool.requested", Parent: call[0], Data: data})
	}
	dir := evaltest.Folder(t, evaltest.Files{"a/" + report.EventsFile: lines.String(), "a/" + report.PatchFile: ""}).Dir
	tasks := []report.Task{{ID: "t", Attempts: []report.Attempt{{Sample: 1, Dir: "a"}}}}
	page := write(t, report.Named{Name: "r", Dir: dir, Report: report.Summarize(report.About{}, tasks)})
	var got []string
	for _, step := range regexp.MustCompile(`depth(\d)"><summary>(\w+)`).FindAllStringSubmatch(page, -1) {
		got = append(got, step[1]+step[2])
	}
	if want := "0first 1of_first 0second 1of_second"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestAnEvalThatRanNothingHasAPage(t *testing.T) {
	empty := report.Named{Name: "a", Report: report.Summarize(report.About{Incomplete: true, Stopped: "wrong key"}, nil)}
	if page := write(t, empty, empty); !strings.Contains(page, "a is incomplete: wrong key") || strings.Contains(page, "0.0%") {
		t.Error(page)
	}
}

func TestLongAttemptsAreCutAndSaySo(t *testing.T) {
	r := sample(t)[0]
	d := readDetail(attempt{Attempt: r.Tasks[0].Attempts[0], Run: &run{Named: r}}, 40, redact.New())
	if notes := strings.Join(d.Notes, "\n"); len(d.Transcript) != 1 || len(d.Diff) != 3 || strings.Count(notes, "Left out for size") != 2 {
		t.Errorf("got %+v", d)
	}
}

func TestPlotAxes(t *testing.T) {
	for want, costs := range map[string][]float64{
		"$0 $0.1 $0.2 $0.3 $0.4 at 0.25 0.75": {0.1, 0.3},
		"$0.01 $0.1 $1 $10 at 0.33 0.10 0.90": {0.1, 0.02, 5},
	} {
		var runs []run
		for _, cost := range costs {
			tasks := []report.Task{{Attempts: []report.Attempt{{CostUSD: &cost}}}}
			runs = append(runs, run{Named: report.Named{Report: report.Summarize(report.About{}, tasks)}})
		}
		p, got := newPlot(runs), ""
		for _, tick := range p.Ticks {
			got += tick.Label + " "
		}
		got += "at"
		for _, point := range p.Points {
			got += fmt.Sprintf(" %.2f", point.X)
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// inspector shows the page at the width of a phone, light and dark, and notes what it finds.
const inspector = `<iframe src="page" width=360 style="color-scheme: light"></iframe><iframe src="page" width=360 style="color-scheme: dark"></iframe>
<script>onload = () => {
	const found = [];
	for (const frame of document.querySelectorAll("iframe")) {
		const page = frame.contentDocument, root = page.documentElement, link = page.querySelector("a.chip");
		const shown = () => [...page.querySelectorAll("article")].filter(a => a.offsetHeight).length;
		const before = shown();
		link.focus();
		page.activeElement.click();
		page.querySelectorAll("details").forEach(d => d.open = true);
		const beside = () => {
			const changed = () => frame.contentWindow.dispatchEvent(new Event("hashchange"));
			changed();
			page.querySelector("article:target .others a").click();
			changed();
			return shown();
		};
		// A word is split if it lies on two lines, although it would fit on one.
		const splitWords = () => {
			let split = 0;
			for (const texts = page.createTreeWalker(page.querySelector("main"), NodeFilter.SHOW_TEXT); texts.nextNode();) {
				for (const word of texts.currentNode.data.matchAll(/(?<=^|\s)[\w.%$]{2,20}(?=\s|$)/g)) {
					const range = page.createRange();
					range.setStart(texts.currentNode, word.index);
					range.setEnd(texts.currentNode, word.index + word[0].length);
					split += new Set([...range.getClientRects()].filter(box => box.width).map(box => box.top)).size > 1;
				}
			}
			return split;
		};
		const tasks = () => [...page.querySelectorAll(".grid tbody tr")].filter(row => !row.hidden).map(row => row.cells[0].textContent.at(0)).join("");
		const seen = [tasks()];
		page.querySelector(".grid thead button").click();
		page.querySelector(".grid thead button").click();
		seen.push(tasks());
		page.getElementById("show").value = "unsolved";
		page.getElementById("filters").dispatchEvent(new Event("input"));
		seen.push(tasks());
		found.push([frame.contentWindow.getComputedStyle(page.body).backgroundColor, "tasks " + seen, "attempts " + before + " then " + shown(),
			"beside " + beside(), "split words " + splitWords(), "overflow " + (root.scrollWidth - root.clientWidth), "planted " + page.querySelectorAll("img, main script").length].join("; "));
	}
	document.body.innerHTML = "<output>" + found.join(" | ") + "</output>";
}</script>`

func TestInABrowser(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	pages := map[string]string{"/": inspector, "/page": write(t, sample(t)...)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, pages[r.URL.Path]) }))
	defer server.Close()
	// Its own sandbox does not start as root, or in most containers.
	dom, err := exec.CommandContext(t.Context(), chromium, "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
		"--user-data-dir="+t.TempDir(), "--dump-dom", server.URL).Output()
	const findings = `; tasks "o,o",o; attempts 0 then 1; beside 2; split words 0; overflow 0; planted 0`
	const want = "rgb(255, 255, 255)" + findings + " | rgb(16, 19, 23)" + findings
	if got := regexp.MustCompile(`(?s)<output>(.*)</output>`).FindSubmatch(dom); got == nil || html.UnescapeString(string(got[1])) != want {
		t.Errorf("got %s, %v\nwant %s", dom, err, want)
	}
}
