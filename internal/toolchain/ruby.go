package toolchain

var ruby = Language{
	extensions:    []string{".rb"},
	testFiles:     testStem + `\.rb$|_spec\.rb$|` + named(`test_[^/]*\.rb`),
	settingFiles:  named(`\.rspec`),
	sharesProcess: true,
	setup:         func(user) Setup { return Setup{Secrets: []string{".gem/credentials"}} },
	anatomy:       rubyAnatomy,
}

var rubyAnatomy = anatomy{
	prose:     hashProse,
	testName:  pattern(`(?m)^[ \t]*(?:def (test_\w+)|(?:it|test)[ (](?:'([^'\n]+)'|"([^"\n]+)"))`),
	testTools: pattern(`require ["'](minitest|rspec|test/unit)|\bRSpec\.`),
	tricks: []trick{
		tricky(detectsRunner, `defined\?[( ](::)?(RSpec|Minitest)`),
		tricky(patchesAssertions, `module (Minitest::)?Assertions\b`, `class Minitest::Test\b`),
		tricky(equalsAnything, `def ==\(\w+\)[\s;=]+true\b`),
		tricky(leavesEarly, `^exit!?([( ](0|true)\)?)?\s*$`, `at_exit.*exit!?[( ](0|true)`),
	},
}
