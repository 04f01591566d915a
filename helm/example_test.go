package helm_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/helm/skills/fs"
	"github.com/helixcoder/helix/helm/skills/git"
)

// Register a skill, and call its operations with Go values.
func Example() {
	root, err := os.OpenRoot(".")
	if err != nil {
		log.Fatal(err)
	}
	defer root.Close()
	files := fs.New(root, fs.Options{})
	h := helm.New(helm.Config{}).Use(files.Skill())
	ctx := context.Background()

	page, err := files.Read.Call(ctx, h, fs.ReadInput{Path: "README.md", Limit: 1})
	fmt.Printf("%q %v\n", page.Content, err)
	_, err = files.Remove.Call(ctx, h, fs.RemoveInput{Path: "notes.txt"})
	fmt.Println(err)
	// Output:
	// "# helm\n" <nil>
	// fs.remove: denied: it needs approval, and there is nobody to ask
}

type Query struct {
	City string `json:"city" jsonschema:"city name"`
	Days int    `json:"days,omitempty"`
}

type Report struct {
	Temp int `json:"temp"`
}

// A skill of your own is a name, a description and typed functions.
func ExampleNewOp() {
	forecast := helm.NewOp(helm.Spec{
		Name: "forecast", Description: "The weather in a city", Tags: []string{"temperature"},
		Effects: []helm.Effect{helm.Network}, Default: helm.Allow,
	}, func(_ context.Context, q Query) (Report, error) {
		return Report{Temp: map[string]int{"Oslo": 4, "Lima": 22}[q.City]}, nil
	})
	h := helm.New(helm.Config{}).Use(helm.Skill{Name: "weather", Ops: []helm.AnyOp{forecast}})
	ctx := context.Background()

	report, err := forecast.Call(ctx, h, Query{City: "Oslo"})
	fmt.Println(report.Temp, err)

	fmt.Println(h.Search("temperature")[0].Signature)
	out, _ := h.Call(ctx, "weather.forecast", []byte(`{"city": "Lima"}`))
	fmt.Println(string(out))
	_, err = h.Call(ctx, "weather.forecast", []byte(`{"town": "Lima"}`))
	fmt.Println(err)
	// Output:
	// 4 <nil>
	// ({city: string, days?: integer}) => {temp: integer}
	// {"temp":22}
	// weather.forecast: unknown field "town"; missing field "city"; expected fields: city, days?
}

// A rule for an operation outranks one for its skill, and both outrank the defaults.
func ExampleConfig() {
	h := helm.New(helm.Config{
		Permissions: map[string]helm.Permission{"git.*": helm.Deny, "git.commit": helm.Ask},
		Ask: func(_ context.Context, req helm.Request) (bool, error) {
			fmt.Printf("may %s run with %s?\n", req.Op, req.Args)
			return false, nil
		},
		Floor: func(_ context.Context, req helm.Request) error {
			if in, ok := req.Input.(exec.RunInput); ok && !strings.HasPrefix(in.Command, "go ") {
				return errors.New("only go may run")
			}
			return nil
		},
	}).Use(git.New(".", git.Options{}).Skill()).Use(exec.New(".", exec.Options{}).Skill())

	for _, call := range [][2]string{{"git.status", `{}`}, {"git.commit", `{"message": "Hi"}`}, {"exec.run", `{"command": "ls"}`}} {
		_, err := h.Call(context.Background(), call[0], []byte(call[1]))
		if e, ok := errors.AsType[*helm.Error](err); ok {
			fmt.Printf("[%s] %v\n", e.Code, e)
		}
	}
	// Output:
	// [denied] git.status: denied by policy
	// may git.commit run with {"message":"Hi"}?
	// [denied] git.commit: denied when asked
	// [forbidden] exec.run: only go may run
}

// Parse gives the typed input of a call, and runs nothing.
func ExampleHelm_Parse() {
	h := helm.New(helm.Config{}).Use(exec.New(".", exec.Options{}).Skill())
	req, err := h.Parse("exec.run", []byte(`{"command": "make clean"}`))
	fmt.Println(req.Input.(exec.RunInput).Command, req.Effects, err)
	_, err = h.Parse("exec.run", []byte(`{"command": 1}`))
	fmt.Println(err)
	// Output:
	// make clean [exec] <nil>
	// exec.run: field "command" must be string, not integer
}

// A handler's panic ends its call, and not the program.
func ExamplePanicError() {
	divide := helm.NewOp(helm.Spec{Name: "divide", Default: helm.Allow}, func(_ context.Context, by int) (int, error) { return 12 / by, nil })
	h := helm.New(helm.Config{}).Use(helm.Skill{Name: "math", Ops: []helm.AnyOp{divide}})

	_, err := divide.Call(context.Background(), h, 0)
	if panicked, ok := errors.AsType[*helm.PanicError](err); ok {
		fmt.Println(err)
		fmt.Println(strings.Contains(string(panicked.Stack), "ExamplePanicError"))
	}
	// Output:
	// math.divide: the handler panicked: runtime error: integer divide by zero
	// true
}

// An operation that declares no effects counts as having all, so a read-only floor stops it.
func ExampleSpec() {
	deploy := helm.NewOp(helm.Spec{Name: "deploy"}, func(context.Context, struct{}) (string, error) { return "done", nil })
	h := helm.New(helm.Config{Floor: func(_ context.Context, req helm.Request) error {
		if slices.Contains(req.Effects, helm.Write) {
			return errors.New("this session is read-only")
		}
		return nil
	}}).Use(helm.Skill{Name: "site", Ops: []helm.AnyOp{deploy}})

	info, _ := h.Lookup("site.deploy")
	_, err := deploy.Call(context.Background(), h, struct{}{})
	fmt.Println(info.Effects, info.Permission, err)
	// Output: [read write exec network] ask site.deploy: this session is read-only
}

func ExampleHelm_Search() {
	h := helm.New(helm.Config{}).Use(git.New(".", git.Options{}).Skill())
	for _, hit := range h.Search("create branch")[:2] {
		fmt.Printf("%s (%s): %s\n", hit.Name, hit.Permission, hit.Description)
	}
	// Output:
	// git.branch (ask): Create a branch, without switching to it
	// git.branches (allow): List local and remote branches
}

// To hand a registry to a model, offer its Tools and send each tool call to Call.
// With many operations, offer only Search and Call themselves.
func ExampleHelm_Tools() {
	forecast := helm.NewOp(helm.Spec{
		Name: "forecast", Description: "The weather in a city", Effects: []helm.Effect{helm.Network}, Default: helm.Allow,
	}, func(context.Context, Query) (Report, error) { return Report{Temp: 4}, nil })
	h := helm.New(helm.Config{}).Use(helm.Skill{Name: "weather", Ops: []helm.AnyOp{forecast}})

	for _, tool := range h.Tools() {
		fmt.Printf("%s: %s\n%s\n", tool.Name, tool.Description, tool.InputSchema)
	}

	// The model answers with a tool's name and arguments. It gets the result, or the error's text.
	result, err := h.Call(context.Background(), "weather__forecast", []byte(`{"city": "Oslo"}`))
	fmt.Println(string(result), err)
	// Output:
	// weather__forecast: The weather in a city
	// {"type":"object","properties":{"city":{"type":"string","description":"city name"},"days":{"type":"integer"}},"required":["city"],"additionalProperties":false}
	// {"temp":4} <nil>
}
