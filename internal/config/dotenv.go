package config

import (
	"fmt"
	"os"
	"time"

	"github.com/helixcoder/helix/internal/base/environ"
	"github.com/helixcoder/helix/internal/base/text"
)

const (
	maxDotenv = 1 << 20
	// pipeWait leaves time to unlock the password manager behind a named pipe.
	pipeWait = 10 * time.Second
)

// readDotenv returns the variables of a .env file. A missing file has none, nor
// has a folder of that name. A named pipe is read only if waitForPipe is set.
func readDotenv(path string, waitForPipe bool) (map[string]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil
	}
	awaitedPipe := waitForPipe && info.Mode()&os.ModeNamedPipe != 0
	if !info.Mode().IsRegular() && !awaitedPipe {
		return nil, nil
	}
	type outcome struct {
		content string
		err     error
	}
	done := make(chan outcome, 1)
	go func() {
		content, err := text.ReadFile(path, maxDotenv)
		done <- outcome{content, err}
	}()
	select {
	case read := <-done:
		return environ.ParseDotenv(read.content), read.err
	case <-time.After(pipeWait):
		return nil, fmt.Errorf("%s gave nothing within %s", path, pipeWait)
	}
}
