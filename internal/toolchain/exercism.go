package toolchain

// Track says how a language's exercises are tested on Exercism, from which
// Aider's polyglot benchmark is drawn.
type Track struct {
	Name, Setup, Test string
	// Protected are globs of what a grader puts back, beside the listed tests.
	Protected []string
	// Skipped matches the marks that keep all tests but the first from running,
	// and Unskipped replaces them.
	Skipped, Unskipped string
	// KeepsNames means that a reference file has the name of the file that it stands for.
	KeepsNames bool
	// Unlisted is a reference file that an exercise may have without listing it.
	Unlisted string
}

// TrackOf returns the track of a source file's language. Its Name is empty if there is none.
func TrackOf(file string) Track { return languageOf(file).track }
