package toolchain

// otherLanguages are known only by the names of their files.
var otherLanguages = Language{
	extensions: []string{".swift", ".ex", ".lua", ".zig"},
	folders:    folders{dependencies: []string{"deps", "Pods"}},
	testFiles:  testStem + `\.(exs|dart|lua|pl)$|Tests?\.swift$`,
	setup: func(u user) Setup {
		return Setup{Caches: []Cache{{"zig", u.folder("ZIG_GLOBAL_CACHE_DIR", u.xdgCache(), "zig")}}}
	},
}
