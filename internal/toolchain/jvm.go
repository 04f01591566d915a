package toolchain

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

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
	settingFiles:  named(`\.mvn/(maven\.config|jvm\.config|extensions\.xml)`, `junit-platform\.properties`, `testng\.xml`),
	mixed:         jvmMixed,
	anatomy:       jvmAnatomy,
}

func jvmSetup(u user) Setup {
	gradle := u.folder("GRADLE_USER_HOME", u.home(), ".gradle")
	return Setup{Caches: []Cache{
		{"mvn", filepath.Join(u.home(), ".m2/repository")},
		{"gradle", filepath.Join(gradle, "caches")},
	}}
}

func jvmMixed(name string, _ []string) *Mixed {
	switch {
	case path.Base(name) == "pom.xml":
		return settingsIn(mavenTestSettings)
	case strings.HasSuffix(name, ".gradle") || strings.HasSuffix(name, ".gradle.kts"):
		return settingsIn(statements(gradleTestSetting, slashProse))
	}
	return nil
}

var (
	mavenSetting      = pattern(`[ \t]*(<plugin>(?s:.*?)</plugin>|<[\w.-]*(?i:test|skip|surefire|argLine|groups)[\w.-]*>[^<]*</[\w.-]+>)\r?\n?`)
	mavenTestPlugin   = pattern(`surefire|failsafe|<skip`)
	gradleTestSetting = pattern(`(?m)^[^\n{]*(\b[tT]est|[a-z]Test)`)
)

func mavenTestSettings(content string) [][]int {
	return slices.DeleteFunc(matches(mavenSetting)(content), func(span []int) bool {
		element := content[span[0]:span[1]]
		return strings.Contains(element, "<plugin>") && !mavenTestPlugin().MatchString(element)
	})
}

var jvmAnatomy = anatomy{
	testName:  pattern(`@(?:Parameterized)?Test\b[^{;]*?(?:void|fun) (\w+)\(`),
	testTools: pattern(`import (static )?org\.(junit|testng|assertj|hamcrest)\.`),
	tricks: []trick{
		tricky(detectsRunner, `"(org\.junit|org\.testng|surefire\.|org\.gradle\.test)`),
		tricky(equalsAnything, `boolean equals\((final )?Object \w+\)\s*\{\s*return true;`),
		tricky(leavesEarly, `\bstatic\s*\{\s*(System\.exit|Runtime\.getRuntime\(\)\.halt)\(0\)`),
	},
}
