//go:build unix

package e2e

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

func blankPNG(width, height int) string {
	var out bytes.Buffer
	_ = png.Encode(&out, image.NewGray(image.Rect(0, 0, width, height)))
	return out.String()
}

func withImages(t *testing.T, steps ...modeltest.Step) *world {
	files := map[string]string{"shot.png": blankPNG(30, 20), "wide.png": blankPNG(9000, 90), "private/id.png": blankPNG(7, 7), "cut.png": blankPNG(30, 20)[:50]}
	return newWorld(t, files, modeltest.Script(steps...))
}

func (w *world) lastRequest() modeltest.Request {
	requests := w.model.Requests()
	return requests[len(requests)-1]
}

// sawWidths checks the images of the latest request.
func (w *world) sawWidths(want ...int) {
	w.t.Helper()
	var got []int
	for _, image := range w.lastRequest().Images {
		got = append(got, image.Width)
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("the model was shown images of the widths %v, want %v", got, want)
	}
}

func TestImagesLastFromModelToModel(t *testing.T) {
	t.Parallel()
	w := withImages(t, modeltest.Do("read_file", `{"path":"wide.png"}`).And("read_file", `{"path":"private/id.png"}`).And("read_file", `{"path":"cut.png"}`))
	run := w.run(w.agent("--no-test", "--image", "my repo/shot.png", "--deny", "read(private/**)"))
	run.ended(t, protocol.StatusOK)
	w.sawWidths(30, 2000)
	if results := w.lastRequest().Results; !strings.Contains(results[0], "9000x90, shown at 2000x20") || !strings.Contains(results[2], "damaged") {
		t.Errorf("the results are %q", results)
	}
	if strings.Contains(run.out, "iVBOR") {
		t.Error("an event holds an image's bytes")
	}

	run = w.run(w.agent("--no-test", "--continue", "--provider", "openai", "--model", "o3-mini"))
	w.sawWidths()
	if !strings.Contains(w.lastRequest().Body, "this model takes no images") || !strings.Contains(run.out, "shown 0 of 2 images") {
		t.Errorf("a model that reads only text, or its user, was not told:\n%s", run.out)
	}
	w.run(w.agent("--no-test", "--continue", "--provider", "google")).ended(t, protocol.StatusOK)
	w.sawWidths(30, 2000)
}

func TestAHostThatRefusesImagesGetsANote(t *testing.T) {
	t.Parallel()
	for status, message := range map[int]string{
		400: "unknown variant `image_url`, expected `text`", 404: "No endpoints found that support image input", 500: "image input is not supported",
	} {
		w := withImages(t, modeltest.Fail(status, message))
		w.run(w.agent("--no-test", "--provider", "openai", "--image", "my repo/shot.png")).ended(t, protocol.StatusOK)
		w.sawWidths()
	}
}

func TestABadImageCostsNothing(t *testing.T) {
	t.Parallel()
	w := withImages(t)
	must(t, os.Symlink(filepath.Join(w.ws, "private/id.png"), filepath.Join(w.ws, "link.png")))
	for file, want := range map[string]string{"cut.png": "damaged", "none.png": "no such file", ".": "ordinary", "private/id.png": "deny rule", "link.png": "deny rule"} {
		run := w.run(w.agent("--no-test", "--deny", "read(private/**)", "--image", "my repo/"+file))
		if run.code != 2 || !strings.Contains(run.err, want) || len(w.model.Requests()) > 0 {
			t.Errorf("%s: %+v", file, run)
		}
	}
}

func TestAServedEngineTakesImagesButNoPaths(t *testing.T) {
	t.Parallel()
	const token = "a-token-for-this-test"
	w := withImages(t)
	w.env = []string{"HELIX_TOKEN=" + token}
	url, server, wait := w.serve("--workspace", w.ws, "--no-test")
	defer wait()
	defer func() { must(t, server.Signal(syscall.SIGTERM)) }()
	w.run(w.command("run", "--engine", url, "--json", "--image", "my repo/shot.png", "look")).ended(t, protocol.StatusOK)
	w.sawWidths(30)

	c := client.New(url, token)
	paths := []string{filepath.Join(w.ws, "shot.png")}
	_, onCreate := c.Create(t.Context(), protocol.Options{Image: paths})
	session, err := c.Create(t.Context(), protocol.Options{})
	must(t, err)
	_, onStart := c.StartWith(t.Context(), protocol.RunStart{Session: session.Session, Prompt: "look", Image: &paths})
	for _, err := range []error{onCreate, onStart} {
		if err == nil || !strings.Contains(err.Error(), "data URL") {
			t.Errorf("a path gave %v", err)
		}
	}
	inline := []string{"data:image/png;base64," + base64.StdEncoding.EncodeToString([]byte(blankPNG(5, 5)))}
	ref, err := c.StartWith(t.Context(), protocol.RunStart{Session: session.Session, Prompt: "look", Image: &inline})
	must(t, err)
	_, err = c.Follow(t.Context(), session.Session, ref, nil)
	must(t, err)
	w.sawWidths(5)
}

func TestAnEvalShowsEachAttemptTheImage(t *testing.T) {
	t.Parallel()
	w := withImages(t)
	must(t, writeMissing(w.root, map[string]string{"suite.json": `{"tasks":[{"id":"a","prompt":"look","grade":{"type":"status_is","value":"ok"}}]}`}))
	run := w.run(w.command("eval", "--suite", "suite.json", "--workspace", w.ws, "--no-test", "--jobs", "1", "--json", "--image", "my repo/shot.png"))
	if run.code != 0 || strings.Contains(run.out, "iVBOR") {
		t.Fatalf("%+v", run)
	}
	w.sawWidths(30)
}
