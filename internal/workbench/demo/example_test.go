package demo

import (
	"maps"
	"os"
	"path/filepath"
	"testing"
)

func TestTheExampleProjectIsTheOneBesideTheSuite(t *testing.T) {
	files, _ := filepath.Glob("../../../evals/sample/*")
	want := map[string]string{}
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		want[filepath.Base(file)] = string(content)
	}
	if got := exampleFiles(); !maps.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}
