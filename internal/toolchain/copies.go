package toolchain

import (
	"path/filepath"
	"slices"
)

// folders is what a language's tools make inside a workspace.
type folders struct {
	// dependencies names those that hold installed packages, if they are ignored.
	dependencies []string
	// caches names those that nobody would want back.
	caches []string
	// neverSource names others that count as ignored, whatever the ignore files say.
	neverSource []string
	// adapt keeps the tools that run in a copy from reaching the original's source.
	adapt func(Copy, *CopyNeeds)
}

// Copy is a copy of a workspace, into which the original's dependencies are linked.
type Copy struct {
	Original, Dir string
	Dependencies  []string // folders of the original
}

// CopyNeeds is what commands in a [Copy] need.
type CopyNeeds struct {
	Env      []string // NAME=value
	Warnings []string // sentences: where the copy may still reach the original source
	// Prebuilt maps compiled dependencies, which save a build time, to their places in the copy.
	Prebuilt map[string]string
}

// Needs returns those of every language.
func (c Copy) Needs() (needs CopyNeeds) {
	needs.Prebuilt = map[string]string{}
	for _, language := range languages {
		if adapt := language.folders.adapt; adapt != nil {
			adapt(c, &needs)
		}
	}
	return needs
}

func isNamedIn(dir string, names func(*folders) []string) bool {
	name := filepath.Base(dir)
	return slices.ContainsFunc(languages, func(l *Language) bool { return slices.Contains(names(&l.folders), name) })
}

// IsCache is true of folders that nobody would want back.
func IsCache(dir string) bool { return isNamedIn(dir, func(f *folders) []string { return f.caches }) }

// IsNeverSource is true of folders that count as ignored in any workspace.
func IsNeverSource(dir string) bool {
	return IsCache(dir) || isNamedIn(dir, func(f *folders) []string { return f.neverSource })
}

// IsDependencies reports whether an ignored folder holds installed packages.
func IsDependencies(dir string) bool {
	return isNamedIn(dir, func(f *folders) []string { return f.dependencies }) || IsVirtualEnv(dir)
}
