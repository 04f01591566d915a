package toolchain

import "cmp"

// Commands are the usual way to test a fresh copy of a project.
type Commands struct {
	// Test runs the tests and, if that can be helped, no linter.
	Test string
	// Install fetches the dependencies. It is empty if the folder holds them already.
	Install string
	// TestInstalled is what Test becomes after Install.
	TestInstalled string
}

// install is how a kind of project fetches its dependencies.
type install struct {
	// It is a command, or else flags with which the test command runs no test.
	command, testFlags string
	// folder is where in the workspace they go, if not to a cache.
	folder string
	// test replaces the test command afterwards.
	test string
}

// DetectCommands returns those of a workspace. Any may be empty.
func DetectCommands(workspace string) Commands {
	p, test := detectProject(workspace)
	c := Commands{Test: withoutLinters(test, workspace), Install: p.install.command}
	c.TestInstalled = cmp.Or(p.install.test, c.Test)
	switch {
	case p.install.testFlags != "":
		c.Install = test + " " + p.install.testFlags
	case p.install.folder != "" && hasMatch(workspace, p.install.folder):
		c.Install = ""
	}
	return c
}
