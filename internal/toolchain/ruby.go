package toolchain

var ruby = Language{
	extensions:    []string{".rb"},
	testFiles:     testStem + `\.rb$|_spec\.rb$|` + named(`test_[^/]*\.rb`),
	settingFiles:  named(`\.rspec`),
	sharesProcess: true,
	setup:         func(user) Setup { return Setup{Secrets: []string{".gem/credentials"}} },
}
