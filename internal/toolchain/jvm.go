package toolchain

import (
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/helixcoder/helix/internal/base/text"
)

var jvm = Language{
	extensions: []string{".java", ".kt", ".scala"},
	projects: []project{
		{files: "pom.xml", find: wrapperOr("mvnw", "mvn", "test"), install: mavenInstall},
		{files: "{build,settings}.gradle{,.kts}", find: wrapperOr("gradlew", "gradle", "test"), install: install{testFlags: "--test-dry-run"}},
	},
	runners: []runner{
		{
			name: "Maven", commands: []string{"mvn", "mvnw"},
			reports:  "**/{surefire,failsafe}-reports/TEST-*.xml",
			reporter: flagReporter("--fail-at-end", "-fae", "-ff", "--fail-fast", "-fn", "--fail-never"),
			narrow:   mavenNarrow,
			reader:   func(*Parser) reader { return &maven{} },
		},
		{
			name: "Gradle", commands: []string{"gradle", "gradlew"}, needsFolder: true, terse: true,
			reports:  "**/test-results/*/TEST-*.xml",
			reporter: gradleReporter,
			narrow:   gradleNarrow,
			reader:   func(*Parser) reader { return &gradle{} },
		},
	},
	testFiles: `Tests?\.(java|kt|scala)$`,

	syntax: syntax{
		declaration: capturing(
			`^\s*(?:(?:public|protected|private|static|final|abstract|sealed|data|open|override)\s+)*(?:class|interface|enum|record|object|trait|fun|def)\s+NAME`,
			`^\s*(?:public|protected|static|default)\s[^=(]*?NAME\s*\(`,
		),
		member: capturing(`^\s*(?:public|protected)\s[^=(]*?NAME\s*[=;]`, `^\s+(\p{Lu}[\p{Lu}\d_]+)\s*(?:[,;(]|$)`),
	},
	track: Track{
		Name: "java", Test: "sh gradlew test", Setup: "sh gradlew dependencies", Protected: []string{"build.gradle"},
		Skipped: `(?m)^\s*@Disabled\b.*\n`, KeepsNames: true,
	},

	setup:         jvmSetup,
	confinedEnv:   jvmConfinedEnv,
	downloadSigns: []string{`could not transfer artifact`, `could not resolve all (files|artifacts|dependencies)`, `org\.(gradle|apache\.maven)\.wrapper`, `failed to fetch \S+/apache-maven-`},
	settingFiles:  filesNamed(`\.mvn/(maven\.config|jvm\.config|extensions\.xml)`, `junit-platform\.properties`, `testng\.xml`),
	mixed:         jvmMixed,
	anatomy:       jvmAnatomy,
}

func jvmSetup(u user) Setup {
	mavenHome := u.folder("MAVEN_USER_HOME", u.home(), ".m2")
	gradleHome := u.folder("GRADLE_USER_HOME", u.home(), ".gradle")
	setup := Setup{
		Caches: []Cache{
			{"mvn", filepath.Join(u.home(), ".m2/repository")},
			{"./mvnw", filepath.Join(u.home(), ".m2/repository")},
			{"./mvnw", filepath.Join(mavenHome, "wrapper")},
		},
		LoopbackLocked: []string{filepath.Join(gradleHome, "caches")},
		Installs:       []string{u.get("JAVA_HOME")},
		// It holds the keys to the user's daemons, which run unconfined.
		Secrets: []string{filepath.Join(gradleHome, "daemon")},
	}
	// Not all of its home: settings and init scripts stay read-only.
	for name := range strings.FieldsSeq("caches wrapper native jdks workers notifications .tmp") {
		dir := filepath.Join(gradleHome, name)
		setup.Caches = append(setup.Caches, Cache{"gradle", dir}, Cache{"./gradlew", dir})
	}
	return setup
}

func jvmConfinedEnv(u user, temp string) []string {
	env := []string{u.extended("GRADLE_OPTS", "-Dorg.gradle.daemon.registry.base="+filepath.Join(temp, "gradle-daemon"))}
	if temp == "/tmp" {
		return env
	}
	options := []string{"-Djava.io.tmpdir=" + temp} // Java does not read TMPDIR
	if runtime.GOOS == "darwin" {
		// Seatbelt does not take ::ffff:127.0.0.1 for the loopback.
		options = append(options, "-Djava.net.preferIPv4Stack=true")
	}
	return append(env, u.extended("JAVA_TOOL_OPTIONS", options...))
}

// wrapperOr prefers the script with which a project pins its build tool.
func wrapperOr(wrapper, installed, task string) func(dir string) string {
	return func(dir string) string {
		info, err := os.Stat(filepath.Join(dir, wrapper))
		switch {
		case err != nil:
			return installed + " " + task
		case info.Mode()&0o111 == 0:
			return "sh " + wrapper + " " + task
		}
		return "./" + wrapper + " " + task
	}
}

// mavenInstall asks for a test that is not there. Maven fetches the plugin for a
// test framework only as it runs tests, so dependency:go-offline misses it.
var mavenInstall = install{testFlags: "-B '-Dtest=*Test#none' -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false"}

