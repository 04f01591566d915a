package toolchain

// otherLanguages are known only by the names of their files.
var otherLanguages = Language{
	extensions: []string{".cs", ".swift", ".ex", ".lua", ".zig"},
	testFiles:  testStem + `\.(exs|dart|lua|pl)$|Tests?\.(cs|swift)$`,
}
