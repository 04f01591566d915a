package script

import (
	"bufio"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
)

const (
	// childFlag, as the only argument, is what makes a process a script's engine.
	childFlag = "--script-engine"
	// outOfMemory is also what Go's runtime says as it dies.
	outOfMemory = "out of memory"
	maxDepth    = 5000 // of function calls
)

//go:embed prelude.js
var prelude string

// init never returns if this process was started by [Run]. Taking over here, not
// in main, lets any program that links this package run scripts, a test too.
func init() {
	if len(os.Args) != 2 || os.Args[1] != childFlag {
		return
	}
	capMemory()
	go watchMemory()
	result, err := evaluate(bufio.NewReader(os.Stdin))
	end := request{Result: result}
	if err != nil {
		end.Error = err.Error()
	}
	_ = json.NewEncoder(os.Stdout).Encode(end) // the parent may be gone
	os.Exit(0)
}

// watchMemory ends the process when it holds too much. goja has no limit of its own.
func watchMemory() {
	debug.SetMemoryLimit(maxMemory * 3 / 4) // so that garbage does not count
	used := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(5 * time.Millisecond) {
		metrics.Read(used)
		if used[0].Value.Uint64()-used[1].Value.Uint64() > maxMemory {
			fmt.Fprintln(os.Stderr, outOfMemory)
			os.Exit(1)
		}
	}
}

func evaluate(replies *bufio.Reader) (string, error) {
	var first struct{ Value string }
	line, _ := replies.ReadBytes('\n')
	if err := json.Unmarshal(line, &first); err != nil {
		return "", err
	}
	vm := goja.New()
	vm.SetMaxCallStackSize(maxDepth)
	// A comment that names a source map would have the parser read that file.
	vm.SetParserOptions(parser.WithDisableSourceMaps)
	var unhandled []*goja.Promise
	vm.SetPromiseRejectionTracker(func(p *goja.Promise, event goja.PromiseRejectionOperation) {
		if event == goja.PromiseRejectionReject {
			unhandled = append(unhandled, p)
		} else {
			unhandled = slices.DeleteFunc(unhandled, func(other *goja.Promise) bool { return other == p })
		}
	})
	// The request is put together here, where a script that redefines toJSON cannot garble it.
	ask := func(op, args string) (string, error) {
		if err := json.NewEncoder(os.Stdout).Encode(request{Op: op, Args: json.RawMessage(args)}); err != nil {
			return "", err
		}
		return replies.ReadString('\n')
	}
	// The code starts on the first line, so that an error gives its own line numbers.
	body, err := vm.RunScript("script", "(async function () {"+first.Value+"\n})")
	if err != nil {
		return "", err
	}
	value, err := vm.RunScript("prelude", prelude)
	if err != nil {
		return "", err
	}
	start, _ := goja.AssertFunction(value)
	value, err = start(goja.Undefined(), body, vm.ToValue(ask))
	if _, tooDeep := errors.AsType[*goja.StackOverflowError](err); tooDeep {
		return "", fmt.Errorf("the script's functions called each other more than %d deep", maxDepth)
	}
	if err != nil {
		return "", err
	}
	result, err := settled(value.Export().(*goja.Promise))
	if err == nil && len(unhandled) > 0 { // as in forEach(async …), whose work would else seem done
		return "", fmt.Errorf("the script failed, in a part that it did not await: %s", unhandled[0].Result())
	}
	return result, err
}

// settled gives the end of a script, which nothing can wake once goja has returned.
func settled(p *goja.Promise) (string, error) {
	switch p.State() {
	case goja.PromiseStateFulfilled:
		return p.Result().String(), nil
	case goja.PromiseStateRejected:
		return "", fmt.Errorf("the script failed: %s", p.Result())
	}
	return "", errors.New("the script waits for a promise that nothing will settle")
}
