package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/base/environ"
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
type signs struct{ offline, refused, download, readOnly, forbidden, terminal, unixSocket, socket, unset, path, word *regexp.Regexp }

var knownSigns = sync.OnceValue(func() signs {
	anyOf := func(patterns ...string) *regexp.Regexp {
		return regexp.MustCompile("(?m)" + strings.Join(patterns, "|"))
	}
	return signs{
		offline: anyOf(`network is unreachable`, `enetunreach`, `eai_again`, `getaddrinfo enotfound`, `failure in name resolution`,
			`(could not|couldn't) resolve (host|proxy)`, `dial (tcp|udp):? lookup`, `dns error`, `unknownhostexception`, `nodename nor servname`,
			`(connect|socket): (permission denied|operation not permitted)`, `connect e(acces|perm)`, `^(wget|curl): failed to fetch `),
		refused:    anyOf(`connection refused`, `econnrefused`, `(failed to|could not|couldn't) connect`, `failed to establish a new connection`),
		download:   anyOf(toolchain.DownloadSigns()...),
		readOnly:   anyOf(`read-only file system`, `erofs`, `device or resource busy`),
		forbidden:  anyOf(`permission denied`, `not permitted`, `eacces`, `eperm`),
		terminal:   anyOf(`out of pty`, `/dev/ptmx`, `(open|fork)pty`, `posix_openpt`),
		unixSocket: anyOf(`multiprocessing[/.]`, `af_unix`, `unix ?(domain|socket|server)`, `(dial|listen) unix`, `\.sock\b`),
		socket:     anyOf(`socket`, `\.connect\(`, `urlopen`, `establish a new connection`),
		unset:      anyOf(`not (set|defined|present|found)`, `unset`, `undefined`, `unbound`, `missing`, `required`, `must be`, `keyerror`, `empty`),
		path:       anyOf(`[^\s"'‘’“”\x60:,;()]*/[^\s"'‘’“”\x60:,;()]+`),
		word:       anyOf(`\w+`),
	}
})

const notTheCode = " If so, the code and its tests are not at fault: do not change them to get around it."

// Explain says whether the sandbox is the likely cause of a failed command's output.
func (s *Sandbox) Explain(output string) Cause {
	if s.Level() == Off {
		return Cause{}
	}
	output = text.Clean(text.Clip(output, maxOutput))
	lower := strings.ToLower(output)
	why := s.explainPartial(lower)
	if why == "" {
		if cause := s.explainNetwork(lower); cause.Hint != "" {
			return cause
		}
		why = s.explainFiles(output)
	}
	if why == "" {
		return Cause{}
	}
	return Cause{Hint: why + ", which may be the cause; --sandbox off lifts that." + notTheCode}
}

// explainPartial names what the full sandbox allows and the partial one cannot:
// it could not tell a command's own terminals and sockets from the user's.
func (s *Sandbox) explainPartial(lower string) string {
	sign := knownSigns()
	forbidden := sign.forbidden.MatchString(lower)
	switch {
	case s.Level() != Partial:
		return ""
	case sign.terminal.MatchString(lower):
		return "The partial sandbox lets commands open no terminal"
	case forbidden && s.support.Landlock < supervisor.LandlockUnixSockets && sign.unixSocket.MatchString(lower):
		return "The partial sandbox lets commands open no Unix socket on this kernel"
	}
	return ""
}

func (s *Sandbox) explainNetwork(lower string) Cause {
	sign := knownSigns()
	offline := sign.offline.MatchString(lower)
	refused := sign.refused.MatchString(lower)
	socketForbidden := sign.forbidden.MatchString(lower) && sign.socket.MatchString(lower)
	switch {
	case s.config.AllowNet:
		return Cause{}
	case (offline || refused) && sign.download.MatchString(lower):
		return Cause{Hint: "Dependencies could not be downloaded, since the sandbox has no network. Install them first, or pass --allow-net.", Download: true}
	case s.Level() == Partial && (offline || socketForbidden):
		return Cause{Hint: "The partial sandbox has no network, no UDP, and no way to a server on a fixed port, even the command's own. That may be the cause; --allow-net lifts it." + notTheCode}
	case offline:
		return Cause{Hint: "The sandbox has no network, which may be the cause; --allow-net gives it one." + notTheCode}
	case refused && s.support.Method == namespaces:
		return Cause{Hint: "The sandbox has a loopback of its own: a server that was started outside it is out of reach without --allow-net."}
	}
	return Cause{}
}

// explainFiles holds the complaints in output against the plan.
func (s *Sandbox) explainFiles(output string) string {
	p, err := s.plan(context.Background())
	if err != nil {
		return ""
	}
	for line := range strings.Lines(output) {
		if why := s.explainLine(p, line); why != "" {
			return why
		}
	}
	if s.Level() != Full {
		return ""
	}
	if missed := missedFiles(p, p.resolve(s.config.Workspace), output); len(missed) > 0 {
		return "The sandbox hides the content of " + text.Line(text.List(missed, 3), 300)
	}
	return ""
}

// missedFiles returns the hidden files of the workspace that a failed command
// seems to have needed. They look empty, so no error says that they are hidden:
// the output names the file, or says that a variable which it sets is missing.
func missedFiles(p plan, workspace, output string) (missed []string) {
	sign := knownSigns()
	unset := map[string]bool{}
	for line := range strings.Lines(output) {
		if sign.unset.MatchString(strings.ToLower(line)) {
			for _, word := range sign.word.FindAllString(line, -1) {
				unset[word] = true
			}
		}
	}
	for _, rule := range p.sorted() {
		name, inside := strings.CutPrefix(rule.Path, workspace+"/")
		if !inside || rule.Access != supervisor.Hidden {
			continue
		}
		if isFolder(rule.Path) {
			name += "/"
		}
		needed := mentions(output, name)
		if environ.IsDotenv(filepath.Base(name)) {
			needed = mentions(output, ".env") || slices.ContainsFunc(variablesIn(rule.Path), func(v string) bool { return unset[v] })
		}
		if needed {
			missed = append(missed, name)
		}
	}
	return missed
}

// mentions reports whether a word of output, or a part of a path in it, starts with name.
func mentions(output, name string) bool {
	return containsAny(" "+output, " "+name, "\n"+name, "/"+name, `"`+name, "'"+name)
}

func (s *Sandbox) explainLine(p plan, line string) string {
	lower := strings.ToLower(line)
	readOnly := knownSigns().readOnly.MatchString(lower)
	if readOnly && strings.Contains(lower, ".git/") {
		return "The sandbox keeps .git read-only for commands"
	}
	// Without mounts a refusal is worded like any other, so its path has to tell.
	forbidden := s.support.Method != namespaces && knownSigns().forbidden.MatchString(lower)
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
