package helm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/helixcoder/helix/helm"
)

func described(name, description string, tags ...string) helm.AnyOp {
	s := spec(name)
	s.Description, s.Tags = description, tags
	return echo[Query](s)
}

func TestSearchRanksByWords(t *testing.T) {
	h := helm.New(helm.Config{}).
		Use(skill("fs", described("read", "Read a file"), described("write", "Write a file", "save"), described("read_all", "Read a folder"))).
		Use(helm.Skill{Name: "web", Description: "Browsing", Ops: []helm.AnyOp{described("getURL", "Save a thread")}})
	for query, want := range map[string]string{
		"":              "fs.read fs.read_all fs.write web.getURL",
		"file read":     "fs.read fs.read_all fs.write",
		"fs.read_all":   "fs.read_all fs.read fs.write",
		"FILES":         "fs.read fs.write",
		"save":          "web.getURL fs.write",
		"url":           "web.getURL",
		"brows":         "web.getURL",
		"a the nothing": "",
		"?!":            "",
	} {
		var names []string
		for _, hit := range h.Search(query) {
			names = append(names, hit.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
	}
}

// BenchmarkSearch searches 1,000 operations, of which about a third match.
func BenchmarkSearch(b *testing.B) {
	verbs, nouns := strings.Fields("read write list delete create"), strings.Fields("file issue branch message table user page")
	h := helm.New(helm.Config{})
	for s := range 20 {
		group := skill(fmt.Sprint("skill", s))
		for i := range 50 {
			verb, noun := verbs[i%len(verbs)], nouns[(i+s)%len(nouns)]
			group.Ops = append(group.Ops, described(fmt.Sprintf("%s_%s_%d", verb, noun, i), verb+" one "+noun+" of the service, given its name and some options", noun))
		}
		h = h.Use(group)
	}
	if len(h.Search("file read")) == 0 {
		b.Fatal(h.Err())
	}
	for b.Loop() {
		h.Search("file read")
	}
}
