package helm_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/helixcoder/helix/helm"
)

type rules = map[string]helm.Permission

func spec(name string) helm.Spec { return helm.Spec{Name: name, Effects: []helm.Effect{helm.Read}} }

func echo[T any](s helm.Spec) *helm.Op[T, T] {
	return helm.NewOp(s, func(_ context.Context, in T) (T, error) { return in, nil })
}

func skill(name string, ops ...helm.AnyOp) helm.Skill { return helm.Skill{Name: name, Ops: ops} }

func codeOf(err error) helm.Code {
	if e, ok := errors.AsType[*helm.Error](err); ok {
		return e.Code
	}
	return ""
}

// Every combination of the four sources, each unset or set.
func TestTheFirstPermissionThatIsSetApplies(t *testing.T) {
	values := []helm.Permission{"", helm.Allow, helm.Ask, helm.Deny}
	for n := range 256 {
		sources := []helm.Permission{values[n&3], values[n>>2&3], values[n>>4&3], values[n>>6], helm.Ask}
		var want helm.Permission
		for i := 0; want == ""; i++ {
			want = sources[i]
		}
		s, asked := spec("op"), false
		s.Default = sources[2]
		h := helm.New(helm.Config{
			Permissions: rules{"s.op": sources[0], "s.*": sources[1]}, Default: sources[3],
			Ask: func(context.Context, helm.Request) (bool, error) { asked = true; return true, nil },
		}).Use(skill("s", echo[int](s)))
		_, err := h.Call(t.Context(), "s.op", []byte("1"))
		if info, _ := h.Lookup("s.op"); info.Permission != want || asked != (want == helm.Ask) || (err != nil) != (want == helm.Deny) {
			t.Errorf("%q: permission %s, asked %v, error %v", sources, info.Permission, asked, err)
		}
	}
}

func TestTheGateTakesItsStepsInOrder(t *testing.T) {
	const all = "host skill ask host skill around handler"
	for _, c := range []struct {
		args             string
		failAt, cancelAt int // a step, from 1
		steps            string
		code             helm.Code
	}{
		{`{"city":"Oslo"}`, 0, 0, all, ""},
		{`{"city":1}`, 0, 0, "", helm.Invalid},
		{`{"city":"Oslo"}`, 1, 0, "host", helm.Forbidden},
		{`{"city":"Oslo"}`, 2, 0, "host skill", helm.Forbidden},
		{`{"city":"Oslo"}`, 3, 0, "host skill ask", helm.Denied},
		{`{"city":"Oslo"}`, 4, 0, "host skill ask host", helm.Forbidden},
		{`{"city":"Oslo"}`, 6, 0, "host skill ask host skill around", helm.Failed},
		{`{"city":"Oslo"}`, 7, 0, all, helm.Failed},
		{`{"city":"Oslo"}`, 0, 1, "host skill", helm.Failed},
		{`{"city":"Oslo"}`, 0, 3, "host skill ask", helm.Failed},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		var steps []string
		cause := errors.New("the cause")
		step := func(name string) error {
			steps = append(steps, name)
			if len(steps) == c.cancelAt {
				cancel()
			}
			if len(steps) == c.failAt {
				return cause
			}
			return nil
		}
		op := helm.NewOp(spec("op"), func(context.Context, Query) (int, error) { return 1, step("handler") })
		h := helm.New(helm.Config{
			Floor: func(context.Context, helm.Request) error { return step("host") },
			Ask:   func(context.Context, helm.Request) (bool, error) { return true, step("ask") },
			Around: func(_ context.Context, _ helm.Request, run func() error) error {
				if err := step("around"); err != nil {
					return err
				}
				return run()
			},
		}).Use(helm.Skill{Name: "s", Ops: []helm.AnyOp{op}, Floor: func(context.Context, helm.Request) error { return step("skill") }})
		_, err := h.Call(ctx, "s.op", []byte(c.args))
		if strings.Join(steps, " ") != c.steps || codeOf(err) != c.code || errors.Is(err, cause) != (c.failAt > 0) {
			t.Errorf("%+v: steps %q, error %v (%s)", c, steps, err, codeOf(err))
		}
		cancel()
	}
}

