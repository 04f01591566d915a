package hooks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"

	"github.com/helixcoder/helix/helm/skills/exec"
)

const noReason = "it gave no reason"

// reply is what a hook may print.
type reply struct {
	Continue   *bool  `json:"continue"`
	StopReason string `json:"stopReason"`
	Message    string `json:"systemMessage"`
	Decision   string `json:"decision"`
	Reason     string `json:"reason"`
	Specific   struct {
		Context  string          `json:"additionalContext"`
		Decision string          `json:"permissionDecision"`
		Reason   string          `json:"permissionDecisionReason"`
		Input    json.RawMessage `json:"updatedInput"`
	} `json:"hookSpecificOutput"`
}

func (r reply) halts() bool { return r.Continue != nil && !*r.Continue }

// missingScript is what dash and Python say of one. They end with code 2, as a refusal does.
var missingScript = text.Pattern(`^\S*(sh: 0|[Pp]ython[\d.]*): (?i:can't|cannot) open `)

// readReply returns what a hook said, and an error too if it is broken.
func readReply(event string, result exec.Result) (said reply, err error) {
	stdout := strings.TrimSpace(result.Stdout)
	switch {
	case strings.HasPrefix(stdout, "{"):
		if json.Unmarshal([]byte(stdout), &said) != nil {
			err = errors.New("its output starts with { but is not the JSON that a hook answers with")
		}
	case result.ExitCode == 0 && (event == SessionStart || event == UserPromptSubmit):
		said.Specific.Context = stdout
	}
	switch {
	case result.ExitCode == 2 && event != SessionStart && !missingScript().MatchString(result.Stderr):
		said.Decision = "block"
		said.Reason = cmp.Or(strings.TrimSpace(result.Stderr), said.Reason)
		return said, nil
	case result.ExitCode != 0:
		return said, fmt.Errorf("exit code %d", result.ExitCode)
	}
	return said, err
}

// add takes no notice of an approval: a hook may be a script that the model can edit.
func (a *Answer) add(said reply, safe func(string) string) {
	decision := said.Specific.Decision
	if said.halts() || said.Decision == "block" || decision == "deny" {
		reason := safe(cmp.Or(said.Reason, said.Specific.Reason, said.StopReason))
		a.Objection = paragraphs(a.Objection, cmp.Or(reason, noReason))
	}
	a.Context = paragraphs(a.Context, safe(said.Specific.Context))
	a.Ask = a.Ask || decision == "ask"
	if bytes.HasPrefix(said.Specific.Input, []byte("{")) {
		a.Input = said.Specific.Input
	}
}

func paragraphs(earlier, next string) string {
	return strings.TrimSpace(earlier + "\n\n" + next)
}
