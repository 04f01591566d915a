//go:build unix

package supervisor

import (
	"strings"
	"syscall"
	"testing"
)

func TestRelayDoesNotWaitForAPipeThatStaysOpen(t *testing.T) {
	var got strings.Builder
	pipe, finish, err := relay(&got)
	if err != nil {
		t.Fatal(err)
	}
	held, err := syscall.Dup(int(pipe.Fd()))
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Close(held)
	_, _ = pipe.WriteString("last words")
	if finish(); got.String() != "last words" {
		t.Errorf("got %q", &got)
	}
}
