package toolchain

import "path/filepath"

var jvm = Language{
	extensions: []string{".java", ".kt", ".scala"},
	testFiles:  `Tests?\.(java|kt|scala)$`,

	syntax: syntax{member: capturing(capitalized)},
	track: Track{
		Name: "java", Test: "sh gradlew test", Setup: "sh gradlew dependencies", Protected: []string{"build.gradle"},
		Skipped: `(?m)^\s*@Disabled\b.*\n`, KeepsNames: true,
	},

	setup:         jvmSetup,
	downloadSigns: []string{`could not transfer artifact`},
}

func jvmSetup(u user) Setup {
	gradle := u.folder("GRADLE_USER_HOME", u.home(), ".gradle")
	return Setup{Caches: []Cache{
		{"mvn", filepath.Join(u.home(), ".m2/repository")},
		{"gradle", filepath.Join(gradle, "caches")},
	}}
}
