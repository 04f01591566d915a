package toolchain

var jvm = Language{
	extensions: []string{".java", ".kt", ".scala"},
	testFiles:  `Tests?\.(java|kt|scala)$`,
}
