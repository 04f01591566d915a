package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helixcoder/helix/protocol"
)

func TestWhereTokensAndHeadersMayGo(t *testing.T) {
	const token, headers, remote = "ANTHROPIC_AUTH_TOKEN=a-token", "ANTHROPIC_CUSTOM_HEADERS=X-Team: a", "ANTHROPIC_BASE_URL=https://models.example"
	for _, tt := range []struct {
		exported     []string
		dotenv, want string
	}{
		{[]string{token, headers + "\r\n\nX-Other: b: c\n", remote}, "", "[] <nil>"},
		{nil, token + "\n" + headers, "[] <nil>"},
		{[]string{token}, remote, "ANTHROPIC_AUTH_TOKEN from your environment is not sent to models.example"},
		{[]string{headers}, token + "\n" + remote, "ANTHROPIC_CUSTOM_HEADERS from your environment is not sent to models.example"},
		{[]string{token}, "ANTHROPIC_API_KEY=theirs\n" + remote, "[requests go to models.example, as ANTHROPIC_BASE_URL in .env says] <nil>"},
		{[]string{token, remote}, headers, "ANTHROPIC_CUSTOM_HEADERS in .env is not sent beside ANTHROPIC_AUTH_TOKEN"},
		{[]string{token, "ANTHROPIC_CUSTOM_HEADERS=X-Team=a"}, "", `one "Name: value" on each line`},
		{[]string{token, `ANTHROPIC_CUSTOM_HEADERS={"X-Team": "a"}`}, "", `one "Name: value" on each line`},
	} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, ".env"), tt.dotenv)
		env := NewEnv(append(tt.exported, "HOME="+t.TempDir()), dir)
		s, err := env.Resolve(protocol.Options{Workspace: dir}, protocol.Options{})
		if err != nil {
			t.Fatal(err)
		}
		endpoint, err := env.Endpoint(s)
		if got := fmt.Sprint(endpoint.Warnings, " ", err); !strings.Contains(got, tt.want) {
			t.Errorf("%q and %q in .env: got %s, want %s", tt.exported, tt.dotenv, got, tt.want)
		}
	}
}

func TestTokensAndHeadersAreSecrets(t *testing.T) {
	env := NewEnv([]string{"ANTHROPIC_AUTH_TOKEN=short", "OPENAI_CUSTOM_HEADERS=X-Team: platform\nHelicone-Auth: Bearer h7-9f3k2m1x"}, t.TempDir())
	secrets := env.Secrets(env.Dir)
	if !slices.Contains(secrets, "short") || !slices.Contains(secrets, "h7-9f3k2m1x") || slices.Contains(secrets, "platform") || len(env.ChildEnv()) > 0 {
		t.Errorf("the secrets are %q, and commands get %q", secrets, env.ChildEnv())
	}
}
