package agent

import (
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/protocol"
)

// maxMisfires counts replies in a row that could not be used.
const maxMisfires = 3

// A misfire is a reply that neither calls a tool nor ends the work.
type misfire struct {
	notice string // for the user
	advice string // for the model
	err    error  // ends the run, if that does not help
}

// misfireOf returns nil for a reply that can be used, or a fault that asking again will not mend.
func (r *run) misfireOf(reply model.Message, err error) *misfire {
	switch {
	case isFault(err, model.Truncated):
		return &misfire{"the reply reached the output limit and was dropped; asking for smaller pieces", cutOffAdvice, err}
	case err != nil || len(reply.Calls) > 0:
		return nil
	case strings.TrimSpace(reply.Text) == "":
		return &misfire{"the reply was empty; asking again", emptyAdvice,
			end(protocol.StatusFailed, "The model kept sending empty replies.")}
	case r.endsInWrittenCall(reply.Text):
		return &misfire{"the model wrote a tool call as text, so it was not run; asking again", writtenCallAdvice,
			end(protocol.StatusFailed, "The model kept writing its tool calls as text: check that its host has tool calling set up.")}
	}
	return nil
}

// writtenCall matches the start of a call in the forms that models are trained
// on, up to the tool's name.
var writtenCall = text.Pattern(`(?:<function=|<\S*invoke name="|<\|?tool_call\|?>\s*|\[TOOL_CALLS\]\s*|\{\s*"(?:name|tool)"\s*:\s*")(\w+)`)

// endsInWrittenCall leaves alone a reply that quotes a call and then goes on in words.
func (r *run) endsInWrittenCall(reply string) bool {
	bare := strings.TrimRight(reply, " \t\n`")
	if bare == "" || !strings.ContainsAny(bare[len(bare)-1:], ">}]") {
		return false
	}
	for _, match := range writtenCall().FindAllStringSubmatch(reply, -1) {
		if slices.ContainsFunc(r.request.Tools, func(t model.Tool) bool { return t.Name == match[1] }) {
			return true
		}
	}
	return false
}
