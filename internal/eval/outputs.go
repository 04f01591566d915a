package eval

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/report"
)

// output is a further form of the report. Its file is opened before any attempt:
// a bad path then costs nothing, and no link that one plants can redirect it.
type output struct {
	flag, path string
	write      func(report.Named, io.Writer) error
	file       *os.File
}

func (e *Evaluation) openOutputs() error {
	if err := e.openStore(); err != nil {
		return err
	}
	writePage := func(r report.Named, w io.Writer) error { return e.machine.WritePage(w, r) }
	writePredictions := func(r report.Named, w io.Writer) error {
		return r.WritePredictions(w, filepath.Ext(e.request.Predictions) == ".json")
	}
	for _, o := range []output{
		{flag: "--junit", path: e.request.JUnit, write: report.Named.WriteJUnit},
		{flag: "--html", path: e.request.HTML, write: writePage},
		{flag: "--predictions", path: e.request.Predictions, write: writePredictions},
	} {
		if o.path == "" {
			continue
		}
		file, err := e.machine.Create(o.flag, o.path)
		if err != nil {
			return err
		}
		e.onClose(file.Close)
		o.file = file
		e.outputs = append(e.outputs, o)
	}
	return nil
}

func (e *Evaluation) openStore() (err error) {
	dir := e.machine.Env.Abs(e.request.Out)
	if dir == "" && e.request.HTML+e.request.Predictions == "" {
		return nil
	}
	if dir == "" {
		// A page and predictions are written from the stored attempts.
		if dir, err = e.host.Source.TempDir(); err != nil {
			return err
		}
	}
	store, err := OpenStore(dir, e.host.Source.Dir())
	if err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	e.onClose(store.Close)
	e.runner.Store = store
	if n := store.Foreign(e.plan); n > 0 {
		e.machine.Warn(fmt.Sprintf("%s also holds attempts at %s with another prompt, tree, model or options; they stay there, but are not in this report", e.request.Out, text.Count(n, "task")))
	}
	return nil
}

// Write keeps the report, and writes its further forms.
func (e *Evaluation) Write(r report.Report) (err error) {
	named := report.Named{Report: r, Name: cmp.Or(e.request.Out, "this run")}
	if store := e.runner.Store; store != nil {
		named.Dir = store.Dir()
		if e.request.Out != "" {
			err = store.SaveReport(r)
		}
	}
	for _, o := range e.outputs {
		err = errors.Join(err, o.write(named, o.file))
	}
	return err
}
