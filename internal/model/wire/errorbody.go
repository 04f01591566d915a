package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/base/text"
)

// errorBody is an error as any host words it.
type errorBody struct {
	Error    json.RawMessage // the error itself, or its message, if wrapped
	Response json.RawMessage // likewise, in the Responses API
	Message  string
	Detail   string
	Type     string
	Code     json.RawMessage // a word or an HTTP status
	Window   int64           `json:"n_ctx"`
	Metadata struct{ Raw string }
	Details  json.RawMessage
}

// parseErrorBody unwraps an error's body. Its Message is empty if body is none.
func parseErrorBody(body []byte) errorBody {
	const maxWrappers = 3
	var r errorBody
	for range maxWrappers {
		var list []json.RawMessage
		if json.Unmarshal(body, &list) == nil && len(list) > 0 {
			body = list[0]
		}
		r = errorBody{}
		_ = json.Unmarshal(body, &r) // a field of an unexpected type spoils only itself
		body = r.Error
		if !Present(body) {
			body = r.Response
		}
		if !bytes.HasPrefix(body, []byte("{")) {
			break
		}
	}
	r.Message = cmp.Or(r.Message, r.Detail)
	if r.Message == "" {
		_ = json.Unmarshal(r.Error, &r.Message)
	}
	if r.Metadata.Raw != "" {
		r.Message += ": " + r.Metadata.Raw
	}
	return r
}

// Present reports whether a field was there, and not null.
func Present(field json.RawMessage) bool { return len(field) > 0 && string(field) != "null" }

// breaksPolicy reports whether the provider's filters stopped the request.
func (r errorBody) breaksPolicy() bool {
	return says(strings.ToLower(r.Type+" "+string(r.Code)), "_policy", "policy_violation", "content_filter") ||
		says(strings.ToLower(r.Message), "usage policy", "content filtering policy", "content management policy", "was flagged", "our safety system")
}

// status is the HTTP status that an error in mid stream stands for.
func (r errorBody) status() int {
	code := strings.Trim(string(r.Code), `"`)
	if status, err := strconv.Atoi(code); err == nil && status >= 400 && status < 600 {
		return status
	}
	word := r.Type + " " + code
	switch {
	case strings.Contains(word, "rate_limit"):
		return http.StatusTooManyRequests
	case strings.Contains(word, "authentication"), strings.Contains(word, "permission"):
		return http.StatusUnauthorized
	case strings.Contains(word, "billing"):
		return http.StatusPaymentRequired
	case says(word, "invalid", "image", "mismatch"):
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

// wait is how long the host asks us to stay away, or 0.
func (r errorBody) wait(header http.Header) time.Duration {
	after := header.Get("Retry-After")
	var untilDate time.Duration
	if date, err := http.ParseTime(after); err == nil {
		untilDate = max(0, time.Until(date))
	}
	var delay time.Duration
	var details []struct{ RetryDelay string }
	_ = json.Unmarshal(r.Details, &details) // only Gemini's are a list
	for _, d := range details {
		delay = max(delay, duration(strings.TrimSuffix(d.RetryDelay, "s"), time.Second))
	}
	return cmp.Or(duration(header.Get("Retry-After-Ms"), time.Millisecond), duration(after, time.Second), untilDate, delay, waitInWords(r.Message))
}

// waitPattern finds such as "try again in 1m30.5s" and "retry after 17 seconds".
var waitPattern = text.Pattern(`(?:again|retry) (?:in|after) ((?:[\d.]+[hm])*[\d.]+) ?(ms|milli|[hms])`)

// waitInWords reads a wait from a message, which is all that an error in mid stream has.
func waitInWords(message string) time.Duration {
	match := waitPattern().FindStringSubmatch(strings.ToLower(message))
	if match == nil {
		return 0
	}
	wait, _ := time.ParseDuration(match[1] + strings.Replace(match[2], "milli", "ms", 1))
	return wait
}

func duration(number string, unit time.Duration) time.Duration {
	const longest = 365 * 24 * time.Hour
	if n, err := strconv.ParseFloat(number, 64); err == nil && n > 0 {
		return time.Duration(min(n*float64(unit), float64(longest)))
	}
	return 0
}