func TestAskSeesWhatTheHandlerGets(t *testing.T) {
	op := echo[Query](spec("op"))
	if _, err := op.Call(t.Context(), helm.New(helm.Config{}).Use(skill("s", op)), Query{}); codeOf(err) != helm.Denied {
		t.Errorf("with nobody to ask: %v", err)
	}
	var seen helm.Request
	h := helm.New(helm.Config{Ask: func(_ context.Context, req helm.Request) (bool, error) { seen = req; return false, nil }}).Use(skill("s", op))
	_, err := h.Call(t.Context(), "s.op", []byte(`{"city": "Oslo", "city": "Lima", "days": null}`))
	if codeOf(err) != helm.Denied || seen.Op != "s.op" || string(seen.Args) != `{"city":"Lima"}` || seen.Input != (Query{City: "Lima"}) {
		t.Errorf("asked %+v, error %v", seen, err)
	}
}

func TestSetupMistakesStopEverything(t *testing.T) {
	type node struct{ Next *node }
	shared := echo[int](spec("a"))
	for want, c := range map[string]struct {
		rules rules
		skill helm.Skill
	}{
		"rule s.typo: no such":     {rules{"s.typo": helm.Deny}, skill("s", echo[int](spec("op")))},
		`write "skill.operation"`:  {rules{"*": helm.Deny}, skill("s")},
		`unknown permission "no"`:  {rules{"s.*": "no"}, skill("s")},
		"skill good: registered":   {nil, skill("good")},
		"s.a: registered twice":    {nil, skill("s", shared, echo[int](spec("a")))},
		`bad name "a.b"`:           {nil, skill("s", echo[int](spec("a.b")))},
		"unknown effect":           {nil, skill("s", echo[int](helm.Spec{Name: "a", Effects: []helm.Effect{"wrote"}}))},
		"handler is nil":           {nil, skill("s", helm.NewOp[int, int](spec("a"), nil))},
		"operation is nil":         {nil, skill("s", (*helm.Op[int, int])(nil))},
		"give the schema":          {nil, skill("s", echo[node](spec("a")))},
		"input schema: unexpected": {nil, skill("s", echo[int](helm.Spec{Name: "a", Effects: []helm.Effect{helm.Read}, InputSchema: []byte("{")}))},
	} {
		good := echo[int](spec("op"))
		h := helm.New(helm.Config{Permissions: c.rules, Default: helm.Allow}).Use(skill("good", good)).Use(c.skill)
		if _, err := good.Call(t.Context(), h, 1); codeOf(err) != helm.Forbidden || !strings.Contains(fmt.Sprint(h.Err()), want) {
			t.Errorf("want %q: setup %v, call %v", want, h.Err(), err)
		}
	}
	if err := helm.New(helm.Config{Permissions: rules{"absent.op": helm.Deny}}).Use(skill("s", shared)).Err(); err != nil {
		t.Errorf("a rule for an absent skill: %v", err)
	}
}

func TestUseLeavesTheOriginalAlone(t *testing.T) {
	op := echo[int](spec("forecast"))
	base := helm.New(helm.Config{Default: helm.Allow})
	extended := base.Use(skill("weather", op))
	if _, err := op.Call(t.Context(), base, 1); codeOf(err) != helm.Unknown {
		t.Errorf("on the original: %v", err)
	}
	if _, err := extended.Call(t.Context(), "weather.forcast", nil); codeOf(err) != helm.Unknown || !strings.Contains(err.Error(), "weather.forecast") {
		t.Errorf("a misspelt name: %v", err)
	}
}

type everything struct {
	Name   string            `json:"name"`
	Small  int8              `json:"small,omitempty"`
	Bytes  []byte            `json:"bytes"`
	Raw    json.RawMessage   `json:"raw,omitempty"`
	Labels map[string]string `json:"labels"`
	Places []Query           `json:"places,omitempty"`
	Next   *Report           `json:"next"`
}

