package git

import "testing"

func TestOnlyStandardFiltersRun(t *testing.T) {
	for setting, want := range map[[2]string]bool{
		{"filter.lfs.process", "git-lfs filter-process"}:                 true,
		{"filter.lfs.process", "./git-lfs filter-process"}:               false,
		{"filter.lfs.clean", "git-lfs clean -- %f; other"}:               false,
		{"filter.other.clean", "git-lfs clean -- %f"}:                    false,
		{"filter.git-crypt.clean", `"tools/git-crypt" clean`}:            false,
		{"filter.git-crypt.clean", `"git-crypt" clean --key-file=other`}: false,
	} {
		if got := isStandardFilter(setting[0], setting[1]); got != want {
			t.Errorf("%q is standard: %t", setting, got)
		}
	}
}
