package fs

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/helixcoder/helix/helm"
)

func TestNobodyIsAskedAboutACallThatWouldFail(t *testing.T) {
	ops, _ := open(t, folder(t, map[string]string{"a": "private words\n", "dir/b": ""}), Options{Withhold: func(path string) bool { return path == "secret" }})
	refuse := func(context.Context, helm.Request) (bool, error) { return false, nil }
	for _, c := range []struct {
		op, args string
		reads    helm.Permission
		want     helm.Code
	}{
		{"write", `{"path":"../x","content":""}`, helm.Ask, helm.Failed},
		{"mkdir", `{"path":"secret"}`, helm.Ask, helm.Failed},
		{"write", `{"path":"dir","content":""}`, helm.Allow, helm.Failed},
		{"remove", `{"path":"dir"}`, helm.Allow, helm.Failed},
		{"rename", `{"from":"a","to":"dir/b"}`, helm.Allow, helm.Failed},
		{"edit", `{"path":"a","old":"private wordz","new":""}`, helm.Allow, helm.Failed},
		{"edit", `{"path":"a","old":"private wordz","new":""}`, helm.Ask, helm.Denied},
		{"edit", `{"path":"a","old":"words","new":""}`, helm.Allow, helm.Denied},
	} {
		h := helm.New(helm.Config{Ask: refuse, Permissions: map[string]helm.Permission{"fs.read": c.reads}}).Use(ops.Skill())
		_, err := h.Call(t.Context(), "fs."+c.op, []byte(c.args))
		failure, _ := errors.AsType[*helm.Error](err)
		if failure == nil || failure.Code != c.want || (c.reads != helm.Allow && strings.Contains(err.Error(), "private")) {
			t.Errorf("%s %s: %v, want %s", c.op, c.args, err, c.want)
		}
	}
}
