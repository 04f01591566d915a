package config

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/helixcoder/helix/internal/model/picture"
	"github.com/helixcoder/helix/protocol"
)

// A Ceiling is the most that others may ask of an operator's machine.
type Ceiling struct {
	given  protocol.Options // the operator's flags
	limits protocol.Options // those, with the config files and defaults applied
	worker bool
}

// ServedCeiling is for the clients of `helix serve`.
func (e *Env) ServedCeiling(operator protocol.Options) (Ceiling, error) {
	resolved, err := e.Resolve(operator, protocol.Options{})
	return Ceiling{given: operator, limits: resolved.Options}, err
}

// WorkerCeiling is for the jobs of a fleet's worker: whoever submits one cannot
// choose where the worker's keys go, or weaken its sandbox.
func WorkerCeiling(own protocol.Options) Ceiling {
	return Ceiling{given: own, limits: own, worker: true}
}

// BeyondCeiling is the refusal of an option, by its name in JSON.
type BeyondCeiling string

func (option BeyondCeiling) Error() string {
	return fmt.Sprintf("it was not started with --%s", flagName(string(option)))
}

// Apply fills in what was left out from the operator's options. An error is a [BeyondCeiling].
func (c Ceiling) Apply(asked protocol.Options) (protocol.Options, error) {
	// Some of the operator's values make no sense beside what was asked for.
	if asked.Provider != "" && asked.Provider != c.limits.Provider && !c.worker {
		c.given.Model, c.given.BaseURL = "", ""
	}
	if asked.Provider != "openai" && c.worker {
		c.given.BaseURL = ""
	}
	if asked.NoTest {
		c.given.Test, c.given.QuickTest = "", ""
	}
	if asked.Session != "" && !c.worker {
		c.given.Workspace = ""
	}
	for _, opt := range table {
		if !opt.keepUnder(c, &asked) {
			return asked, BeyondCeiling(opt.about().name)
		}
	}
	return asked, nil
}

func (opt option[T]) keepUnder(c Ceiling, o *protocol.Options) (allowed bool) {
	rule := opt.served
	if c.worker {
		rule = opt.worker
	}
	if rule == nil {
		rule = closed
	}
	top := bound[T]{given: *opt.in(&c.given), limit: *opt.in(&c.limits), operator: &c.given}
	*opt.in(o), allowed = rule(*opt.in(o), top)
	return allowed
}

// A bound is one option of a [Ceiling].
type bound[T any] struct {
	given, limit T
	operator     *protocol.Options // all that was given
}

// A limit returns the value that applies, and whether what was asked for is allowed.
type limit[T any] func(asked T, top bound[T]) (T, bool)

func closed[T any](asked T, top bound[T]) (T, bool) {
	return top.given, isUnset(asked) || reflect.DeepEqual(asked, top.given)
}

// open takes any value, and the operator's if there is none. A switch that the
// operator turned on therefore stays on.
func open[T any](asked T, top bound[T]) (T, bool) { return or(asked, top.given), true }

// operatorsOwn passes over what was asked for.
func operatorsOwn[T any](_ T, top bound[T]) (T, bool) { return top.given, true }

func openUnlessGiven(asked string, top bound[string]) (string, bool) {
	if top.given == "" {
		return asked, true
	}
	return closed(asked, top)
}

// asConfigured also takes the value of the operator's config files.
func asConfigured(asked string, top bound[string]) (string, bool) {
	return cmp.Or(asked, top.given), asked == "" || asked == top.limit
}

// atMost is for a budget, where 0 means none.
func atMost[T int | float64 | protocol.Duration](asked T, top bound[T]) (T, bool) {
	return cmp.Or(asked, top.limit), top.limit == 0 || asked <= top.limit
}

// ifGranted lets a permission be used, and does not hand it out unasked.
func ifGranted(asked bool, top bound[bool]) (bool, bool) { return asked, !asked || top.given }

func alreadyAllowed(asked []string, top bound[[]string]) ([]string, bool) {
	isNew := func(rule string) bool { return !slices.Contains(top.limit, rule) }
	return slices.Concat(asked, top.given), top.operator.Autonomy || !slices.ContainsFunc(asked, isNew)
}

// atOpenProviders keeps escalations with the operator's provider, if one was named.
func atOpenProviders(asked []string, top bound[[]string]) ([]string, bool) {
	isElsewhere := func(value string) bool {
		spec, _ := ParseSpec("", value)
		_, allowed := openUnlessGiven(spec.Provider, bound[string]{given: top.operator.Provider})
		return !allowed && !slices.Contains(top.limit, value)
	}
	return or(asked, top.given), !slices.ContainsFunc(asked, isElsewhere)
}

// onlyInline takes images that were sent whole. A path would name a file of the operator's.
func onlyInline(asked []string, top bound[[]string]) ([]string, bool) {
	isPath := func(source string) bool { return !picture.IsInline(source) }
	return or(asked, top.given), !slices.ContainsFunc(asked, isPath)
}

func addedToLimit(asked []string, top bound[[]string]) ([]string, bool) {
	return slices.Concat(asked, top.limit), true
}

func noWeakerSandbox(asked string, top bound[string]) (string, bool) {
	strength := func(mode string) int { return slices.Index([]string{"off", "auto", "require"}, cmp.Or(mode, "auto")) }
	mode := cmp.Or(asked, top.given)
	return mode, strength(mode) >= strength(top.given)
}

func requiredOrOwnSandbox(asked string, top bound[string]) (string, bool) {
	if asked == "require" {
		return asked, true
	}
	return top.given, true
}
