package outside

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/helixcoder/helix/protocol"
)

// A preset starts one program with nobody to ask, and with a home of its own, so
// that the user's settings, memories and logins play no part. Its own sandbox is
// turned off, since it is inside Helix's.
type preset struct {
	name         string
	provider     string // empty if it takes any
	instructions string // empty for AGENTS.md
	reportsCost  bool
	hasBudget    bool
	noEffort     bool
	launch       func(start) Launch
}

// start is what a preset's command is made from.
type start struct {
	protocol.Options
	host, home string
}

var presets = [...]preset{
	{name: "claude", provider: "anthropic", instructions: "CLAUDE.md", reportsCost: true, hasBudget: true, launch: claude},
	{name: "codex", provider: "openai", launch: codex},
	{name: "gemini", provider: "google", instructions: "GEMINI.md", noEffort: true, launch: gemini},
	{name: "opencode", reportsCost: true, launch: opencode},
	{name: "pi", reportsCost: true, launch: pi},
}

// Presets lists their names.
func Presets() (names []string) {
	for _, p := range presets {
		names = append(names, p.name)
	}
	return names
}

// flag adds an option, unless its value is empty.
func (l *Launch) flag(name, value string) {
	if value != "" {
		l.Argv = append(l.Argv, name, value)
	}
}

func claude(s start) Launch {
	l := Launch{
		Argv: strings.Fields("claude --print --output-format stream-json --verbose --permission-mode bypassPermissions"),
		// Without IS_SANDBOX it refuses that mode to root, which most containers run as.
		Env: []string{"CLAUDE_CONFIG_DIR=" + s.home, "IS_SANDBOX=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
	}
	l.flag("--model", s.Model)
	l.flag("--effort", s.Effort)
	if s.MaxCost > 0 {
		l.flag("--max-budget-usd", fmt.Sprint(s.MaxCost))
	}
	return l
}

func codex(s start) Launch {
	// Its built-in provider takes neither the key nor the host from the usual variables.
	const settings = `model_provider = "eval"
check_for_update_on_startup = false
analytics.enabled = false
model_providers.eval = { name = "OpenAI", base_url = %s, env_key = "OPENAI_API_KEY", wire_api = "responses" }
`
	l := Launch{
		Argv: strings.Fields("codex exec --json --skip-git-repo-check --dangerously-bypass-approvals-and-sandbox"),
		// It sets up no apply_patch command if its home is below TMPDIR, as the copy is.
		Env:   []string{"CODEX_HOME=" + s.home, "TMPDIR=/var/tmp"},
		Files: map[string]string{"config.toml": fmt.Sprintf(settings, quote(cmp.Or(s.host, "https://api.openai.com/v1")))},
	}
	l.flag("--model", s.Model)
	if s.Effort != "" {
		l.flag("--config", "model_reasoning_effort="+quote(s.Effort))
	}
	return l
}

func gemini(s start) Launch {
	const settings = `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "general": {"enableAutoUpdate": false}, "privacy": {"usageStatisticsEnabled": false}}`
	l := Launch{
		Argv:  strings.Fields("gemini --yolo --output-format json"),
		Env:   []string{"GEMINI_CLI_HOME=" + s.home, "GEMINI_CLI_TRUST_WORKSPACE=true"},
		Files: map[string]string{".gemini/settings.json": settings},
	}
	l.flag("--model", s.Model)
	return l
}

func opencode(s start) Launch {
	// Its versions differ in the flag that approves everything, but not in this setting.
	settings := `"permission": "allow", "autoupdate": false, "share": "disabled"`
	if s.host != "" {
		version := map[string]string{"anthropic": "/v1", "google": "/v1beta"}[s.Provider]
		settings += fmt.Sprintf(`, "provider": {%s: {"options": {"baseURL": %s}}}`, quote(s.Provider), quote(strings.TrimRight(s.host, "/")+version))
	}
	l := Launch{
		Argv: []string{"opencode", "run", "--format", "json", "--model", s.Provider + "/" + s.Model},
		Env:  []string{"OPENCODE_CONFIG_CONTENT={" + settings + "}"},
	}
	for _, kind := range []string{"CONFIG", "DATA", "STATE", "CACHE"} {
		l.Env = append(l.Env, "XDG_"+kind+"_HOME="+filepath.Join(s.home, strings.ToLower(kind)))
	}
	l.flag("--variant", s.Effort)
	return l
}

func pi(s start) Launch {
	l := Launch{
		Argv: []string{"pi", "--print", "--mode", "json", "--provider", s.Provider, "--model", s.Model},
		Env:  []string{"PI_CODING_AGENT_DIR=" + s.home, "PI_OFFLINE=1", "PI_TELEMETRY=0"},
	}
	if s.host != "" {
		version := map[string]string{"google": "/v1beta"}[s.Provider]
		host := quote(strings.TrimRight(s.host, "/") + version)
		l.Files = map[string]string{"models.json": fmt.Sprintf(`{"providers": {%s: {"baseUrl": %s}}}`, quote(s.Provider), host)}
	}
	ownWords := map[string]string{"none": "off", "max": "xhigh"}
	l.flag("--thinking", cmp.Or(ownWords[s.Effort], s.Effort))
	return l
}

// quote writes a string for JSON and TOML alike.
func quote(s string) string {
	quoted, _ := json.Marshal(s) // strings always encode
	return string(quoted)
}
