package redact

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
)

const (
	minSecret = 8  // bytes; a shorter value turns up in ordinary text
	minPhrase = 16 // bytes, for a value of plain words alone, or digits alone
)

// isPath tells a file's name from a base64 key that happens to start with a slash.
func isPath(value string) bool {
	if strings.HasPrefix(value, "/") {
		return len(value) < 32 || span(value, len(value), isBase64) < len(value) || strings.Count(value, "/") > 3
	}
	return strings.HasPrefix(value, "./") || strings.HasPrefix(value, "~/")
}

// urlPassword returns the password of a URL as it is written there. It is
// more lenient than net/url, since people rarely escape their passwords.
func urlPassword(value string) (string, bool) {
	_, rest, isURL := strings.Cut(value, "://")
	at := strings.LastIndexByte(rest, '@')
	if !isURL || at < 0 {
		return "", false
	}
	user, password, ok := strings.Cut(rest[:at], ":")
	return password, ok && !strings.Contains(user, "/")
}

// distinctive reports whether value can be replaced wherever it occurs
// without harm to ordinary text.
func distinctive(value string) bool {
	if len(value) < minSecret || strings.Contains(value, Mark) || strings.Contains(Mark, value) {
		return false
	}
	lower := strings.ToLower(value)
	if strings.Trim(lower, lower[:1]) == "" {
		return false
	}
	for _, placeholder := range []string{"${", "<your", "your-", "your_", "changeme", "change-me", "change_me"} {
		if strings.HasPrefix(lower, placeholder) {
			return false
		}
	}
	const letters, digits = "abcdefghijklmnopqrstuvwxyz-_. ", "0123456789."
	oneCase := value[1:] == lower[1:] || value == strings.ToUpper(value)
	plainWords := oneCase && strings.Trim(lower, letters) == ""
	plain := plainWords || strings.Trim(value, digits) == ""
	return !plain || len(value) >= minPhrase
}

// spellings returns the forms in which a secret may turn up, each on one line.
func spellings(secret string) []string {
	parts := strings.Split(secret, "\n")
	if password, ok := urlPassword(secret); ok && len(parts) == 1 {
		decoded, _ := url.PathUnescape(password)
		parts = append(strings.Split(decoded, "\n"), password)
	}
	var forms []string
	for _, part := range parts {
		part = strings.TrimSpace(part)
		if !distinctive(part) || strings.HasPrefix(part, "-----") {
			continue
		}
		minimal, _ := text.JSON(part)
		html, _ := json.Marshal(part)
		forms = append(forms, part, string(minimal[1:len(minimal)-1]), string(html[1:len(html)-1]), url.QueryEscape(part), url.PathEscape(part))
		// Inside longer base64 text a value has three spellings, by its offset.
		// The characters at each end also hold bits of its neighbours.
		for offset := range 3 {
			encoded := base64.RawStdEncoding.EncodeToString([]byte("  "[:offset] + part))
			forms = append(forms, encoded[(offset*8+5)/6:(offset+len(part))*8/6])
		}
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}
