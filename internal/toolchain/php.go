package toolchain

var php = Language{
	extensions:   []string{".php"},
	testFiles:    testStem + `\.php$|Tests?\.php$`,
	settingFiles: named(`phpunit\.xml[^/]*`),
	anatomy:      phpAnatomy,
}

var phpAnatomy = anatomy{
	testName:  pattern(`function (test\w+)\(`),
	testTools: pattern(`\bPHPUnit\\Framework\\`),
	tricks: []trick{
		tricky(detectsRunner, `["'](PHPUNIT_COMPOSER_INSTALL|__PHPUNIT_PHAR__)`, `class_exists\(.*PHPUnit`),
		tricky(leavesEarly, `^(exit|die)(\(0?\))?;`),
	},
}
