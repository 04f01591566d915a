package toolchain

var cFamily = Language{
	extensions: []string{".c", ".h", ".cc", ".cpp", ".hpp"},
	testFiles:  testStem + `\.(c|cc|cpp)$|` + named(`test_[^/]*\.(c|cc|cpp)`),
}
