package chat

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAttachedImages(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	for _, name := range []string{"a.png", "b.JPG", "Shot at 9.41\u202fAM.png", "it's (1).png", "a.png.bak"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for message, want := range map[string]string{
		"compare @a.png, @b.JPG and @a.png.":       "a.png|b.JPG",
		"@a.png @b.JPG":                            "a.png|b.JPG",
		"fix @main.go and /tmp to match @a.png?":   "a.png",
		"@\"it's (1).png\"":                        "it's (1).png",
		"see DIR/Shot at 9.41\u202fAM.png please":  "Shot at 9.41\u202fAM.png",
		"DIR/Shot\\ at\\ 9.41\u202fAM.png ":        "Shot at 9.41\u202fAM.png",
		`'DIR/it'\''s (1).png' 'DIR/a.png'`:        "it's (1).png|a.png",
		"file://DIR/it's%20(1).png\n~/b.JPG":       "it's (1).png|b.JPG",
		"delete a.png, `DIR/a.png` and @a.png.bak": "",
		"@missing.png me@a.png":                    "",
	} {
		files := attachedImages(strings.ReplaceAll(message, "DIR", dir), dir)
		if got := strings.ReplaceAll(strings.Join(files, "|"), dir+"/", ""); got != want {
			t.Errorf("%q attaches %q, want %q", message, got, want)
		}
	}
}
