package sandbox

// Cause is the sandbox's likely part in a failure.
type Cause struct {
	Hint     string // empty if it had none; names the flag that helps
	Download bool   // dependencies could not be downloaded
}

// Explain says whether the sandbox is the likely cause of a failed command's output.
func (s *Sandbox) Explain(output string) Cause { return Cause{} }
