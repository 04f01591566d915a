package e2e

import (
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/helixcoder/helix/internal/front/cli"
	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/internal/sandbox"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"helix": func() { cli.Exit(cli.Main) }})
}

// TestScripts runs testdata/*.txtar. Each starts with a project in ws whose test,
// `sh check.sh`, is red until answer.txt holds 42, and has these extra commands:
//
//	model [FILE]      point every provider at a model that plays FILE, then says "Done."
//	exits CODE CMD…   run a command that must end with that exit code
//	requests N        the model has had N requests
//	[!] sent REGEXP   some request matches
//	capture VAR RE    set a variable to the first group that matches in stdout
//
// The condition [sandbox] holds where the full sandbox is available.
//
// A model's file has a step on each line: "say TEXT", "do TOOL JSON" or "fail
// STATUS MESSAGE". The file "fix" reads answer.txt and writes 42.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, baseEnv(env.WorkDir+"/home")...)
			files := map[string]string{"fix": "do read_file " + readAnswer + "\ndo write_file " + writeAnswer + "\n"}
			for name, content := range tiny {
				files["ws/"+name] = content
			}
			return writeMissing(env.WorkDir, files)
		},
		Condition: func(name string) (bool, error) {
			if name != "sandbox" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			_, err := sandbox.New(sandbox.Config{Mode: "require"})
			return err == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"model": modelCommand(t), "exits": exitsCommand, "requests": requestsCommand, "sent": sentCommand, "capture": captureCommand,
		},
	})
}

func modelCommand(t *testing.T) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		var steps []modeltest.Step
		for _, file := range args {
			for line := range strings.Lines(ts.ReadFile(file)) {
				verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
				first, second, _ := strings.Cut(rest, " ")
				status, _ := strconv.Atoi(first)
				step, ok := map[string]modeltest.Step{"say": modeltest.Say(rest), "do": modeltest.Do(first, second), "fail": modeltest.Fail(status, second)}[verb]
				if !ok {
					ts.Fatalf("%s: unknown step %q", file, line)
				}
				steps = append(steps, step)
			}
		}
		server := modeltest.New(t, modeltest.Script(steps...))
		for _, entry := range server.Env() {
			name, value, _ := strings.Cut(entry, "=")
			ts.Setenv(name, value)
		}
		servers.Store(ts, server)
	}
}

func requestsOf(ts *testscript.TestScript) []modeltest.Request {
	server, ok := servers.Load(ts)
	if !ok {
		ts.Fatalf("no model was started")
	}
	return server.(*modeltest.Server).Requests()
}

func exitsCommand(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if fmt.Sprint(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func requestsCommand(ts *testscript.TestScript, _ bool, args []string) {
	if n := len(requestsOf(ts)); fmt.Sprint(n) != args[0] {
		ts.Fatalf("%d requests, want %s", n, args[0])
	}
}

func sentCommand(ts *testscript.TestScript, negated bool, args []string) {
	pattern, found := regexp.MustCompile(args[0]), false
	for _, request := range requestsOf(ts) {
		found = found || pattern.MatchString(request.Path+" "+request.Body)
	}
	if found == negated {
		ts.Fatalf("%q was sent: %v", args[0], found)
	}
}

func captureCommand(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match for %q in stdout", args[1])
	}
	ts.Setenv(args[0], match[1])
}

// servers holds the latest model of each script.
var servers sync.Map
