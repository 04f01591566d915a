package plugins

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSkillFolders(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"work/.agents/skills/pdf/SKILL.md":      "\uFEFF---\r\ndescription: Fill in forms\r\n---\r\nUse the script.\r\n",
		"work/.agents/skills/pdf/docs/more.md":  "More.",
		"work/.agents/skills/pdf/.env":          "hidden",
		"work/.agents/skills/pdf/private.md":    "withheld",
		"work/.agents/skills/pdf/huge.md":       strings.Repeat("x", maxSkillFile+1),
		"work/.claude/skills/bare/SKILL.md":     "No description.",
		"home/.claude/skills/pdf/SKILL.md":      "---\ndescription: Outranked\n---\n",
		"home/.claude/skills/my notes/SKILL.md": "---\ndescription: Notes\n---\n",
		"work/.claude/skills/ship/SKILL.md":     "---\ndescription: Ship\ndisable-model-invocation: true\n---\n",
		"elsewhere/SKILL.md":                    "---\ndescription: Linked\n---\n",
	} {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, link := range []string{"work/.claude/skills/theirs", "home/.claude/skills/mine", "work/.agents/skills/pdf/out"} {
		if err := os.Symlink(filepath.Join(dir, "elsewhere"), filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	s := start(t, Config{
		Workspace: filepath.Join(dir, "work"), UserHome: filepath.Join(dir, "home"),
		Withhold: func(path string) bool { return path == ".agents/skills/pdf/private.md" },
	})
	if got := s.operations(); got != "skill.mine skill.my_notes skill.pdf" {
		t.Fatalf("operations %s", got)
	}
	s.noticed(`must start with a "description:"`)
	s.noticed("leaves the workspace")
	if hits := s.helm().Search("forms"); len(hits) != 1 {
		t.Errorf("found %v", hits)
	}
	s.call("skill.pdf", `{}`, `"content":"Use the script."`)
	s.call("skill.pdf", `{}`, `"files":["docs/more.md","huge.md"]`)
	for file, want := range map[string]string{
		"docs/more.md": "More.", "huge.md": "limit", "docs": "no file",
		".env": "hidden, withheld or outside", "private.md": "hidden, withheld or outside", "out/SKILL.md": "outside", "../../../x": "outside",
	} {
		s.call("skill.pdf", `{"file":"`+file+`"}`, want)
	}
}

func TestPagesLoseNothing(t *testing.T) {
	for _, content := range []string{"", strings.Repeat("a line\n", 11_000), strings.Repeat("€", 30_001), strings.Repeat("\x80", 60_000)} {
		pages := paginate(content)
		if strings.Join(pages, "") != content || len(pages) != len(content)/pageSize+1 || len(pages[0]) > pageSize {
			t.Errorf("%.10q… has %d pages", content, len(pages))
		}
	}
}
