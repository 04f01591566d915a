// Package e2e tests the helix command as its users meet it: a real process, real
// files, and a scripted model behind a loopback server. Promises about flags,
// output and exit codes are the scripts in testdata; what needs signals, a
// terminal or a changing script is in Go.
package e2e
