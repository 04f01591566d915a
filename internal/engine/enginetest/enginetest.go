// Package enginetest gives tests a real engine.
package enginetest

import (
	"os"
	"slices"
	"testing"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/engine"
)

// Env is an environment with a temporary home, this process's PATH, and vars.
func Env(t testing.TB, vars ...string) *config.Env {
	t.Helper()
	return config.NewEnv(slices.Concat([]string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}, vars), t.TempDir())
}

// New returns the client of an engine that runs in [Env] and ends with the test.
func New(t testing.TB, vars ...string) *client.Client {
	t.Helper()
	e := engine.New(engine.Config{Env: Env(t, vars...)})
	t.Cleanup(e.Close)
	return client.InProcess(e)
}
