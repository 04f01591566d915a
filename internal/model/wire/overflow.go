package wire

import (
	"net/http"
	"strconv"

	"github.com/helixcoder/helix/internal/base/text"
)

const fixOverflow = "start a new session, or use a model with a larger window"

// overflows reports whether an error says that the conversation is too long.
// Each host has its own sentence, but all name a size and call it too much.
func overflows(status int, words string) bool {
	// "Request too large" is also said of a limit on tokens per minute, which no wait would lift.
	if status == http.StatusRequestEntityTooLarge || says(words, "request too large", "request_too_large", "context_length_exceeded", "prompt is too long") {
		return true
	}
	aboutRate := status == http.StatusTooManyRequests || says(words, "rate limit", "rate_limit", "per minute", "quota", "credit")
	aboutOneField := says(words, "string too long") || NamesOutputLimit(words) && !says(words, "context", "input", "prompt")
	namesSize := sizePattern().MatchString(words)
	tooMuch := says(words, "exceed", "too long", "too large", "too many", "too_many", "longer than", "larger than", "greater than",
		"maximum", "overflow", "reduce", "range of")
	return namesSize && tooMuch && !aboutRate && !aboutOneField
}

var sizePattern = text.Pattern(`context[ _](length|window|size|limit)|token limit|too many tokens|length of (all |the )?(input )?messages|` +
	`(prompt|input|conversation|messages?)[ _](is |are )?(token|length|too l)`)

// windowPattern finds the limit in the overflows that name it.
var windowPattern = text.Pattern(`(?:tokens > |\d \+ \d+ > |tokens allowed \(?|(?:context|prompt) (?:length|size|window)(?: is | \(|: | of only | of )|` +
	`configured limit of |limit is |token limit: |\(tpm\): limit )(\d+)\b`)

// windowIn returns the model's window in tokens, or 0 if words do not say.
func windowIn(words string) int64 {
	match := windowPattern().FindStringSubmatch(words)
	if match == nil {
		return 0
	}
	window, _ := strconv.ParseInt(match[1], 10, 32)
	return window
}
