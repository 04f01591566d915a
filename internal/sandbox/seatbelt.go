package sandbox

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/sandbox/supervisor"
)

const seatbeltProgram = "/usr/bin/sandbox-exec"

// In a profile the last rule that matches decides. The system's services would
// start programs outside the sandbox, so the ways to ask them are closed. The
// kernel grants the pty extension only for terminals that the command opened.
const seatbeltBase = `(version 1)
(allow default)
(deny file-write* network* appleevent-send lsopen job-creation signal)
(allow signal (target same-sandbox))
(allow file-write* (literal "/dev/null" "/dev/zero" "/dev/tty" "/dev/ptmx" "/dev/dtracehelper") (subpath "/dev/fd"))
(allow file-write* (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
`

// A test's server may bind to every address, since only the loopback reaches it.
const seatbeltLoopback = `(allow network-bind (local ip "*:*"))
(allow network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
`

const seatbeltNetwork = `(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
`

// seatbeltArgv wraps a command for macOS. Paths are passed as parameters, so
// that none of their characters can become part of the profile.
func seatbeltArgv(spec supervisor.Spec, rules []supervisor.Rule, network bool) []string {
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	if network {
		profile.WriteString(seatbeltNetwork)
	} else {
		profile.WriteString(seatbeltLoopback)
	}
	argv := []string{seatbeltProgram}
	for i, rule := range rules {
		argv = append(argv, fmt.Sprintf("-DP%d=%s", i, rule.Path))
		lines := map[supervisor.Access]string{
			supervisor.Read:   "(allow file-read-data %[1]s)\n(deny file-write* %[1]s)\n",
			supervisor.Write:  "(allow file-read-data file-write* network-bind network-inbound network-outbound %[1]s)\n(deny file-write-unlink (literal %[2]s))\n",
			supervisor.Hidden: "(deny file-read-data file-write* %[1]s)\n",
		}[rule.Access]
		param := fmt.Sprintf(`(param "P%d")`, i)
		fmt.Fprintf(&profile, lines, "(subpath "+param+")", param)
	}
	return slices.Concat(argv, []string{"-p", profile.String(), "--", spec.Path}, spec.Argv[1:])
}
