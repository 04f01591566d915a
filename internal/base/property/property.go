// Package property runs property tests from a fixed seed, so that one commit
// always gets one result. RAPID_SEED=0 draws new cases instead.
package property

import (
	"flag"
	"os"
	"testing"

	"pgregory.net/rapid"
)

// Flags are parsed after init, so -rapid.seed still wins.
func init() {
	if os.Getenv("RAPID_SEED") != "" {
		return
	}
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

// Check fails t with the smallest case that it finds to break holds.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, holds) //nolint:forbidigo // the one call
}
