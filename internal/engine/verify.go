package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/helixcoder/helix/internal/agent"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/journal"
	"github.com/helixcoder/helix/internal/workbench"
	"github.com/helixcoder/helix/protocol"
)

// openAtBase opens a session that only verifies. It has no model and no plugin,
// is not stored, and takes the repository's settings from the base.
func (s *session) openAtBase(o protocol.Options) error {
	if o.Session != "" || o.Continue || o.NoTest || o.ReadOnly {
		return errors.New("a session with a base only verifies: leave out session, continue, no_test and read_only")
	}
	o.Ephemeral = true
	base, err := workbench.ReadBase(context.Background(), s.stateDir, o, config.RepoFileNames())
	if err != nil {
		return err
	}
	s.settings, err = s.env.WithRepoFiles(base.Originals).Resolve(o, protocol.Options{})
	if err != nil {
		return err
	}
	s.settings.Servers = nil
	s.settings.Test = cmp.Or(s.settings.Test, base.Test)
	if s.settings.Test == "" {
		return fmt.Errorf("no test command was found in %s at its base: name one with --test", o.Workspace)
	}
	s.warn(s.settings.Warnings...)
	return s.assemble(journal.Content{})
}

// onlyVerifies reports whether the session was opened with a base.
func (s *session) onlyVerifies() bool { return s.settings.Base != "" }

// verify starts a run that judges the change since the base.
func (s *session) verify() (protocol.RunRef, error) {
	if !s.onlyVerifies() || s.bench.Test == "" {
		return protocol.RunRef{}, refuse(protocol.CodeInvalidParams, `the session has no base to compare with: create one with "base", such as "HEAD"`)
	}
	return s.start(protocol.RunStarted{}, func(ctx context.Context, _ *workbench.Run, _ agent.Task) protocol.RunCompleted {
		verdict, changes, err := s.bench.Judge(ctx, s.log.emit)
		result := ending(verdict.Status, verdict.Reason)
		result.Proof = cmp.Or(verdict.Proof, protocol.ProofNone)
		result.Tests = verdict.Tests
		result.Iterations = 1
		result.ChangedFiles = changes.Files
		result.OpenRisks = append(result.OpenRisks, slices.Concat(verdict.Risks, changes.Caveats)...)
		switch {
		case err != nil && ctx.Err() != nil:
			result.Status = protocol.StatusCancelled
			result.Reason = "The run was cancelled."
		case err != nil:
			result.Status = protocol.StatusError
			result.Reason = err.Error()
		}
		return result
	})
}

// test starts a run that only runs the tests.
func (s *session) test(p protocol.RunTest) (protocol.RunRef, error) {
	return s.chore("test", func(ctx context.Context, run *workbench.Run, _ agent.Task) protocol.RunCompleted {
		report, passed, err := run.OnlyTest(ctx, p.Tests)
		result := ending(protocol.StatusOK, "The tests pass.")
		switch {
		case ctx.Err() != nil:
			return ending(protocol.StatusCancelled, "The run was cancelled.")
		case err != nil:
			return ending(protocol.StatusError, err.Error())
		case !passed:
			result = ending(protocol.StatusFailed, "The tests fail.")
		}
		result.Summary = report
		return result
	})
}
