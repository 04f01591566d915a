package toolchain

var jvm = Language{
	extensions: []string{".java", ".kt", ".scala"},
	testFiles:  `Tests?\.(java|kt|scala)$`,

	syntax: syntax{member: capturing(capitalized)},
	track: Track{
		Name: "java", Test: "sh gradlew test", Setup: "sh gradlew dependencies", Protected: []string{"build.gradle"},
		Skipped: `(?m)^\s*@Disabled\b.*\n`, KeepsNames: true,
	},
}
