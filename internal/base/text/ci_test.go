package text

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
)

func filtered(pieces ...string) string {
	var out strings.Builder
	w := WithoutCICommands(&out)
	for _, piece := range pieces {
		_, _ = io.WriteString(w, piece)
	}
	return out.String()
}

func TestWithoutCICommands(t *testing.T) {
	for in, want := range map[string]string{
		"::error::a\n \t\u00a0::add-mask::b\r:::c":  ":\\:error::a\n \t\u00a0:\\:add-mask::b\r:\\::c",
		"a ##vso[task.complete] ###[b] ##teamcity[": `a ##vso\u005btask.complete] ###\u005bb] ##teamcity\u005b`,
		"std::io\n: :\n## [title] #[test]\n":        "std::io\n: :\n## [title] #[test]\n",
	} {
		if whole, cut := filtered(in), filtered(strings.Split(in, "")...); whole != want || cut != want {
			t.Errorf("%q gives %q, and in pieces %q", in, whole, cut)
		}
	}
}

func TestFilteredJSONMeansTheSame(t *testing.T) {
	const want = "\n::error::a \\##vso[b] ##[c]"
	encoded, _ := json.Marshal([]string{want})
	line := filtered(string(encoded))
	var got []string
	if err := json.Unmarshal([]byte(line), &got); err != nil || got[0] != want || strings.Contains(line, "##vso[") {
		t.Errorf("%s: %q, %v", line, got, err)
	}
}
