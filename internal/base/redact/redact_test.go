package redact

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/helixcoder/helix/internal/base/property"
)

// Keys are put together here, so that no scanner takes this file for a leak.
const (
	known    = `pa"ss <wörd>/77`
	keyBegin = "-----BEGIN RSA PRIVATE " + "KEY-----"
	keyEnd   = "-----END RSA PRIVATE " + "KEY-----"
)

var (
	random  = strings.Repeat("a1B2c3D4e5F6", 3)
	keyLine = strings.Repeat("MIIEow+/", 8)
)

func sample() *Redactor {
	return New(known, "correct-horse-77", "correct-horse-77-and-more", "postgres://app:s3cr%40t-pw@db/app", "first-line-1\nsecond-line-2",
		"", "true", "postgres", "localhost", "not-needed", "postgres://postgres:postgres@localhost/app")
}

func TestSecretsAreReplaced(t *testing.T) {
	escaped, _ := json.Marshal(known)
	for in, want := range map[string]string{
		"x" + known + "y":                            "x#y",
		string(escaped) + strconv.Quote(known):       `"#""#"`,
		"?p=" + url.QueryEscape(known):               "?p=#",
		"correct-horse-77-and-more correct-horse-77": "# #",
		"postgres://app:s3cr%40t-pw@db s3cr@t-pw":    "postgres://app:#@db #",
		"first-line-1\r\nsecond-line-2\r\n":          "#\r\n#\r\n",
		"token = ghp_" + random + "\n":               "token = #\n",
		`"a\nsk-ant-api03-` + random + `"`:           `"a\n#"`,
		"${KEY:-sk-" + random + "}":                  "${KEY:-#}",
		"AKIA" + "ABCDEFGH23456789, AIza" + random:   "#, #",
		"Bearer eyJhbGciOi" + random + "." + random:  "Bearer #",

		keyBegin + "\n" + keyLine + "\n" + keyLine + "\nAb==\n" + keyEnd + "\nnext\n": keyBegin + "\n#\n#\n#\n" + keyEnd + "\nnext\n",
		keyBegin + `\n` + keyLine + `\nAbcd\n` + keyEnd:                               keyBegin + `\n#\n#\n` + keyEnd,
		"1023\t" + keyBegin + "\n1024\t" + keyLine + "\n1025\t" + keyLine:             "1023\t" + keyBegin + "\n1024\t#\n1025\t#",
		keyBegin + "\n" + keyLine + "\nstep 1: done\n" + keyLine:                      keyBegin + "\n#\nstep 1: #\n#",
		keyBegin + "\nProc-Type: 4,ENCRYPTED\n\n" + keyLine + "\n" + keyEnd:           keyBegin + "\nProc-Type: 4,ENCRYPTED\n\n#\n" + keyEnd,
		keyBegin + "\n" + keyLine + "\n" + keyEnd + "\ndone\n" + keyLine:              keyBegin + "\n#\n" + keyEnd + "\ndone\n" + keyLine,
	} {
		got := sample().String(in)
		if got != strings.ReplaceAll(want, "#", Mark) || Marks(got) != strings.Count(want, "#") {
			t.Errorf("%q: got %q, want %q", in, got, want)
		}
	}
}

