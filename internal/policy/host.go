package policy

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
)

// A hostPattern is a host name in lower case, a space and a port. Both may hold a *.
type hostPattern string

func parseHost(s string) (hostPattern, error) {
	if !strings.Contains(s, "://") {
		s = "https://" + s
	}
	u, err := url.Parse(s)
	if err != nil || !isBareHost(u) {
		return "", errors.New("it can be narrowed only to a host, such as example.com, *.example.com or localhost:8080")
	}
	return hostPattern(address(u, "*")), nil
}

func isBareHost(u *url.URL) bool {
	hasPath := strings.Trim(u.Path, "/*") != ""
	return u.Hostname() != "" && u.User == nil && u.RawQuery == "" && !hasPath
}

func (p hostPattern) matches(rawURL string) bool {
	u, err := url.Parse(rawURL)
	if err != nil || u.Hostname() == "" {
		return false
	}
	port := "443"
	if u.Scheme == "http" {
		port = "80"
	}
	return matchWord(string(p), address(u, port))
}

func address(u *url.URL, defaultPort string) string {
	return strings.TrimSuffix(strings.ToLower(u.Hostname()), ".") + " " + cmp.Or(u.Port(), defaultPort)
}
