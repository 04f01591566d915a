package workbench

import (
	"context"
	"fmt"
	"time"

	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/protocol"
)

// checkFormat refuses a formatter that cannot start.
func (b *Bench) checkFormat(o protocol.Options) error {
	if o.Format == "" || o.ReadOnly {
		return nil
	}
	argv, err := shell.Split(o.Format)
	if err == nil {
		err = b.Sandbox.LookPath(argv[0])
	}
	if err != nil {
		return fmt.Errorf("--format: %w", err)
	}
	return nil
}

// format runs the user's formatter, and keeps what it does to the run's own
// files. One that fails costs a notice: the tests still decide.
func (r *Run) format(ctx context.Context) {
	changed := ChangedFiles(r.snapshot)
	if r.options.Format == "" || len(changed) == 0 {
		return
	}
	argv, _ := shell.Split(r.options.Format) // checkFormat has read it
	command := sandbox.Command{Argv: argv, Timeout: time.Duration(r.options.TestTimeout)}
	err := r.snapshot.RecordOnly(ctx, changed, func() error {
		result, err := r.bench.confined(r.bench.Policy).Run(ctx, command)
		if err == nil && result.ExitCode != 0 {
			err = fmt.Errorf("exit code %d: %s", result.ExitCode, text.Line(text.Tail(result.Output, 400), 400))
		}
		return err
	})
	if err != nil && ctx.Err() == nil {
		r.warn(fmt.Sprintf("the formatter failed: %v", err))
	}
}