func TestAValueIsFoundInsideBase64(t *testing.T) {
	for _, user := range []string{"", "a:", "ab:", "abc:"} {
		got := sample().String(base64.StdEncoding.EncodeToString([]byte(user + known + "\n")))
		if Marks(got) != 1 || len(got) > len(Mark)+12 {
			t.Errorf("after %q: got %q", user, got)
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, s := range []string{
		"postgres://postgres:postgres@localhost/app is true, not-needed",
		"task-" + random + " disk-" + random,
		`class="sk-fading-circle-with-a-very-long-class-name"`,
		"npm_config_registry hf_hub_download ASIA_PACIFIC sk-... ghp_xxx",
		`if strings.HasPrefix(s, "` + keyBegin + "\") {\n\treturn parsePKCS1PrivateKey(data)\n}\n",
		"-----BEGIN CERTIFICATE-----\n" + keyLine,
	} {
		if got := sample().String(s); got != s {
			t.Errorf("%q became %q", s, got)
		}
	}
}

func TestSecretLike(t *testing.T) {
	for want, settings := range map[bool][]string{
		true: {
			"DB_PASSWORD=correct-horse-77", "apiKey=" + random, "SECRET_KEY_BASE=" + random, "SMTP_PASS=correcthorsebattery",
			"DATABASE_URL=postgres://app:p@ss#w0rd!@db/app", "AWS_SECRET_ACCESS_KEY=/" + random, "SLACK_WEBHOOK_URL=https://a.test/" + random,
			"PASSWORD_ADMIN=hunter-22", "API_KEY=my-key-123", "TOKEN_STAGING=" + random, "KEY_2=3f2b8c1e-9d4a-4e7b-a1c6-5b8e2f7d9a30",
			"CACHE_KEY=" + random, "SECRET_STORE=" + random,
		},
		false: {
			"DB_PASSWORD=postgres", "DB_PASSWORD=Password", "USE_TOKEN=true", "MAX_TOKENS=10000000", "API_KEY=your-api-key-goes-here", "API_KEY=xxxxxxxxxxxxxxxxxxxx",
			"API_KEY=${OTHER_KEY_1}", "API_KEY=", "DATABASE_URL=postgres://dev", "DATABASE_URL=postgres://a:postgres@db", "TOKEN_URL=https://a.test:8443/u@1",
			"PWD=/home/me/project1", "SSH_AUTH_SOCK=/tmp/ssh-1/agent.2", "KEY_FILE=keys/dev1.pem", "GIT_AUTHOR_NAME=Somebody Else 2",
			"STRIPE_PUBLIC_KEY=" + random, "COMMIT=" + random, "=" + random,
			"TOKEN_ENCODING=cl100k_base", "TOKEN_COUNT_MODEL=gpt-4o-mini", "KEY_VAULT_REGION=eu-west-1", "PASSWORD_HASHER=argon2id",
			"SECRETS_BACKEND=aws-secrets-manager", "SORT_KEY=created_at_v2", "JWT_TOKEN_ISSUER=auth.example.test", "SSH_KEY_CIPHER=aes256-ctr",
		},
	} {
		for _, setting := range settings {
			if name, value, _ := strings.Cut(setting, "="); SecretLike(name, value) != want {
				t.Errorf("%s: want %v", setting, want)
			}
		}
	}
}

func TestJSON(t *testing.T) {
	for in, want := range map[string]string{
		`{"b": 1e2, "a": ["\u003c\\", "\u0063orrect-horse-77 <"]}`: `{"b": 1e2, "a": ["\u003c\\", "# <"]}`,
		`["pa\"ss <wörd>\/77"]`:                                    `["#"]`,
		`{"a": "x\nghp_` + random + `"}`:                           `{"a": "x\n#"}`,
		`{"cut": "correct-horse-77`:                                `{"cut": "#`,
		`{"clean": true}`:                                          `{"clean": true}`,
		``:                                                         ``,
	} {
		if got := string(sample().JSON([]byte(in))); got != strings.ReplaceAll(want, "#", Mark) {
			t.Errorf("%s: got %s", in, got)
		}
	}
}

func TestAStreamHoldsBackOnlyWhatMayBeASecret(t *testing.T) {
	stream := sample().Stream()
	for _, step := range [][2]string{{"It works.", "It works."}, {" Use cor", " Use "}, {"rect names, sk-", "correct names, "}, {random, ""}, {"! gh", Mark + "! "}} {
		if got := stream.Write(step[0]); got != step[1] {
			t.Errorf("after %q: got %q, want %q", step[0], got, step[1])
		}
	}
	if got := stream.Flush() + stream.Flush(); got != "gh" {
		t.Errorf("flushed %q", got)
	}
	if stream.Write("sk-"+strings.Repeat("1", maxToken)) != Mark {
		t.Error("an endless key is held without end")
	}
}

// checkLaws checks all that holds for any text, cut into pieces of any size.
func checkLaws(fail func(string, ...any), r *Redactor, s string, size func() int) {
	whole := r.String(s)
	stream, streamed := r.Stream(), ""
	for rest := s; rest != ""; {
		n := min(size(), len(rest))
		streamed, rest = streamed+stream.Write(rest[:n]), rest[n:]
	}
	streamed += stream.Flush()
	if streamed != whole {
		fail("streamed %q, whole %q", streamed, whole)
	}
	if r.String(whole) != whole || strings.Count(whole, "\n") != strings.Count(s, "\n") || strings.Contains(whole, known) {
		fail("%q became %q, then %q", s, whole, r.String(whole))
	}
	for _, raw := range []string{s, strconv.Quote(s)} {
		if got := r.JSON([]byte(raw)); json.Valid([]byte(raw)) && !json.Valid(got) {
			fail("%s became invalid: %s", raw, got)
		}
	}
}

func TestStreamingEqualsWhole(t *testing.T) {
	r := sample()
	pieces := rapid.SampledFrom([]string{known, known[:5], "correct-horse-77", "-and-more", "sk-", "ghp_", "AKIA", random, keyBegin, keyLine, keyEnd, "Ab==", "\n", `\n`, `\`, " ", "é", "x", Mark})
	property.Check(t, func(t *rapid.T) {
		s := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		checkLaws(t.Fatalf, r, s, func() int { return 1 })
		checkLaws(t.Fatalf, r, s, func() int { return rapid.IntRange(1, 50).Draw(t, "size") })
	})
}

func FuzzRedact(f *testing.F) {
	f.Add(known+" sk-"+random, uint8(0))
	f.Add(keyBegin+"\n"+keyLine+`\nAb==`+"\n"+keyEnd, uint8(6))
	f.Add(`{"a": "\u0063orrect-horse-77"}`, uint8(2))
	r := sample()
	f.Fuzz(func(t *testing.T, s string, size uint8) {
		checkLaws(t.Fatalf, r, s, func() int { return int(size) + 1 })
	})
}

func BenchmarkCleanText(b *testing.B) {
	names, _ := filepath.Glob("../text/*.go")
	var source []byte
	for _, name := range names {
		data, _ := os.ReadFile(name)
		source = append(source, data...)
	}
	r, s := sample(), strings.Repeat(string(source), 100)
	b.SetBytes(int64(len(s)))
	b.ReportAllocs()
	for b.Loop() {
		r.String(s)
	}
}
