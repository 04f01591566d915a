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
	"github.com/helixcoder/helix/internal/toolchain"
)

// Cause is the sandbox's likely part in a failure.
type Cause struct {
	Hint     string // empty if it had none; names the flag that helps
	Download bool   // dependencies could not be downloaded
}

// signs are how programs word what the sandbox does to them, in lower case.
type signs struct{ offline, refused, download, readOnly, path, dotenv *regexp.Regexp }

var knownSigns = sync.OnceValue(func() signs {
	anyOf := func(patterns ...string) *regexp.Regexp {
		return regexp.MustCompile("(?m)" + strings.Join(patterns, "|"))
	}
	return signs{
		offline: anyOf(`network is unreachable`, `enetunreach`, `eai_again`, `getaddrinfo enotfound`, `failure in name resolution`,
			`(could not|couldn't) resolve (host|proxy)`, `dial (tcp|udp):? lookup`, `dns error`, `unknownhostexception`, `nodename nor servname`,
			`(connect|socket): (permission denied|operation not permitted)`, `connect e(acces|perm)`),
		refused:  anyOf(`connection refused`, `econnrefused`, `(failed to|could not|couldn't) connect`, `failed to establish a new connection`),
		download: anyOf(toolchain.DownloadSigns()...),
		readOnly: anyOf(`read-only file system`, `erofs`, `device or resource busy`),
		path:     anyOf(`[^\s"'\x60:,;()]*/[^\s"'\x60:,;()]+`),
		dotenv:   anyOf(`(^|[\s"'/])\.env\b`),
	}
})

// Explain says whether the sandbox is the likely cause of a failed command's output.
func (s *Sandbox) Explain(output string) Cause {
	if s.Level() == Off {
		return Cause{}
	}
	const notTheCode = " If so, the code and its tests are not at fault: do not change them to get around it."
	output = text.Clean(text.Clip(output, maxOutput))
	sign := knownSigns()
	lower := strings.ToLower(output)
	if !s.config.AllowNet {
		offline := sign.offline.MatchString(lower)
		refused := sign.refused.MatchString(lower)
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
	for line := range strings.Lines(output) {
		if why := s.explainLine(p, line); why != "" {
			return why
		}
	}
	if s.Level() == Full && knownSigns().dotenv.MatchString(output) {
		for path, access := range p.rules {
			if access == supervisor.Hidden && strings.HasPrefix(filepath.Base(path), ".env") {
				return "The sandbox hides the content of .env files"
			}
		}
	}
	return ""
}

func (s *Sandbox) explainLine(p plan, line string) string {
	lower := strings.ToLower(line)
	readOnly := knownSigns().readOnly.MatchString(lower)
	if readOnly && strings.Contains(lower, ".git/") {
		return "The sandbox keeps .git read-only for commands"
	}
	// Without mounts a refusal is worded like any other, so its path has to tell.
	forbidden := s.support.Method != namespaces && containsAny(lower, "permission denied", "not permitted", "eacces", "eperm")
	missing := containsAny(lower, "no such file", "enoent", "not found", "cannot open", "can't open")
	if forbidden || missing {
		for _, path := range pathsIn(line) {
			if p.conceals(path) {
				return "The sandbox hides " + text.Line(path, 200)
			}
			if forbidden && p.access(p.resolve(path)) == supervisor.Read {
				readOnly = true
			}
		}
	}
	if readOnly {
		return "The sandbox lets commands write only in the workspace, $TMPDIR and toolchain caches, and not to .git, hidden files or folders on the PATH"
	}
	return ""
}

// pathsIn returns the absolute paths that a line complains of.
func pathsIn(line string) (paths []string) {
	for _, path := range knownSigns().path.FindAllString(line, 8) {
		path = filepath.Clean(path)
		// A line that starts with a path names the program that complains.
		if filepath.IsAbs(path) && !strings.HasPrefix(line, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// conceals reports whether path exists, but not for commands.
func (p plan) conceals(path string) bool {
	if _, err := os.Lstat(path); err != nil {
		return false
	}
	access := p.access(p.resolve(path))
	belowScratch := access == supervisor.Scratch && !p.hasRule(path)
	return access == supervisor.Hidden || belowScratch
}

func containsAny(s string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(s, word) })
}
