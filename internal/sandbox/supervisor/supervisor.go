// Package supervisor runs one command below a second copy of this program, which
// confines it, waits for it and then ends whatever it left behind. The copy also
// does so when its parent is killed, which the parent could not do itself.
//
// The copy takes over during package initialization. Keep this package's imports
// few and basic: Go then initializes it before the model SDKs, and no command
// waits for them.
package supervisor

import "io"

// Spec is a command and its confinement.
type Spec struct {
	Path string
	Argv []string
	Dir  string
	Env  []string // of two entries with one name, the last counts
}

// Streams are a command's standard streams. A nil one is the null device.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Exit is how a command ended.
type Exit struct {
	Code    int
	Signal  string
	Stopped bool // because the context ended
}
