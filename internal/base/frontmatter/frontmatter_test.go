package frontmatter

import (
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/base/text"
)

func TestFieldsAsPeopleWriteThem(t *testing.T) {
	for front, want := range map[string]string{
		"name: x\ndescription: Use when: asked\nlicense: MIT": "Use when: asked",
		"description: >-\n  Two\n\n  lines\nother: x":         "Two lines",
		`description: "Say \"hi\""`:                           `Say "hi"`,
		"description: 'It''s'":                                "It's",
		"description: [file] [reason]\r\n# why":               "[file] [reason]",
		"metadata:\n  description: nested":                    "",
	} {
		doc := Parse("---\n" + front + "\n---\nbody\n")
		if got := doc.Field("description"); got != want || doc.Body != "body" {
			t.Errorf("%q gives %q and %q", front, got, doc.Body)
		}
	}
}

func TestListsInEveryForm(t *testing.T) {
	for _, list := range []string{
		" Read, Bash(git add:*)", " Read Bash(git add:*) # no Write", ` ["Read", 'Bash(git add:*)']`,
		"\n  - Read\n  - \"Bash(git add:*)\"", "\n- Read\n# - Write\n- Bash(git add:*)", ` "Read,Bash(git add:*)"`,
	} {
		got := Parse("---\ntools:" + list + "\nother: x\n---").List("tools")
		if strings.Join(got, "|") != "Read|Bash(git add:*)" {
			t.Errorf("%q gives %q", list, got)
		}
	}
}

func FuzzField(f *testing.F) {
	f.Add("---\ntools: >\n  a(\x1b[2J\n  b\n---\n")
	f.Fuzz(func(t *testing.T, content string) {
		doc := Parse(content)
		got := doc.Field("tools") + strings.Join(doc.List("tools"), "")
		if strings.Contains(got, "\n") || text.Clean(got) != got {
			t.Fatalf("gives %q", got)
		}
	})
}
