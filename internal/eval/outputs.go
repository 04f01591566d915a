package eval

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/report"
)

// output is a further form of the report. Its file is opened before any attempt:
// a bad path then costs nothing, and no link that one plants can redirect it.
type output struct {
	flag, path string
	write      func(io.Writer, ...report.Named) error
	file       *os.File
}

func (e *Evaluation) openOutputs() error {
	if err := e.openStores(); err != nil {
		return err
	}
	writePredictions := func(w io.Writer, reports ...report.Named) error {
		return reports[0].WritePredictions(w, filepath.Ext(e.request.Predictions) == ".json")
	}
	for _, o := range []output{
		{flag: "--junit", path: e.request.JUnit, write: report.WriteJUnit},
		{flag: "--html", path: e.request.HTML, write: e.machine.WritePage},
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

func (e *Evaluation) openStores() (err error) {
	dir := e.machine.Env.Abs(e.request.Out)
	if dir == "" {
		// A page and predictions are written from the stored attempts.
		if e.request.HTML == "" && e.request.Predictions == "" {
			return nil
		}
		if dir, err = e.host.Source.TempDir(); err != nil {
			return err
		}
	}
	if len(e.request.Variants) > 0 {
		if err := claimFolder(disk.Resolve(dir), e.host.Source.Dir(), contestFile); err != nil {
			return fmt.Errorf("--out: %w", err)
		}
	}
	for i := range e.entries {
		entry := &e.entries[i]
		variant := entry.Plan.About.Variant
		if entry.Store, err = OpenStore(filepath.Join(dir, variant), e.host.Source.Dir()); err != nil {
			return fmt.Errorf("--out: %w", err)
		}
		e.onClose(entry.Store.Close)
		if n := entry.Store.Foreign(entry.Plan); n > 0 {
			const foreign = "%s also holds attempts at %s with another prompt, tree, model or options; they stay there, but are not in this report"
			e.machine.Warn(fmt.Sprintf(foreign, filepath.Join(e.request.Out, variant), text.Count(n, "task")))
		}
	}
	if len(e.request.Variants) > 0 {
		return saveContest(dir, e.request.Variants)
	}
	return nil
}

// Write keeps the reports, and writes their further forms.
func (e *Evaluation) Write(reports []report.Named) (err error) {
	if e.request.Out != "" {
		for i, entry := range e.entries {
			err = errors.Join(err, entry.Store.SaveReport(reports[i].Report))
		}
	}
	for _, o := range e.outputs {
		err = errors.Join(err, o.write(o.file, reports...))
	}
	return err
}
