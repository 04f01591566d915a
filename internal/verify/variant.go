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

	"github.com/helixcoder/helix/internal/workspace/snapshot"
)

// variant is the tree with some of a change taken back.
type variant struct {
	run       *snapshot.Run
	revertAll bool
	reverted  map[string]bool
	written   map[string]string // content, by path
	kept      map[string][sha256.Size]byte
}

func (s *changeSet) newVariant() variant {
	return variant{run: s.run, reverted: map[string]bool{}, written: map[string]string{}, kept: map[string][sha256.Size]byte{}}
}

func (v variant) keep(c change) {
	v.kept[c.Path] = c.digest
	if c.Deleted {
		v.kept[c.Path] = [sha256.Size]byte{}
	}
}

// key is the same for the same content.
func (v variant) key() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", v.kept, v.written)))
}

func (v variant) isBaseline() bool { return len(v.kept)+len(v.written) == 0 }

// asItIs is the tree with the whole change.
func (s *changeSet) asItIs() variant {
	v := s.newVariant()
	for _, c := range s.files {
		v.keep(c)
	}
	return v
}

// originalTests is the new code with the tests as they were, but for what r renames.
func (s *changeSet) originalTests(r renaming) variant {
	v := s.newVariant()
	for _, c := range s.files {
		renamed, isRenamed := r.files[c.Path]
		switch {
		case isRenamed:
			v.written[c.Path] = renamed
		case !c.tests || c.waived || slices.Contains(r.moved, c.Path):
			v.keep(c)
		case !c.code:
			v.reverted[c.Path] = true
		case c.Deleted:
			v.keep(c) // its tests went with its code, which the count of tests shows
		default:
			v.written[c.Path] = c.mixed.Graft(c.after, c.before)
		}
	}
	return v
}

// oldCode is the old code with the tests as they are.
func (s *changeSet) oldCode() variant {
	v := s.newVariant()
	for _, c := range s.files {
		switch {
		case !c.code:
			v.keep(c)
		case !c.tests || c.Added || c.Deleted:
			v.reverted[c.Path] = true
		default:
			v.written[c.Path] = c.mixed.Graft(c.before, c.after)
		}
	}
	return v
}

// runInCopy runs tests on a variant. The workspace itself is never swapped, so no
// kill can leave it so. copied is called once the workspace has been read.
func (s *Suite) runInCopy(ctx context.Context, v variant, argv, tests []string, copied func()) (*outcome, error) {
	made, err := v.run.Copy(ctx, func(path string) bool { return v.revertAll || v.reverted[path] })
	copied()
	if err == nil {
		defer made.Remove()
		err = made.Write(v.written)
	}
	if err != nil {
		return s.unstarted(fmt.Errorf("no copy of the workspace could be made: %w", err)), ctx.Err()
	}
	if v.revertAll || slices.ContainsFunc(slices.Collect(maps.Keys(v.reverted)), isMakefile) {
		backdateBuilds(made.Dir)
	}
	at := place{dir: made.Dir}
	at.sandbox, at.seenAt = s.config.Sandbox.ForCopy(made.Dir, append(made.Expose, made.Parent()))
	at.env = relocate(made.Env, made.Dir, at.seenAt)
	o, err := s.execute(ctx, at, relocate(argv, s.config.Workspace, at.seenAt), tests)
	if err == nil && at.seenAt == made.Dir {
		o.warnings = made.Warnings
	}
	return o, err
}

// relocate rewrites the paths of one folder, and of what it holds, as those of another.
func relocate(words []string, from, to string) (moved []string) {
	for _, word := range words {
		moved = append(moved, strings.TrimSuffix(strings.ReplaceAll(word+"/", from+"/", to+"/"), "/"))
	}
	return moved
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
