// Package redact replaces secrets in text with a mark: values that it was told
// of, keys of a well-known shape, and the body of private key blocks. No match
// spans a line break, so line numbers in redacted text stay true.
package redact

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
)

// Mark stands where a secret was.
const Mark = "[REDACTED]"

// A Redactor removes secrets from text. It is safe for concurrent use.
type Redactor struct {
	// pairs has a bit for the first two bytes of each pattern, so that clean
	// text costs one lookup a byte.
	pairs    [1 << 16 / 8]byte
	patterns [256][]pattern // by first byte
}

// New returns a Redactor for the given values and the well-known key shapes.
// Values that would mangle ordinary text, being short or plain words, are
// left out. Of a URL with a password, only the password is a secret.
func New(secrets ...string) *Redactor {
	r := new(Redactor)
	for _, p := range shapes() {
		r.add(p)
	}
	for _, secret := range secrets {
		for _, form := range spellings(secret) {
			r.add(pattern{prefix: form})
		}
	}
	return r
}

func (r *Redactor) add(p pattern) {
	first, second := p.prefix[0], p.prefix[1]
	r.pairs[int(first)<<5|int(second>>3)] |= 1 << (second & 7)
	r.patterns[first] = append(r.patterns[first], p)
}

// skip returns the first index from i on at which a pattern may start.
func (r *Redactor) skip(s string, i int) int {
	for ; i+1 < len(s); i++ {
		if r.pairs[int(s[i])<<5|int(s[i+1]>>3)]&(1<<(s[i+1]&7)) != 0 {
			break
		}
	}
	return i
}

// String returns s without its secrets. Clean text is not copied.
func (r *Redactor) String(s string) string {
	stream := Stream{r: r}
	return stream.scan(s, true)
}

// JSON redacts the strings in raw, whatever their escapes, and leaves every
// other byte as it is. What is not valid JSON is redacted as plain text.
func (r *Redactor) JSON(raw json.RawMessage) json.RawMessage {
	s := string(raw)
	plain := r.String(s)
	if plain == s && !strings.Contains(s, `\u`) && !strings.Contains(s, `\/`) {
		return raw
	}
	if !json.Valid(raw) {
		return json.RawMessage(plain)
	}
	out := make([]byte, 0, len(raw))
	for {
		start := bytes.IndexByte(raw, '"')
		if start < 0 {
			return append(out, raw...)
		}
		end := start + 1
		for ; raw[end] != '"'; end++ {
			if raw[end] == '\\' {
				end++
			}
		}
		out = append(out, raw[:start]...)
		out = append(out, r.literal(raw[start:end+1])...)
		raw = raw[end+1:]
	}
}

// literal redacts one valid JSON string, quotes included.
func (r *Redactor) literal(quoted []byte) []byte {
	var s string
	_ = json.Unmarshal(quoted, &s)
	// A colour code inside a secret hides it, until the text is cleaned.
	for _, form := range []string{text.Clean(s), s} {
		if redacted := r.String(form); redacted != form {
			quoted, _ = text.JSON(redacted) // a string always encodes
			break
		}
	}
	return quoted
}

// Marks counts the redaction marks in s.
func Marks(s string) int { return strings.Count(s, Mark) }
