package verify

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/protocol"
)

// probed is the outcome of a side run, and what may have spoilt it.
type probed struct {
	*outcome
	warnings []string
}

// variant is the tree with one side of the run's changes taken back.
type variant struct {
	reverted map[string]bool
	grafted  map[string]string
	key      string // the same for the same content
}

func (t *Trial) variant(kind protocol.ProbeKind, changes changeSet) (variant, error) {
	v := variant{reverted: map[string]bool{}, grafted: map[string]string{}}
	sum := sha256.New()
	for _, c := range changes {
		drop, keep, code, tests := c.tests, c.code, c.after, c.before
		if kind == protocol.ProbeOldCode {
			drop, keep, code, tests = c.code, c.tests, c.before, c.after
		}
		_, content, err := t.run.Content(c.Path)
		switch {
		case err != nil:
			return v, err
		case !keep:
			v.reverted[c.Path] = true
			continue
		case drop:
			content = c.mixed.Graft(code, tests)
			v.grafted[c.Path] = string(content)
		}
		fmt.Fprintf(sum, "%q %t %x\n", c.Path, c.Deleted, sha256.Sum256(content))
	}
	v.key = string(sum.Sum(nil))
	return v, nil
}

// probe runs the suite on a variant of the tree, in a copy: the workspace itself
// is never swapped, so no kill can leave it so.
func (t *Trial) probe(ctx context.Context, iteration int, kind protocol.ProbeKind, changes changeSet) (*probed, error) {
	v, err := t.variant(kind, changes)
	if err != nil {
		return nil, err
	}
	p := t.probes[v.key]
	if len(v.reverted) == len(changes) && t.baseline != nil {
		p = &probed{outcome: t.baseline}
	}
	reused := p != nil
	if !reused {
		t.emit(protocol.VerifyStarted{Iteration: iteration, Kind: kind, Command: t.suite.tidy(t.suite.config.Test)})
		if p, err = t.runInCopy(ctx, v); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			why := fmt.Errorf("no copy of the workspace could be made: %w", err)
			p = &probed{t.suite.unstarted(why), []string{"A side run of the tests did not start, because " + why.Error() + "."}}
		}
		t.probes[v.key] = p
	}
	t.emit(protocol.VerifyProbe{VerifyResult: p.event(iteration, reused), Kind: kind})
	return p, nil
}

func (t *Trial) runInCopy(ctx context.Context, v variant) (*probed, error) {
	s := t.suite
	workspace := s.config.Workspace
	copied, err := t.run.Copy(ctx, func(path string) bool { return v.reverted[path] })
	if err != nil {
		return nil, err
	}
	defer copied.Remove()
	dir := copied.Dir
	if err := copied.Write(v.grafted); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(slices.Collect(maps.Keys(v.reverted)), isMakefile) {
		backdateBuilds(dir)
	}
	argv := slices.Clone(s.test)
	for i, arg := range argv {
		if argv[i] = strings.ReplaceAll(arg, workspace+"/", dir+"/"); arg == workspace {
			argv[i] = dir
		}
	}
	confined := s.config.Sandbox.With(func(c *sandbox.Config) {
		c.Workspace, c.Expose = dir, slices.Concat(c.Expose, copied.Expose, []string{workspace, copied.Parent()})
	})
	o, err := s.execute(ctx, place{dir, confined, copied.Env}, argv)
	return &probed{o, copied.Warnings}, err
}

// backdateBuilds has make compile again what another makefile built.
func backdateBuilds(dir string) {
	_ = filepath.WalkDir(dir, func(file string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() {
			return nil
		}
		if f, err := os.Open(file); err == nil {
			defer f.Close()
			if start, _ := io.ReadAll(io.LimitReader(f, 4)); compiled(start) {
				_ = os.Chtimes(file, time.Time{}, time.Unix(1, 0))
			}
		}
		return nil
	})
}
