package config

import (
	"fmt"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/model/providers"
	"github.com/helixcoder/helix/protocol"
)

const (
	// maxIters is the most iterations that a run may be given.
	maxIters           = 6
	maxEscalations     = 5
	defaultMaxIters    = 4
	defaultTestTimeout = 10 * time.Minute
)

// table has a row for each field of [protocol.Options], in the order of --help.
// It drives the flags, the config files, the checks and both ceilings: see [option].
var table = []row{
	option[string]{name: "workspace", path: true, served: open[string], worker: open[string]},
	option[*bool]{name: "responder", served: open[*bool], worker: open[*bool]},
	option[bool]{name: "ephemeral", served: open[bool], worker: open[bool]},
	option[bool]{name: "interactive", served: open[bool], worker: open[bool]},
	option[[]string]{name: "hide", worker: open[[]string]}, // a served client could hide the tests
	option[[]string]{name: "expose", worker: operatorsOwn[[]string]},

	option[string]{
		name: "provider", help: "anthropic (default), google or openai",
		flags: AgentFlags, inFile: true, choices: providerNames(), check: checkProvider,
		served: openUnlessGiven, worker: open[string],
	},
	option[string]{
		name: "model", help: "the model's `id` (default: by provider)",
		flags: AgentFlags, inFile: true,
		served: open[string], worker: open[string],
	},
	option[string]{
		name: "base_url", help: "the `URL` of an OpenAI-compatible host",
		flags: AgentFlags | WorkerFlags, inFile: true, check: checkURL,
		worker: operatorsOwn[string],
	},
	option[string]{
		name: "effort", help: "how hard the model thinks: " + strings.Join(providers.Efforts, ", "),
		flags: AgentFlags, inFile: true, choices: providers.Efforts, check: checkEffort,
		served: open[string], worker: open[string],
	},
	option[[]string]{
		name: "escalate", help: "if the run would fail, start afresh with this `spec`, such as model=claude-opus-4-8,effort=high",
		flags: AgentFlags, inFile: true, check: checkEscalations,
		served: atOpenProviders, worker: open[[]string],
	},
	option[string]{
		name: "prices", help: "a JSON `file` of prices, over the built-in table",
		flags: AgentFlags | WorkerFlags, inFile: true, path: true,
		worker: operatorsOwn[string],
	},
	option[string]{
		name: "instructions", help: "a `file` to use in place of the repository's AGENTS.md",
		flags: AgentFlags, inFile: true, path: true,
		worker: operatorsOwn[string], // a job carries the text itself
	},
	option[[]string]{
		name: "image", help: "show the model this PNG, JPEG, GIF or WebP `file` with the prompt",
		flags: AgentFlags, inFile: true, path: true,
		served: onlyInline, worker: onlyInline,
	},

	option[string]{
		name: "test", help: "the `command` that verifies a change (default: detected)",
		flags: AgentFlags | VerifyFlags | TrialFlags, inFile: true, check: checkCommand,
		served: asConfigured, worker: open[string],
	},
	option[string]{
		name: "quick_test", help: "a faster `command` that must pass before --test runs",
		flags: AgentFlags | VerifyFlags, inFile: true, check: checkCommand,
		served: asConfigured, worker: open[string],
	},
	option[string]{
		name: "format", help: "a `command` that formats the changed files before each verify",
		flags: AgentFlags, inFile: true, check: checkCommand,
		served: asConfigured, worker: open[string],
	},
	option[string]{
		name: "test_report", help: "a `glob` of the JUnit XML files that the test command writes",
		flags: AgentFlags | VerifyFlags, inFile: true, check: checkReport,
		served: asConfigured, worker: open[string],
	},
	option[protocol.Duration]{
		name: "test_timeout", help: fmt.Sprintf("how long the tests may take (default %.0fm)", defaultTestTimeout.Minutes()),
		flags: AgentFlags | VerifyFlags | TrialFlags, inFile: true, fallback: protocol.Duration(defaultTestTimeout),
		served: atMost[protocol.Duration], worker: open[protocol.Duration],
	},
	option[bool]{
		name: "no_test", help: "do not verify",
		flags:  AgentFlags,
		served: open[bool], worker: open[bool],
	},
	option[bool]{
		name: "no_baseline", help: "do not run the tests before the first change",
		flags:  AgentFlags | VerifyFlags,
		worker: open[bool],
	},
	option[bool]{
		name: "allow_test_edits", help: "accept changes that weaken or remove tests",
		flags:  AgentFlags | VerifyFlags,
		worker: open[bool],
	},
	option[[]string]{
		name: "may_change", help: "accept that the original of this `test` or test file fails or goes; * matches anything",
		flags: AgentFlags | VerifyFlags, check: checkPatterns,
		worker: open[[]string],
	},
	option[string]{
		name: "base", help: "the git `revision` that the change started from (default HEAD)",
		flags:  VerifyFlags,
		served: open[string], worker: operatorsOwn[string],
	},
	option[bool]{
		name: "known_failures", help: "accept tests that were failing already",
		flags:  AgentFlags | VerifyFlags,
		worker: open[bool],
	},

	option[int]{
		name: "max_iters", help: fmt.Sprintf("rounds of work and verify, 1 to %d (default %d)", maxIters, defaultMaxIters),
		flags: AgentFlags, inFile: true, fallback: defaultMaxIters, check: checkIterations,
		served: atMost[int], worker: open[int],
	},
	option[float64]{
		name: "max_cost", help: "stop a run once it has cost this many `USD`",
		flags: AgentFlags, inFile: true, check: checkAmount,
		served: atMost[float64], worker: open[float64],
	},
	option[protocol.Duration]{
		name: "timeout", help: "stop a run after this long",
		flags:  AgentFlags,
		served: atMost[protocol.Duration], worker: open[protocol.Duration],
	},

	option[bool]{
		name: "read_only", help: "for questions: no writes, commands or tests",
		flags:  AgentFlags | SkillFlags,
		served: open[bool], worker: open[bool],
	},
	option[bool]{
		name: "allow_exec", help: "let the model run commands",
		flags:  AgentFlags | SkillFlags | WorkerFlags,
		worker: ifGranted,
	},
	option[bool]{
		name: "allow_net", help: "let commands and the http skill use the network",
		flags:  AgentFlags | VerifyFlags | SkillFlags | TrialFlags | WorkerFlags,
		worker: ifGranted,
	},
	option[[]string]{
		name: "allow", help: "approve what fits this `rule`, such as write or 'exec.run(go test *)'",
		flags: AgentFlags | SkillFlags, inFile: true, addsUp: true,
		served: alreadyAllowed, worker: open[[]string],
	},
	option[[]string]{
		name: "deny", help: "refuse what fits this `rule`, such as 'read(secrets/**)'",
		flags: AgentFlags | SkillFlags, inFile: true, addsUp: true,
		served: addedToLimit, worker: open[[]string],
	},
	option[string]{
		name: "mcp_config", help: "a JSON `file` of MCP servers",
		flags: AgentFlags | SkillFlags | WorkerFlags, inFile: true, path: true,
		worker: operatorsOwn[string],
	},
	option[bool]{
		name: "autonomy", help: "approve every gate; denials still hold",
		flags:  AgentFlags,
		worker: open[bool],
	},
	option[string]{
		name: "sandbox", help: "auto (default), require or off",
		flags: AgentFlags | VerifyFlags | TrialFlags | WorkerFlags, choices: sandboxModes, check: checkSandbox,
		served: noWeakerSandbox, worker: requiredOrOwnSandbox,
	},

	option[bool]{
		name: "continue", help: "go on with the workspace's latest session",
		flags:  SessionFlags,
		served: open[bool], worker: operatorsOwn[bool],
	},
	option[string]{
		name: "session", help: "go on with the session of this `id`",
		flags:  SessionFlags,
		served: open[string], worker: operatorsOwn[string],
	},
}

func providerNames() (names []string) {
	for _, p := range providers.All {
		names = append(names, p.Name)
	}
	return names
}
