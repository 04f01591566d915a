package toolchain

var php = Language{
	extensions:   []string{".php"},
	testFiles:    testStem + `\.php$|Tests?\.php$`,
	settingFiles: named(`phpunit\.xml[^/]*`),
}
