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
	"github.com/helixcoder/helix/protocol"
)

// patchFile is where --patch writes. Its folder is opened before the run: a bad
// path then costs nothing, and no link that the run plants can redirect it.
// A nil patchFile writes nothing.
type patchFile struct {
	dir  *os.Root
	name string
}

func (a *app) preparePatch(name string) (*patchFile, error) {
	if name == "" {
		return nil, nil
	}
	path := disk.Resolve(a.env.Abs(name))
	info, err := os.Stat(path)
	if name == "-" || err == nil && !info.Mode().IsRegular() {
		return nil, usage("--patch: %s is not an ordinary file: name a file to write, or print the patch afterwards with `helix diff`", name)
	}
	if err != nil {
		if err := config.Writable(filepath.Dir(path)); err != nil {
			return nil, usage("--patch: no file can be made in %s: %w", filepath.Dir(path), err)
		}
	}
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, usage("--patch: its folder cannot be used: %w", err)
	}
	return &patchFile{dir, filepath.Base(path)}, nil
}

// write saves what the run changed, which may be nothing.
func (p *patchFile) write(ctx context.Context, c *client.Client, session, run string) error {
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

// replace leaves the old file as it is unless the new one is whole.
func (p *patchFile) replace(patch []byte) error {
	temp := ".helix-" + rand.Text() + ".tmp"
	err := p.dir.WriteFile(temp, patch, 0o666)
	if err == nil {
		err = p.dir.Rename(temp, p.name)
	}
	if err != nil {
		_ = p.dir.Remove(temp)
	}
	return err
}

func (p *patchFile) close() {
	if p != nil {
		_ = p.dir.Close()
	}
}
