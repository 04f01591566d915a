package words

import "testing"

func TestTruncate(t *testing.T) {
	if got := Truncate("helix", 3); got != "hel" {
		t.Errorf("got %q, want hel", got)
	}
}
