// Package supervisor runs one command below a second copy of this program, which
// confines it, waits for it and then ends whatever it left behind. The copy also
// does so when its parent is killed, which the parent could not do itself.
//
// The copy takes over during package initialization. Keep this package's imports
// few and basic: Go then initializes it before the model SDKs, and no command
// waits for them.
package supervisor

import (
	"fmt"
	"io"
	"os"
)

// Spec is a command and its confinement.
type Spec struct {
	Path string // empty: only try the confinement
	Argv []string
	Dir  string
	Env  []string // of two entries with one name, the last counts
	Jail *Jail    // nil: none
}

// Jail is how Linux confines a command. What no rule covers is read-only.
type Jail struct {
	Namespaces bool // without them, Landlock and seccomp do what they can
	Landlock   int  // the version of its interface to use; 0: none
	Network    bool
	Rules      []Rule            // a folder comes before what it holds
	Links      map[string]string // to make again where a Scratch folder covers them
	StandIn    *StandIn          // nil: none; needs namespaces
	Layered    []string          // folders whose changes are lost with the command, if the system can do that
}

// StandIn is a copy of a folder that is shown in the folder's place, before any rule holds.
type StandIn struct {
	Copy, Original string
	Borrowed       []string // relative paths at which the original still shows
}

// The versions of Landlock that added what a Jail uses.
const (
	LandlockRename      = 2
	LandlockTruncate    = 3
	LandlockPorts       = 4
	LandlockScopes      = 6
	LandlockUnixSockets = 9
)

// EphemeralPorts is the range from which the system picks a server's port when
// it is asked for any, as the servers of tests do.
func EphemeralPorts() (low, high int) {
	data, _ := os.ReadFile("/proc/sys/net/ipv4/ip_local_port_range")
	if _, err := fmt.Sscan(string(data), &low, &high); err != nil {
		return 32768, 60999
	}
	return low, high
}

// Rule holds for a path with no links in it and for all below, up to the next rule.
type Rule struct {
	Path   string
	Access Access
}

// Access is what a command may do with a path.
type Access int

// The kinds of access.
const (
	Read Access = iota
	Write
	Hidden
	Scratch // a new, empty and writable folder stands in; needs namespaces
)

// SetupError means that the system refused to confine the command, which therefore did not run.
type SetupError string

func (e SetupError) Error() string { return "the sandbox could not be set up: " + string(e) }

// Streams are a command's ways in and out. A nil stream is the null device.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
	// Network, if set, takes the place of the machine's. It needs namespaces.
	Network *Network
}

// Exit is how a command ended.
type Exit struct {
	Code    int
	Signal  string
	Stopped bool // because the context ended
}
