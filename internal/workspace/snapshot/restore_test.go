//go:build unix

package snapshot

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestARewriteThatFindsNoRoomLeavesTheFileAsItWas(t *testing.T) {
	f := setUp(t, files{"a": "short"})
	root := must(os.OpenRoot(f.dir))
	defer root.Close()
	var usual syscall.Rlimit
	f.check(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	f.check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 8 << 20, Max: usual.Max}))
	err := write(root, "a", []byte(strings.Repeat("x", 9<<20)), 0o644)
	f.check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
	f.equal([]bool{err != nil, f.read("a") == "short"}, []bool{true, true})
}