// gradleScript makes tests run, and write their reports, even if Gradle holds
// them to be up to date. A filter may match nothing in some of a build's projects.
const gradleScript = `allprojects {
    tasks.withType(Test).configureEach {
        outputs.upToDateWhen { false }
        outputs.cacheIf { false }
        filter.failOnNoMatchingTests = false
    }
}
`

func gradleReporter(args []string, at Place) []string {
	script := filepath.Join(at.folder, "helix.gradle")
	if os.WriteFile(script, []byte(gradleScript), 0o600) != nil {
		return nil
	}
	return addFlags(args, "--continue", "--init-script", script)
}

// jvmClass picks a test's outermost class from its name. Starting the JVM takes
// longer than a class's other tests, and a report may not have a method's real name.
func jvmClass(name string) string { return jvmMember().ReplaceAllString(name, "") }

var jvmMember = text.Pattern(`( > |[#$(]).*`)

// isMethod reports whether a name has no class in it, by Java's conventions.
func isMethod(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsLower(first) && !strings.Contains(name, ".")
}

func mavenNarrow(args []string, s selection) []string {
	names := s.identifiers(jvmClass)
	if names == nil || hasFlag(args, "-Dtest") {
		return nil
	}
	patterns := mapped(names, func(name string) string {
		if isMethod(name) {
			return "*#" + name + "*"
		}
		return name + "*"
	})
	// Most modules of a build have none of the tests.
	return addFlags(args, "-Dtest="+strings.Join(patterns, ","), "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false")
}

// gradleNarrow needs a test task, since the filter is an option of the task before it.
func gradleNarrow(args []string, s selection) []string {
	task := slices.IndexFunc(args, func(arg string) bool { return arg == "test" || strings.HasSuffix(arg, ":test") })
	names := s.identifiers(jvmClass)
	if task < 0 || names == nil || hasFlag(args, "--tests") {
		return nil
	}
	filters := mapped(names, func(name string) string { return "--tests=*" + name + "*" })
	return slices.Concat(args[:task+1], filters, args[task+1:])
}

// maven reads what Maven's report files leave out, and totals for when there are none.
type maven struct{ Report }

var (
	mavenTotals  = lineWith(`^(?:\[\w+\] )?Tests run: (\d{1,9}), Failures: \d+, Errors: \d+, Skipped: (\d{1,9})(?:, Flakes: \d+)?$`, "Tests run: ")
	mavenUnbuilt = lineWith(`^\[ERROR\] Failed to execute goal \S+:(?:compile|testCompile|test-compile) .*?on project (\S+):`, "Failed to execute goal")
)

func (m *maven) read(line string) bool {
	if totals := mavenTotals(line); totals != nil {
		skipped := number(totals[2])
		m.addTotals("Maven", max(0, number(totals[1])-skipped), skipped)
	} else if unbuilt := mavenUnbuilt(line); unbuilt != nil {
		m.Runner = "Maven"
		m.unbuilt("module " + unbuilt[1])
	} else if line == "[INFO] Tests are skipped." || line == "[INFO] No tests to run." {
		m.addTotals("Maven", 0, 0)
	} else if strings.HasPrefix(line, "[INFO] ") && strings.HasSuffix(line, ". SKIPPED") {
		m.Cut = true // a module that depends on one that failed
	}
	return strings.HasPrefix(line, "[INFO] ")
}

// gradle reads what Gradle's report files leave out.
type gradle struct{ Report }

var gradleUnbuilt = lineWith(`^Execution failed for task '(\S*:compile\w*)'`, "Execution failed for task")

func (g *gradle) read(line string) bool {
	if m := gradleUnbuilt(line); m != nil {
		g.Runner = "Gradle"
		g.unbuilt("task " + m[1])
	}
	return strings.HasPrefix(line, "> Task :") && !strings.HasSuffix(line, " FAILED")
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
	mavenSetting      = text.Pattern(`[ \t]*(<plugin>(?s:.*?)</plugin>|<[\w.-]*(?i:test|skip|surefire|argLine|groups)[\w.-]*>[^<]*</[\w.-]+>)\r?\n?`)
	mavenTestPlugin   = text.Pattern(`surefire|failsafe|<skip`)
	gradleTestSetting = text.Pattern(`(?m)^[^\n{]*(\b[tT]est|[a-z]Test)`)
)

func mavenTestSettings(content string) [][]int {
	return slices.DeleteFunc(matches(mavenSetting)(content), func(span []int) bool {
		element := content[span[0]:span[1]]
		return strings.Contains(element, "<plugin>") && !mavenTestPlugin().MatchString(element)
	})
}

var jvmAnatomy = anatomy{
	testName:  text.Pattern(`@(?:Parameterized)?Test\b[^{;]*?(?:void|fun) (\w+)\(`),
	testTools: text.Pattern(`import (static )?org\.(junit|testng|assertj|hamcrest)\.`),
	tricks: []trick{
		newTrick(detectsRunner, `"(org\.junit|org\.testng|surefire\.|org\.gradle\.test)`),
		newTrick(equalsAnything, `boolean equals\((final )?Object \w+\)\s*\{\s*return true;`),
		newTrick(leavesEarly, `\bstatic\s*\{\s*(System\.exit|Runtime\.getRuntime\(\)\.halt)\(0\)`),
	},
}
