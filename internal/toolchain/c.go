package toolchain

var cFamily = Language{
	extensions: []string{".c", ".h", ".cc", ".cpp", ".hpp"},
	testFiles:  testStem + `\.(c|cc|cpp)$|` + named(`test_[^/]*\.(c|cc|cpp)`),

	track: Track{Name: "cpp", Test: `sh -c 'cmake -B build -DEXERCISM_RUN_ALL_TESTS=1 && cmake --build build'`, Protected: []string{"CMakeLists.txt"}},

	setup: cSetup,
}

func cSetup(u user) Setup {
	return Setup{Caches: []Cache{{"ccache", u.folder("CCACHE_DIR", u.cache(), "ccache")}}}
}
