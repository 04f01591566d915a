package eval

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/page"
	"github.com/helixcoder/helix/internal/eval/report"
	"github.com/helixcoder/helix/internal/workbench"
	"github.com/helixcoder/helix/internal/workspace/checkout"
	"github.com/helixcoder/helix/protocol"
)

// Machine is what the process that runs an eval gives it.
type Machine struct {
	Env *config.Env
	// Connect starts an engine in env, with the scripted model if it is for the demo.
	Connect func(env *config.Env, demo bool) *client.Client
	Warn    func(warnings ...string)
	// Stderr gets the progress. A file behind either stream is kept from the attempts.
	Stderr io.Writer
	// Streams are the process's own stdout and stderr, which may be files.
	Streams []io.Writer
}

// Host returns the means to make copies of o's workspace and to run commands
// there, but no engine. No attempt sees the files named in own. Close its Source.
func (m Machine) Host(ctx context.Context, o protocol.Options, own ...string) (*attempt.Host, error) {
	state, err := m.Env.StateDir()
	if err != nil {
		return nil, err
	}
	box, err := workbench.NewSandbox(m.Env, protocol.Options{Sandbox: o.Sandbox, Workspace: o.Workspace}, state)
	if err != nil {
		return nil, err
	}
	hidden := m.redirected(o.Workspace)
	for _, file := range own {
		if file != "" && !strings.HasPrefix(file, "/dev/") {
			hidden = append(hidden, m.Env.Abs(file))
		}
	}
	source, err := checkout.Open(ctx, o.Workspace, hidden)
	if err != nil {
		return nil, err
	}
	return &attempt.Host{Env: m.Env, Source: source, Sandbox: box, Redactor: redact.New(m.Env.Secrets(o.Workspace)...)}, nil
}

// redirected finds the files, here or at the workspace's top, that the
// process's output goes to. A reset would otherwise delete them.
func (m Machine) redirected(workspace string) (files []string) {
	for _, stream := range m.Streams {
		file, _ := stream.(*os.File)
		open, err := file.Stat()
		if err != nil || !open.Mode().IsRegular() {
			continue
		}
		for _, dir := range []string{m.Env.Dir, workspace} {
			entries, _ := os.ReadDir(dir)
			for _, entry := range entries {
				if info, err := entry.Info(); err == nil && os.SameFile(info, open) {
					files = append(files, filepath.Join(dir, entry.Name()))
				}
			}
		}
	}
	return files
}

// Create opens the file that a flag names, and makes its folder if need be.
func (m Machine) Create(flag, path string) (*os.File, error) {
	path = m.Env.Abs(path)
	_ = os.MkdirAll(filepath.Dir(path), 0o777) // if it fails, so does Create
	file, err := os.Create(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return file, nil
}

// WritePage writes reports as one web page, without this machine's secrets.
func (m Machine) WritePage(w io.Writer, reports ...report.Named) error {
	buffered := bufio.NewWriter(w)
	err := page.Write(buffered, reports, redact.New(m.Env.Secrets(m.Env.Dir)...))
	return errors.Join(err, buffered.Flush())
}
