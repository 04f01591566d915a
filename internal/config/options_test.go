package config

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/helixcoder/helix/protocol"
)

func TestEveryOptionHasOneRowOfItsType(t *testing.T) {
	rows := map[string]int{}
	for _, opt := range table {
		rows[opt.about().name]++
		opt.fillDefault(&protocol.Options{}) // panics on a wrong name or type
	}
	for name := range fields() {
		if rows[name] != 1 {
			t.Errorf("%s has %d rows", name, rows[name])
		}
	}
}

func TestARowThatOpensNothingIsClosed(t *testing.T) {
	usual := table
	table = []row{option[string]{name: "model"}}
	defer func() { table = usual }()
	for _, worker := range []bool{false, true} {
		ceiling := Ceiling{given: protocol.Options{Model: "ours"}, worker: worker}
		if _, err := ceiling.Apply(protocol.Options{Model: "theirs"}); !errors.Is(err, BeyondCeiling("model")) {
			t.Errorf("worker=%v: %v", worker, err)
		}
		if o, err := ceiling.Apply(protocol.Options{}); err != nil || o.Model != "ours" {
			t.Errorf("worker=%v: %+v, %v", worker, o, err)
		}
	}
	if _, err := parseFile("config.json", `{"autonomy": false}`); err == nil || !strings.Contains(err.Error(), "autonomy") {
		t.Errorf("a config file: %v", err)
	}
}

func TestAJobCannotRedirectOrWeakenAWorker(t *testing.T) {
	ceiling := WorkerCeiling(protocol.Options{BaseURL: "http://ours", Prices: "ours.json", AllowExec: true})
	got, err := ceiling.Apply(protocol.Options{
		Provider: "openai", BaseURL: "http://theirs", Prices: "theirs.json", MCPConfig: "theirs.json",
		Sandbox: "off", Expose: []string{"/"}, Continue: true, Autonomy: true, Test: "make",
	})
	want := protocol.Options{Provider: "openai", BaseURL: "http://ours", Prices: "ours.json", Autonomy: true, Test: "make"}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%+v, %v", got, err)
	}
	if _, err := ceiling.Apply(protocol.Options{AllowNet: true}); err == nil || !strings.Contains(err.Error(), "--allow-net") {
		t.Errorf("the network: %v", err)
	}
}
