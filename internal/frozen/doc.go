// Package frozen holds the test of Helix's first promise: a program written
// against a release keeps working. released.txt lists all that programs can
// depend on by name: the exported Go API with its JSON fields and constants,
// the event types and methods, and the commands with their flags.
package frozen
