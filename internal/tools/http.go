package tools

import (
	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/helm/skills/http"
	"github.com/helixcoder/helix/internal/policy"
)

var httpOperations = []*tool{
	define(spec{op: "http.fetch"}, touchesHost, runAsJSON),
	define(spec{op: "http.json"}, touchesHost, runAsJSON),
}

func touchesHost(_ *call, in http.FetchInput) (reach, error) {
	return reach{Action: policy.Action{URL: in.URL}}, nil
}

func (b *Box) httpSkill() helm.Skill {
	mayRedirect := func(url string) error {
		return b.denies(policy.Action{Op: "http.fetch", Effects: []helm.Effect{helm.Network}, URL: url})
	}
	return http.New(http.Options{Redirect: mayRedirect}).Skill()
}
