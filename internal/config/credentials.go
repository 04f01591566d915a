package config

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"unicode"

	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/model/providers"
)

// credentials is what tells a host who is asking.
type credentials struct {
	key, keyVar string
	headers     http.Header
	// exported names a variable of the real environment that any of them comes from.
	exported string
	warnings []string
}

// credentials takes a key before a gateway's token, as the vendors' SDKs do.
func (e *Env) credentials(p providers.Provider, dotenv map[string]string) (credentials, error) {
	get := func(name string) string {
		if name == "" {
			return ""
		}
		return strings.TrimSpace(cmp.Or(e.Real(name), dotenv[name]))
	}
	c := credentials{keyVar: p.KeyVar}
	if get(p.KeyVar) == "" && get(p.TokenVar) != "" {
		c.keyVar = p.TokenVar
	}
	c.key = get(c.keyVar)
	if strings.ContainsFunc(c.key, isNotVisibleASCII) {
		return c, fmt.Errorf("%s holds a space or a character that no key has: copy the key again", c.keyVar)
	}
	if e.Real(c.keyVar) != "" {
		c.exported = c.keyVar
	}
	lines := get(p.HeadersVar)
	switch {
	case lines == "":
		return c, nil
	case e.Real(p.HeadersVar) != "":
		c.exported = cmp.Or(c.exported, p.HeadersVar)
	case c.exported != "": // a header can tell a gateway where to send the key on to
		c.warnings = []string{fmt.Sprintf("%s in .env is not sent beside %s from your environment: if you trust it, export it too", p.HeadersVar, c.exported)}
		return c, nil
	}
	var ok bool
	c.headers, ok = parseHeaders(lines)
	if !ok {
		return c, fmt.Errorf(`%s must have one "Name: value" on each line`, p.HeadersVar)
	}
	return c, nil
}

func isNotVisibleASCII(r rune) bool { return r <= ' ' || r > '~' }

func parseHeaders(lines string) (headers http.Header, ok bool) {
	isNotInName := func(r rune) bool { return isNotVisibleASCII(r) || strings.ContainsRune(`"(),/;<=>?@[\]{}`, r) }
	headers = http.Header{}
	for line := range strings.Lines(lines) {
		name, value, found := strings.Cut(line, ":")
		name = strings.TrimSpace(name)
		value = strings.TrimSpace(value)
		switch {
		case !found && name == "":
		case !found, name == "", strings.ContainsFunc(name, isNotInName), strings.ContainsFunc(value, unicode.IsControl):
			return nil, false
		default:
			headers.Set(name, value)
		}
	}
	return headers, true
}

// headerSecrets returns what looks secret in a variable of custom headers.
func headerSecrets(variable, lines string) (secrets []string) {
	if !strings.HasSuffix(variable, "_CUSTOM_HEADERS") {
		return nil
	}
	headers, _ := parseHeaders(lines)
	for name := range headers {
		for word := range strings.FieldsSeq(headers.Get(name)) { // "Bearer" is not a part of the secret
			if redact.SecretLike(name, word) {
				secrets = append(secrets, word)
			}
		}
	}
	return secrets
}
