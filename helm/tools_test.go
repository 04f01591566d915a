package helm_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/helixcoder/helix/helm"
)

func TestEveryToolFitsAProviderAndCanBeCalled(t *testing.T) {
	long := strings.Repeat("n", 70)
	h := helm.New(helm.Config{Default: helm.Allow, Permissions: map[string]helm.Permission{"a.denied": helm.Deny}}).
		Use(skill("a", echo[int](spec("b__c")), echo[[]int](spec("_b")), echo[*Query](spec(long+"1")), echo[any](spec(long+"2")), echo[int](spec("denied")))).
		Use(skill("a__b", echo[Query](spec("c")))).Use(skill("a_", echo[string](spec("b")))).Use(skill("1p", echo[bool](spec("get"))))
	calls := [][2]string{
		{`{"input":true}`, "true"}, {`{"input":[1]}`, "[1]"}, {`{"input":2}`, "2"}, {`{"city":"a"}`, `{"city":"a"}`},
		{`{"input":3}`, `{"input":3}`}, {`{"input":"x"}`, `"x"`}, {`{"city":"b"}`, `{"city":"b"}`},
	}
	tools := h.Tools()
	if len(tools) != len(calls) {
		t.Fatalf("%d tools: %v", len(tools), h.Err())
	}
	for i, tool := range tools {
		var schema struct{ Type string }
		err := json.Unmarshal(tool.InputSchema, &schema)
		if err != nil || schema.Type != "object" || !regexp.MustCompile(`^[A-Za-z_][\w-]{0,63}$`).MatchString(tool.Name) {
			t.Errorf("%s takes %s: %v", tool.Name, tool.InputSchema, err)
		}
		if got, err := h.Call(t.Context(), tool.Name, []byte(calls[i][0])); string(got) != calls[i][1] {
			t.Errorf("%s gave %s: %v", tool.Name, got, err)
		}
	}
}
