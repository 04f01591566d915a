package fs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

func TestAnUndeclaredEncodingIsKeptAndNeverGuessed(t *testing.T) {
	for comment, codec := range map[string]encoding.Encoding{
		"設定を読み込む。表示": japanese.ShiftJIS, "設定": japanese.EUCJP, "读取设置，联通": simplifiedchinese.GBK, "读": simplifiedchinese.GBK,
		"許功蓋": traditionalchinese.Big5, "설정": korean.EUCKR, "€5 – “net”": charmap.Windows1252, "настройки": charmap.Windows1251,
	} {
		before, err := codec.NewEncoder().String("// " + comment + "\r\nn = 1\r\n")
		must(t, err)
		dir := folder(t, map[string]string{"f": before})
		ops, h := open(t, dir, Options{})
		for _, added := range []string{"回数", "°", "\uFFFD"} {
			if _, err := ops.Edit.Call(t.Context(), h, EditInput{Path: "f", Old: "1", New: added}); err == nil || !strings.Contains(err.Error(), "not UTF-8") {
				t.Errorf("%v: adding %s: %v", codec, added, err)
			}
		}
		page, err := ops.Read.Call(t.Context(), h, ReadInput{Path: "f"})
		must(t, err)
		_, err = ops.Write.Call(t.Context(), h, WriteInput{Path: "f", Content: strings.Replace(page.Content, "= 1", "= 2", 1)})
		must(t, err)
		if after, _ := os.ReadFile(filepath.Join(dir, "f")); string(after) != strings.Replace(before, "= 1", "= 2", 1) {
			t.Errorf("%v: %q became %q", codec, before, after)
		}
	}
}

func TestAnEditSplitsNoCharacter(t *testing.T) {
	// In Shift-JIS the second byte of 表 is a backslash.
	ops, h := open(t, folder(t, map[string]string{"f": "\x95\\ a\\b\n"}), Options{})
	if _, err := ops.Edit.Call(t.Context(), h, EditInput{Path: "f", Old: `\`, New: "/", All: true}); err == nil || !strings.Contains(err.Error(), "one character") {
		t.Error(err)
	}
}

func TestLinesThatEndInCR(t *testing.T) {
	dir := folder(t, map[string]string{"f": "a\rb\r"})
	ops, h := open(t, dir, Options{})
	_, err := ops.Edit.Call(t.Context(), h, EditInput{Path: "f", Old: "a\nb", New: "a\nc\nd"})
	if after, _ := os.ReadFile(filepath.Join(dir, "f")); err != nil || string(after) != "a\rc\rd\r" {
		t.Errorf("%q, %v", after, err)
	}
}

func TestGlobsAndHomePaths(t *testing.T) {
	home := folder(t, map[string]string{"w/app/[id]/a.tsx": "", "w/app/[[...slug]]/[b].tsx": "", "w/app/i/c.tsx": ""})
	t.Setenv("HOME", home)
	ops, h := open(t, filepath.Join(home, "w"), Options{})
	for glob, want := range map[string]string{
		"app/[id]/*.tsx": "app/[id]/a.tsx app/i/c.tsx", `app/\[id\]/*`: "app/[id]/a.tsx", "app/[id]/[ab].tsx": "app/[id]/a.tsx",
		"**/[[...slug]]/*": "app/[[...slug]]/[b].tsx", "[b].tsx": "app/[[...slug]]/[b].tsx", "~/w/app/i/*": "app/i/c.tsx", "*.rs": "",
		"/app/*": "never", "../*": "never", "~/*": "never", "!*.tsx": "never", "app/": "never", "app//*": "never", "app/./*": "never", ".git/*": "never",
		"*.ts,*.tsx": "never", "*.(ts|tsx)": "never", "c.{ts,*x}": "app/i/c.tsx",
	} {
		listing, err := ops.List.Call(t.Context(), h, ListInput{Glob: glob})
		var paths []string
		for _, e := range listing.Entries {
			paths = append(paths, e.Path)
		}
		got := strings.Join(paths, " ")
		if err != nil && strings.Contains(err.Error(), "can never match") {
			got = "never"
		}
		if got != want {
			t.Errorf("%s: got %q (%v), want %q", glob, got, err, want)
		}
	}
	for path, want := range map[string]string{"~/bin/x": "", "$HOME/x": "", "~/w/x": "x", "./~/x": "~/x", "~$doc": "~$doc"} {
		if written, err := ops.Write.Call(t.Context(), h, WriteInput{Path: path}); written.Path != want {
			t.Errorf("%s went to %q: %v", path, written.Path, err)
		}
	}
}
