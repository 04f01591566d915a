package page

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/eval/report"
)

// option is a row of the table of options, with a value for each run.
type option struct {
	Name    string
	Values  []string
	Differs bool
}

// listOptions has a row for each option that any run set, with those that tell
// the runs apart first.
func listOptions(runs []run, redactor *redact.Redactor) []option {
	values := map[string][]string{}
	for column, r := range runs {
		for name, value := range optionsOf(r.Summary.About) {
			if value == "" {
				continue
			}
			if values[name] == nil {
				values[name] = make([]string, len(runs))
			}
			values[name][column] = redactor.String(value)
		}
	}
	var differing, shared []option
	for _, name := range slices.Sorted(maps.Keys(values)) {
		o := option{Name: name, Values: values[name]}
		o.Differs = slices.Min(o.Values) != slices.Max(o.Values)
		if o.Differs {
			differing = append(differing, o)
		} else {
			shared = append(shared, o)
		}
	}
	return append(differing, shared...)
}

// optionsOf gives the options by their names in JSON, so a new one needs no word here.
func optionsOf(about report.About) map[string]string {
	var fields map[string]json.RawMessage
	data, _ := json.Marshal(about.Options) // options always encode
	_ = json.Unmarshal(data, &fields)
	options := map[string]string{}
	for name, raw := range fields {
		value := string(raw)
		_ = json.Unmarshal(raw, &value) // what is not a string stays as JSON
		options[name] = value
	}
	options["agent"] = cmp.Or(about.Agent, "helix")
	options["provider"] = about.Provider
	options["model"] = about.Model
	options["effort"] = about.Effort
	options["instructions"] = about.Instructions
	return options
}
