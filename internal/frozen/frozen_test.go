package frozen

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/front/cli"
)

const module = "github.com/helixcoder/helix/"

var update = flag.Bool("update", false, "add what is new to released.txt")

func TestNothingReleasedIsLost(t *testing.T) {
	data, err := os.ReadFile("released.txt")
	if err != nil {
		t.Fatal(err)
	}
	released := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
	current := slices.Concat(goAPI(t), wire(t), commands(t, nil))
	for _, line := range released {
		if !slices.Contains(current, line) {
			t.Errorf("released, and now gone or changed: %s", line)
		}
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(released, current))))
	if *update {
		err = os.WriteFile("released.txt", []byte(strings.Join(all, "\n")+"\n"), 0o644)
	} else if added := slices.DeleteFunc(all, func(line string) bool { return slices.Contains(released, line) }); len(added) > 0 {
		err = fmt.Errorf("if these are meant to last, run go test ./internal/frozen -update:\n%s", strings.Join(added, "\n"))
	}
	if err != nil {
		t.Error(err)
	}
}

func goAPI(t *testing.T) (lines []string) {
	out, err := exec.Command("go", "list", "-export", "-f", "{{.ImportPath}} {{.Export}}", module+"helm/...", module+"protocol", module+"client").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		path, export, _ := strings.Cut(strings.TrimSpace(line), " ")
		pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", func(string) (io.ReadCloser, error) { return os.Open(export) }).Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			for _, fact := range describe(pkg.Scope().Lookup(name)) {
				lines = append(lines, strings.TrimPrefix(path, module)+": "+fact)
			}
		}
	}
	return lines
}

// describe gives each field and method a line of its own, so that adding one
// loses no line. An interface is one line, since a new method breaks its users.
func describe(object types.Object) (facts []string) {
	short := func(p *types.Package) string {
		if p == object.Pkg() {
			return ""
		}
		return p.Name()
	}
	named, _ := object.Type().(*types.Named)
	switch constant, isConstant := object.(*types.Const); {
	case !object.Exported():
		return nil
	case isConstant:
		return []string{types.ObjectString(object, short) + " = " + constant.Val().ExactString()}
	case named == nil || named.Obj() != object:
		return []string{types.ObjectString(object, short)}
	}
	facts = []string{types.ObjectString(object, short)}
	if fields, ok := named.Underlying().(*types.Struct); ok {
		facts[0] = "type " + types.TypeString(named, short) + " struct"
		for i := range fields.NumFields() {
			if field := fields.Field(i); field.Exported() {
				key := regexp.MustCompile(`json:"[^"]*"`).FindString(fields.Tag(i))
				facts = append(facts, strings.TrimSpace(fmt.Sprintf("field %s.%s %s %s", object.Name(), field.Name(), types.TypeString(field.Type(), short), key)))
			}
		}
	}
	for method := range named.Methods() {
		if method.Exported() {
			facts = append(facts, types.ObjectString(method, short))
		}
	}
	return facts
}

func wire(t *testing.T) (lines []string) {
	schema, err := os.ReadFile("../../protocol/schema.json")
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile(`"const": "(.+)"`).FindAllSubmatch(schema, -1) {
		lines = append(lines, "event "+string(match[1]))
	}
	return lines
}

// commands reads the help of a command, and of those below it.
func commands(t *testing.T, path []string) []string {
	var help strings.Builder
	cli.Main(t.Context(), cli.Process{Args: append(slices.Clone(path), "--help"), Stdout: &help, Stderr: &help, Env: config.NewEnv(nil, t.TempDir())})
	name := strings.Join(append([]string{"helix"}, path...), " ")
	lines := []string{name}
	for _, match := range regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[\w-]+)`).FindAllStringSubmatch(help.String(), -1) {
		lines = append(lines, name+" "+match[1])
	}
	_, below, _ := strings.Cut(help.String(), "Available Commands:\n")
	below, _, _ = strings.Cut(below, "\n\n")
	for line := range strings.Lines(below) {
		if sub := strings.Fields(line)[0]; sub != "help" && sub != "completion" {
			lines = append(lines, commands(t, append(slices.Clone(path), sub))...)
		}
	}
	return lines
}
