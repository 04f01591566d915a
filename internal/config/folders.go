package config

import (
	"errors"
	"fmt"
	"os"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/protocol"
)

// Workspace returns the one name of a folder: absolute, with links resolved.
func (e *Env) Workspace(dir string) (string, error) {
	path := disk.Resolve(e.Abs(dir))
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return "", fmt.Errorf("the workspace %s does not exist: give --workspace the repository's folder", path)
	case err != nil:
		return "", fmt.Errorf("the workspace cannot be used: %w", err)
	case !info.IsDir():
		return "", fmt.Errorf("the workspace %s is a file: give --workspace the repository's folder", path)
	}
	return path, nil
}

// StateFor returns the state folder, if a run with these options can use it.
func (e *Env) StateFor(o protocol.Options) (string, error) {
	dir, err := e.StateDir()
	switch {
	case err != nil:
		return "", err
	case disk.Within(o.Workspace, dir) || disk.Within(dir, o.Workspace):
		return "", fmt.Errorf("the workspace %s overlaps Helix's state in %s: work in a project's own folder, or set HELIX_HOME elsewhere", o.Workspace, dir)
	case o.ReadOnly:
		return dir, nil
	}
	err = os.MkdirAll(dir, 0o700)
	if err == nil {
		err = Writable(dir)
	}
	if err != nil {
		return "", fmt.Errorf("%s cannot be written, so no change could be undone: set HELIX_HOME to a folder that can (%w)", dir, err)
	}
	return dir, nil
}

// Writable says why no file can be made in dir, if none can.
func Writable(dir string) error {
	probe, err := os.CreateTemp(dir, ".helix-probe-")
	if err != nil {
		return errors.Unwrap(err) // without the probe's name
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}
