package tools

import (
	"context"
	"errors"

	"github.com/helixcoder/helix/helm"
)

var runTests = defineOwn(spec{
	name: "run_tests", fields: "tests",
	description: "Run the project's tests now. They run anyway when you finish.",
	offered:     func(c Caller) bool { return c.RunTests != nil },
}, helm.Exec, touchesForTests, testNow)

type runTestsInput struct {
	Tests []string `json:"tests,omitempty" jsonschema:"names or files; default all"`
}

// touchesForTests names no command for the rules to judge: it is the user's own.
// What tests leave behind is not the run's change, just as in a verify.
func touchesForTests(c *call, _ runTestsInput) (reach, error) {
	if c.RunTests == nil {
		return reach{}, errors.New("this run has no test command")
	}
	return reach{unrecorded: true}, nil
}

func testNow(ctx context.Context, c *call, in runTestsInput) (Outcome, error) {
	report, passed, err := c.RunTests(ctx, in.Tests)
	return Outcome{Output: report, Failed: !passed}, err
}
