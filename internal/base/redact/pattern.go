package redact

import "strings"

const (
	maxToken    = 8 << 10 // bytes of one key, and so the most that a stream holds back for it
	digitWithin = 64      // a random key has a digit this early; a long identifier has none
	minKeyLine  = 40      // base64 characters in a full line of a private key
	maxKeyGap   = 200     // bytes of headers, quotes and line numbers between two such lines
)

// A pattern is a known value, or the prefix of a kind of key and the look of
// what follows it.
type pattern struct {
	prefix  string
	body    func(byte) bool // nil: the prefix is all
	minBody int
	digit   bool // the prefix also starts ordinary names, so the body needs a digit
	edge    edge
}

// An edge is text that is no secret itself, but stands before or after a private key.
type edge uint8

const (
	keyBegins edge = iota + 1
	keyEnds
)

func shapes() []pattern {
	var all []pattern
	add := func(p pattern, prefixes ...string) {
		for _, prefix := range prefixes {
			p.prefix = prefix
			all = append(all, p)
		}
	}
	add(pattern{body: isToken, minBody: 30, digit: true}, "sk-", "csk-", "xai-")                // model providers
	add(pattern{body: isAlnum, minBody: 30}, "gsk_", "hf_", "npm_", "dop_v1_", "shpat_")        // Groq, Hugging Face, npm, DigitalOcean, Shopify
	add(pattern{body: isAlnum, minBody: 30}, "ghp_", "gho_", "ghu_", "ghs_", "ghr_")            // GitHub
	add(pattern{body: isToken, minBody: 20, digit: true}, "github_pat_", "glpat-")              // GitHub, GitLab
	add(pattern{body: isToken, minBody: 20, digit: true}, "xoxb-", "xoxp-", "xoxa-", "xapp-")   // Slack
	add(pattern{body: isAlnum, minBody: 20}, "sk_live_", "sk_test_", "rk_live_", "whsec_")      // Stripe
	add(pattern{body: isToken, minBody: 28}, "AIza", "GOCSPX-", "pypi-AgE", "AGE-SECRET-KEY-1") // Google, PyPI, age
	add(pattern{body: isUpperOrDigit, minBody: 16}, "AKIA", "ASIA")                             // AWS
	add(pattern{body: isDotted, minBody: 50}, "eyJhbGciOi", "eyJ0eXAiOi", "ya29.")              // JSON Web Tokens, Google OAuth
	for _, kind := range []string{"", "RSA ", "EC ", "DSA ", "OPENSSH ", "ENCRYPTED ", "PGP "} {
		add(pattern{edge: keyBegins}, "BEGIN "+kind+"PRIVATE KEY")
		add(pattern{edge: keyEnds}, "END "+kind+"PRIVATE KEY")
	}
	return all
}

// match returns how many bytes at the start of s fit p, and whether more text
// after s could change that.
func (p *pattern) match(s string, wordStart bool) (size int, undecided bool) {
	if p.body != nil && !wordStart {
		return 0, false
	}
	rest, ok := strings.CutPrefix(s, p.prefix)
	if !ok {
		return 0, strings.HasPrefix(p.prefix, s)
	}
	if p.body == nil {
		return len(p.prefix), false
	}
	n := span(rest, digitWithin, p.body)
	lacksDigit := p.digit && !strings.ContainsAny(rest[:n], "0123456789")
	if n < p.minBody || lacksDigit {
		return 0, n == len(rest) && n < digitWithin
	}
	n = span(rest, maxToken, p.body)
	return len(p.prefix) + n, n == len(rest) && n < maxToken
}

// span counts the leading bytes of s that fit, up to limit.
func span(s string, limit int, fits func(byte) bool) int {
	n := 0
	for n < min(len(s), limit) && fits(s[n]) {
		n++
	}
	return n
}

func isUpperOrDigit(c byte) bool { return 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' }
func isAlnum(c byte) bool        { return 'a' <= c && c <= 'z' || isUpperOrDigit(c) }
func isToken(c byte) bool        { return isAlnum(c) || c == '-' || c == '_' }
func isDotted(c byte) bool       { return isToken(c) || c == '.' }
func isBase64(c byte) bool       { return isAlnum(c) || c == '+' || c == '/' || c == '=' }
