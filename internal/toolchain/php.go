package toolchain

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"

	"github.com/helixcoder/helix/internal/base/disk"
)

const phpunitSettings = "phpunit{.xml,.xml.dist,.dist.xml}"

var php = Language{
	extensions: []string{".php"},
	projects: []project{
		{files: phpunitSettings + " vendor/bin/phpunit", test: "vendor/bin/phpunit"},
		{files: phpunitSettings, test: "phpunit", install: install{command: "composer install", folder: "vendor", test: "vendor/bin/phpunit"}},
	},
	runners: []runner{{
		name: "PHPUnit", commands: []string{"phpunit", "simple-phpunit"}, needsFolder: true,
		reporter: flagReporter("--log-junit=REPORT", "--log-junit"),
		narrow:   phpunitNarrow,
	}},
	programs: "vendor/bin",
	setup: func(u user) Setup {
		return Setup{Caches: []Cache{{"composer", u.folder("COMPOSER_CACHE_DIR", u.cache(), "composer")}}}
	},
	folders:      folders{dependencies: []string{"vendor"}, adapt: warnOfComposer},
	testFiles:    testStem + `\.php$|Tests?\.php$`,
	settingFiles: filesNamed(`phpunit\.xml[^/]*`),
	anatomy:      phpAnatomy,
}

var phpAnatomy = anatomy{
	testName:  text.Pattern(`function (test\w+)\(`),
	testTools: text.Pattern(`\bPHPUnit\\Framework\\`),
	tricks: []trick{
		newTrick(detectsRunner, `["'](PHPUNIT_COMPOSER_INSTALL|__PHPUNIT_PHAR__)`, `class_exists\(.*PHPUnit`),
		newTrick(leavesEarly, `^(exit|die)(\(0?\))?;`),
	},
}

// phpunitNarrow selects a method with all its data sets, in whatever class.
func phpunitNarrow(args []string, s selection) []string {
	names := s.identifiers(func(name string) string {
		_, method, _ := strings.Cut(strings.Replace(name, "::", " > ", 1), " > ")
		return cutBefore(cmp.Or(method, name), " with data set ")
	})
	if names == nil || hasFlag(args, "--filter") {
		return nil
	}
	return addFlags(args, "--filter=/"+anyText(names)+"/")
}

func warnOfComposer(c Copy, needs *CopyNeeds) {
	for _, dir := range c.Dependencies {
		if disk.Exists(filepath.Join(dir, "composer", "autoload_real.php")) {
			name, _ := filepath.Rel(c.Original, dir)
			needs.Warnings = append(needs.Warnings, "Composer's autoloader in "+name+" loads the original source, not the copy's.")
		}
	}
}
