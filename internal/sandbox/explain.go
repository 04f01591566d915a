package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/sandbox/supervisor"
)

// Cause is the sandbox's likely part in a failure.
type Cause struct {
	Hint     string // empty if it had none; names the flag that helps
	Download bool   // dependencies could not be downloaded
}

// signs are how programs word what the sandbox does to them, in lower case.
type signs struct{ offline, refused, download, denied, path, dotenv *regexp.Regexp }

var knownSigns = sync.OnceValue(func() signs {
	anyOf := func(patterns ...string) *regexp.Regexp {
		return regexp.MustCompile("(?m)" + strings.Join(patterns, "|"))
	}
	return signs{
		offline: anyOf(`network is unreachable`, `enetunreach`, `eai_again`, `getaddrinfo enotfound`, `failure in name resolution`,
			`(could not|couldn't) resolve (host|proxy)`, `dial (tcp|udp):? lookup`, `dns error`, `unknownhostexception`, `nodename nor servname`,
			`(connect|socket): (permission denied|operation not permitted)`, `connect e(acces|perm)`),
		refused: anyOf(`connection refused`, `econnrefused`, `(failed to|could not|couldn't) connect`, `failed to establish a new connection`),
		// Only package managers' own words: a project's tests may well speak of downloads.
		download: anyOf(`^go: (downloading|download|module) `, `^(go: |\S+\.go:\d+:\d+: )\S+@v\S+ .*get "http`, `npm (error|err!) .*(request to|network)`,
			`err_pnpm_\w*fetch`, `corepack`, `no matching distribution found`, `failed to (fetch|download):? .?(http|\S+==)`,
			`^error: failed to (get .* as a dependency|download|load source for dependency)`, `could not transfer artifact`),
		denied: anyOf(`read-only file system`, `erofs`, `device or resource busy`),
		path:   anyOf(`[^\s"'\x60:,;()]*/[^\s"'\x60:,;()]+`),
		dotenv: anyOf(`(^|[\s"'/])\.env\b`),
	}
})

// Explain says whether the sandbox is the likely cause of a failed command's output.
func (s *Sandbox) Explain(output string) Cause {
	if s.Level() == Off {
		return Cause{}
	}
	const notTheCode = " If so, the code and its tests are not at fault: do not change them to get around it."
	output = text.Clean(text.Clip(output, maxOutput))
	sign, lower := knownSigns(), strings.ToLower(output)
	if !s.config.AllowNet {
		offline, refused := sign.offline.MatchString(lower), sign.refused.MatchString(lower)
		switch {
		case (offline || refused) && sign.download.MatchString(lower):
			return Cause{Hint: "Dependencies could not be downloaded, since the sandbox has no network. Install them first, or pass --allow-net.", Download: true}
		case offline:
			return Cause{Hint: "The sandbox has no network, which may be the cause; --allow-net gives it one." + notTheCode}
		case refused && s.support.Method == namespaces:
			return Cause{Hint: "The sandbox has a loopback of its own: a server that this command did not start is out of reach without --allow-net."}
		}
	}
	p, err := s.plan(context.Background())
	if err != nil {
		return Cause{}
	}
	if why := s.explainFiles(p, output); why != "" {
		return Cause{Hint: why + ", which may be the cause; --sandbox off lifts that." + notTheCode}
	}
	return Cause{}
}

// explainFiles holds the complaints in output against the plan.
func (s *Sandbox) explainFiles(p plan, output string) string {
	sign := knownSigns()
	for line := range strings.Lines(output) {
		lower := strings.ToLower(line)
		has := func(words ...string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lower, word) })
		}
		// Without mounts a refusal is worded like any other, so its path has to tell.
		denied, forbidden := sign.denied.MatchString(lower), s.support.Method != namespaces && has("permission denied", "not permitted", "eacces", "eperm")
		if denied && has(".git/") {
			return "The sandbox keeps .git read-only for commands"
		}
		if forbidden || has("no such file", "enoent", "not found", "cannot open", "can't open") {
			for _, path := range sign.path.FindAllString(line, 8) {
				// A line that starts with a path names the program that complains.
				if path = filepath.Clean(path); !filepath.IsAbs(path) || strings.HasPrefix(line, path) {
					continue
				}
				_, err := os.Lstat(path)
				_, ruled := p.rules[path]
				access := p.access(p.resolve(path))
				if err == nil && (access == supervisor.Hidden || access == supervisor.Scratch && !ruled) {
					return "The sandbox hides " + text.Line(path, 200)
				}
				denied = denied || forbidden && access == supervisor.Read
			}
		}
		if denied {
			return "The sandbox lets commands write only in the workspace, $TMPDIR and toolchain caches, and not to .git, hidden files or folders on the PATH"
		}
	}
	if s.Level() == Full && sign.dotenv.MatchString(output) {
		for path, access := range p.rules {
			if access == supervisor.Hidden && strings.HasPrefix(filepath.Base(path), ".env") {
				return "The sandbox hides the content of .env files"
			}
		}
	}
	return ""
}
