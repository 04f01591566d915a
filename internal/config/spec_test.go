package config

import (
	"strings"
	"testing"
)

var badSpecs = map[string]string{
	"opus":            "key=value",
	"model=":          "key=value",
	"model=a,":        "key=value",
	"models=a":        `mean "model"`,
	"name=a":          "not a key",
	"model=a,model=b": "twice",
	"effort=huge":     "unknown effort",
	"provider=acme":   "acme",
}

func TestSpecs(t *testing.T) {
	got, err := ParseSpec("--variant", "model=org/m:7b=x, effort = high,name=n", "name")
	if want := (Spec{Model: "org/m:7b=x", Effort: "high", Name: "n"}); err != nil || got != want {
		t.Errorf("%+v, %v", got, err)
	}
	for value, want := range badSpecs {
		if _, err := ParseSpec("--escalate", value); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", value, err)
		}
	}
}

func FuzzSpec(f *testing.F) {
	for value := range badSpecs {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		spec, err := ParseSpec("--escalate", value)
		if (err == nil) == (spec == Spec{}) || spec.Name+spec.Instructions+spec.Agent != "" {
			t.Errorf("%+v, %v", spec, err)
		}
	})
}
