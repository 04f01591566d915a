package cli

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/front/render"
	"github.com/helixcoder/helix/protocol"
)

// outputFile is where --patch or --markdown writes. Its folder is opened before the run: a bad
// path then costs nothing, and no link that the run plants can redirect it.
// A nil outputFile writes nothing.
type outputFile struct {
	dir  *os.Root
	name string
}

// prepareOutput takes the value of a flag. otherwise ends the advice for a name that is no file.
func (a *app) prepareOutput(flag, name, otherwise string) (*outputFile, error) {
	if name == "" {
		return nil, nil
	}
	path := disk.Resolve(a.env.Abs(name))
	info, err := os.Stat(path)
	if name == "-" || err == nil && !info.Mode().IsRegular() {
		return nil, usage("%s: %s is not an ordinary file: name a file to write%s", flag, name, otherwise)
	}
	if err != nil {
		if err := config.Writable(filepath.Dir(path)); err != nil {
			return nil, usage("%s: no file can be made in %s: %w", flag, filepath.Dir(path), err)
		}
	}
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, usage("%s: its folder cannot be used: %w", flag, err)
	}
	return &outputFile{dir, filepath.Base(path)}, nil
}

// writePatch saves what the run changed, which may be nothing.
func (p *outputFile) writePatch(ctx context.Context, c *client.Client, session, run string) error {
	if p == nil {
		return nil
	}
	diff, err := c.Diff(ctx, protocol.Target{Session: session})
	if diff.Run != run {
		diff.Patch = nil
	}
	if err == nil {
		err = p.replace(diff.Patch)
	}
	if err != nil {
		return fmt.Errorf("the patch was not written, but `helix diff` still has it: %v", err.Error())
	}
	return nil
}

// writeEvidence saves the verdict.
func (p *outputFile) writeEvidence(evidence *render.Evidence) error {
	if p == nil {
		return nil
	}
	if err := p.replace([]byte(evidence.Markdown())); err != nil {
		return fmt.Errorf("--markdown: the verdict was not written: %v", err.Error())
	}
	return nil
}

// replace leaves the old file as it is unless the new one is whole.
func (p *outputFile) replace(content []byte) error {
	temp := ".helix-" + rand.Text() + ".tmp"
	err := p.dir.WriteFile(temp, content, 0o666)
	if err == nil {
		err = p.dir.Rename(temp, p.name)
	}
	if err != nil {
		_ = p.dir.Remove(temp)
	}
	return err
}

func (p *outputFile) close() {
	if p != nil {
		_ = p.dir.Close()
	}
}
