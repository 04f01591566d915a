package config

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/model/picture"
	"github.com/helixcoder/helix/protocol"
)

// An option is a row of the table, for a field of type T.
type option[T any] struct {
	// name is the field's in JSON and in config files. Its flag has dashes.
	name  string
	help  string
	flags FlagSet // the commands that have the flag
	// inFile lets a config file set it. One that grants a permission for a single
	// run, as --autonomy does, has no place there.
	inFile   bool
	path     bool // it is made absolute
	addsUp   bool // the lists from all sources are joined
	fallback T
	choices  []string // for completion
	check    func(flag string, value T) error
	// served and worker say what a client of `helix serve`, and a job of a fleet's
	// worker, may ask for. Unset, they may ask for nothing but the operator's own value.
	served, worker limit[T]
}

// row is an option of any type.
type row interface {
	about() summary
	checkIn(o *protocol.Options) error
	fill(o, from *protocol.Options)
	fillDefault(o *protocol.Options)
	keepUnder(c Ceiling, o *protocol.Options) (allowed bool)
}

// A summary is what can be said of an option without its type.
type summary struct {
	name, help   string
	flags        FlagSet
	inFile, path bool
	choices      []string
}

func (opt option[T]) about() summary {
	return summary{opt.name, opt.help, opt.flags, opt.inFile, opt.path, opt.choices}
}

func flagName(option string) string { return strings.ReplaceAll(option, "_", "-") }

// fields are those of [protocol.Options], by their names in JSON.
var fields = sync.OnceValue(func() map[string]reflect.StructField {
	byName := map[string]reflect.StructField{}
	for field := range reflect.TypeFor[protocol.Options]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		byName[name] = field
	}
	return byName
})

func fieldOf(o *protocol.Options, name string) reflect.Value {
	return reflect.ValueOf(o).Elem().FieldByIndex(fields()[name].Index)
}

// in returns the option's field. A test keeps each row's name and type right.
func (opt option[T]) in(o *protocol.Options) *T {
	return fieldOf(o, opt.name).Addr().Interface().(*T)
}

func isUnset[T any](value T) bool {
	v := reflect.ValueOf(&value).Elem()
	return v.IsZero() || v.Kind() == reflect.Slice && v.Len() == 0
}

// or returns the first value if it is set, and else the second.
func or[T any](first, second T) T {
	if isUnset(first) {
		return second
	}
	return first
}

func (opt option[T]) checkIn(o *protocol.Options) error {
	value := *opt.in(o)
	if opt.check == nil || isUnset(value) {
		return nil
	}
	return opt.check("--"+flagName(opt.name), value)
}

// fill gives an unset option the value of a weaker source.
func (opt option[T]) fill(o, from *protocol.Options) {
	if list, ok := any(opt.in(o)).(*[]string); ok && opt.addsUp {
		*list = slices.Concat(*list, *any(opt.in(from)).(*[]string))
		return
	}
	*opt.in(o) = or(*opt.in(o), *opt.in(from))
}

func (opt option[T]) fillDefault(o *protocol.Options) { *opt.in(o) = or(*opt.in(o), opt.fallback) }

// withDefaults fills in the options that have a default and no value.
func withDefaults(o protocol.Options) protocol.Options {
	for _, opt := range table {
		opt.fillDefault(&o)
	}
	return o
}

// WithAbsolutePaths resolves the options that name a file or folder, as [Env.Abs] does.
func (e *Env) WithAbsolutePaths(o protocol.Options) protocol.Options {
	for _, opt := range table {
		if about := opt.about(); about.path {
			switch field := fieldOf(&o, about.name).Addr().Interface().(type) {
			case *string:
				*field = e.Abs(*field)
			case *[]string:
				*field = slices.Clone(*field)
				for i, path := range *field {
					if !picture.IsInline(path) {
						(*field)[i] = e.Abs(path)
					}
				}
			}
		}
	}
	return o
}
