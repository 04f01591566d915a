package chat

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/helixcoder/helix/internal/base/text"
)

// imagePath finds an @mention of an image, or an absolute path as terminals write
// it for a dragged file: bare, quoted, with backslashes or as a URL.
var imagePath = text.Pattern(`(?i)(?:^|[\s('"])(?:@"?|(file://|~?/))(.{1,400}?\.(?:png|jpe?g|gif|webp))(?:[^\w.-]|[.-]\W|\.?$)`)

// attachedImages returns the image files that a message names. A relative path
// without @ stays a word, as in "delete logo.png".
func attachedImages(message, workspace string) (files []string) {
	for {
		at := imagePath().FindStringSubmatchIndex(message)
		if at == nil {
			return files
		}
		start := at[4]
		if at[2] >= 0 {
			start = at[2]
		}
		file := findFile(message[start:at[5]], workspace)
		if file == "" { // the path may begin at a later word
			message = strings.TrimLeftFunc(message[start:], func(r rune) bool { return !unicode.IsSpace(r) })
			continue
		}
		if !slices.Contains(files, file) {
			files = append(files, file)
		}
		message = message[at[5]:]
	}
}

// findFile returns the file that a path stands for, as it is or without its escapes.
func findFile(written, workspace string) string {
	unescaped := strings.NewReplacer(`'\''`, `'`, `\`, "").Replace(written)
	if u, err := url.Parse(written); err == nil && u.Scheme == "file" {
		unescaped = u.Path
	}
	for _, path := range []string{written, unescaped} {
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			home, _ := os.UserHomeDir()
			path = filepath.Join(home, rest)
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(workspace, path)
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path
		}
	}
	return ""
}