func TestSchemasAgreeWithEncodingJSON(t *testing.T) {
	op := echo[everything](spec("op"))
	h := helm.New(helm.Config{Default: helm.Allow}).Use(skill("s", op))
	for _, in := range []everything{{}, {Bytes: []byte{0xFF}, Raw: []byte(`[1]`), Labels: map[string]string{"a": "b"}, Places: []Query{{}}, Next: &Report{}}} {
		if _, err := op.Call(t.Context(), h, in); err != nil {
			t.Errorf("%+v: %v", in, err)
		}
	}
	const want = "({name: string, small?: integer, bytes: string, raw?: any, labels: {[key]: string}, places?: {city: string, days?: integer}[], next: {temp: integer}}) =>"
	if got := h.Search("")[0].Signature; !strings.HasPrefix(got, want) {
		t.Errorf("signature %s", got)
	}
	const rest = `"name":"","bytes":null,"labels":null,"next":null}`
	for args, want := range map[string]string{
		`{`:                                  "not valid JSON",
		`[]`:                                 "must be {",
		``:                                   `missing field "name"`,
		`{"Name":"",` + rest:                 `unknown field "Name"`,
		`{"small":1.5,` + rest:               `field "small" must be integer, not number`,
		`{"small":300,` + rest:               `field "small"`,
		`{"places":[{"city":false}],` + rest: `field "places[0].city" must be string, not boolean`,
		`{"` + strings.Repeat("x", 1<<16) + `":1}`: "unknown field",
	} {
		if _, err := h.Call(t.Context(), "s.op", []byte(args)); codeOf(err) != helm.Invalid || !strings.Contains(err.Error(), want) || len(err.Error()) > 500 {
			t.Errorf("%.60s: %.600v, want %s", args, err, want)
		}
	}
}

func FuzzCall(f *testing.F) {
	f.Add(`{"name":"x","bytes":"AA==","labels":{},"next":{"temp":1},"places":[{"city":"a","days":null}]}`)
	f.Add(`{"raw":1e999}`)
	h := helm.New(helm.Config{Default: helm.Allow}).Use(skill("s", echo[everything](spec("op"))))
	f.Fuzz(func(t *testing.T, args string) {
		out, err := h.Call(t.Context(), "s.op", []byte(args))
		if err == nil {
			_, err = h.Call(t.Context(), "s.op", out)
		} else if codeOf(err) == helm.Invalid {
			return
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}

func TestAWholeNumberMayHaveAFraction(t *testing.T) {
	type input struct {
		N int64   `json:"n"`
		F float64 `json:"f"`
		S string  `json:"s"`
	}
	echo := helm.NewOp(helm.Spec{Name: "echo", Effects: []helm.Effect{helm.Read}, Default: helm.Allow},
		func(_ context.Context, in input) (input, error) { return in, nil })
	h := helm.New(helm.Config{}).Use(helm.Skill{Name: "test", Ops: []helm.AnyOp{echo}})
	out, err := h.Call(t.Context(), "test.echo", []byte(`{"n": 9007199254740993.00, "f": 1.05, "s": "\"v1.0"}`))
	if want := `{"n":9007199254740993,"f":1.05,"s":"\"v1.0"}`; string(out) != want {
		t.Errorf("got %s, %v", out, err)
	}
}

func TestAPointerInputIsNeverNilAndTagsMayQuote(t *testing.T) {
	type item struct {
		ID int64 `json:"id,string"`
	}
	type input struct {
		Items []item `json:"items,omitempty"`
	}
	echo := helm.NewOp(helm.Spec{Name: "echo", Effects: []helm.Effect{helm.Read}, Default: helm.Allow},
		func(_ context.Context, in *input) (input, error) { return *in, nil })
	h := helm.New(helm.Config{}).Use(helm.Skill{Name: "test", Ops: []helm.AnyOp{echo}})
	for args, want := range map[string]string{`null`: `{}`, `{"items":null}`: `{}`, `{"items":[{"id":"7"}]}`: `{"items":[{"id":"7"}]}`} {
		if out, err := h.Call(t.Context(), "test.echo", []byte(args)); string(out) != want {
			t.Errorf("%s: got %s, %v", args, out, err)
		}
	}
}
