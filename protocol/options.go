package protocol

import (
	"fmt"
	"time"
)

// Options are the options of `helix run`, and the params of
// [MethodSessionCreate]. A zero field takes the engine's default.
type Options struct {
	Workspace string `json:"workspace,omitempty"`
	// Responder is whether anyone answers gates. If false, each denies at once.
	// Unset means true.
	Responder *bool `json:"responder,omitempty"`
	// Session reopens a stored session, and Continue the workspace's latest.
	Session  string `json:"session,omitempty"`
	Continue bool   `json:"continue,omitempty"`
	// Ephemeral keeps nothing of the session once it is closed.
	Ephemeral bool `json:"ephemeral,omitempty"`
	// Interactive skips the tests in a run that changed nothing.
	Interactive bool `json:"interactive,omitempty"`

	Provider string `json:"provider,omitempty"`
	Model    string `json:"model,omitempty"`
	BaseURL  string `json:"base_url,omitempty"`
	Effort   string `json:"effort,omitempty"`
	// Escalate lists the models that take over when a run would end as failed,
	// each as key=value pairs of provider, model and effort.
	Escalate []string `json:"escalate,omitempty"`
	// Prices and MCPConfig are paths on the engine's machine.
	Prices    string `json:"prices,omitempty"`
	MCPConfig string `json:"mcp_config,omitempty"`
	// Instructions is the path of a file that stands in for the AGENTS.md at the
	// top of the workspace.
	Instructions string `json:"instructions,omitempty"`
	// Image lists images for the first prompt: data URLs, such as
	// data:image/png;name=shot.png;base64,…, or paths on the engine's machine.
	// A served engine takes only data URLs.
	Image []string `json:"image,omitempty"`

	Test           string   `json:"test,omitempty"`
	QuickTest      string   `json:"quick_test,omitempty"`
	Format         string   `json:"format,omitempty"`
	TestTimeout    Duration `json:"test_timeout,omitempty"`
	NoTest         bool     `json:"no_test,omitempty"`
	NoBaseline     bool     `json:"no_baseline,omitempty"`
	AllowTestEdits bool     `json:"allow_test_edits,omitempty"`
	KnownFailures  bool     `json:"known_failures,omitempty"`
	// TestReport is a glob of the JUnit files that Test writes, relative to the workspace.
	TestReport string `json:"test_report,omitempty"`
	// MayChange names tests or their files, with *, whose originals may fail or go.
	MayChange []string `json:"may_change,omitempty"`
	// Base is a git revision. A session that has one needs no model, and takes
	// [MethodRunVerify] in place of [MethodRunStart].
	Base string `json:"base,omitempty"`

	MaxIters int      `json:"max_iters,omitempty"`
	MaxCost  float64  `json:"max_cost,omitempty"`
	Timeout  Duration `json:"timeout,omitempty"`

	ReadOnly  bool     `json:"read_only,omitempty"`
	AllowExec bool     `json:"allow_exec,omitempty"`
	AllowNet  bool     `json:"allow_net,omitempty"`
	Autonomy  bool     `json:"autonomy,omitempty"`
	Allow     []string `json:"allow,omitempty"`
	Deny      []string `json:"deny,omitempty"`
	Sandbox   string   `json:"sandbox,omitempty"`
	// Hide lists absolute paths that sandboxed commands cannot read, and Expose
	// those below them that stay readable.
	Hide   []string `json:"hide,omitempty"`
	Expose []string `json:"expose,omitempty"`
}

// Duration is a [time.Duration] that travels as text, such as "90s" or "10m".
type Duration time.Duration

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed < 0 {
		return fmt.Errorf("%q is not a duration: give a number and a unit, such as 90s or 10m", text)
	}
	*d = Duration(parsed)
	return nil
}
