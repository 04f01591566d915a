package sandbox

import (
	"slices"
	"testing"
)

func TestAPathIsFoundInAnyQuotes(t *testing.T) {
	for _, quoted := range []string{"/a/b", `"/a/b"`, "'/a/b'", "`/a/b'", "‘/a/b’", "“/a/b”"} {
		if got := pathsIn("env: " + quoted + ": No such file or directory"); !slices.Equal(got, []string{"/a/b"}) {
			t.Errorf("%s: got %q", quoted, got)
		}
	}
}
