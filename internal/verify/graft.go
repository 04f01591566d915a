package verify

import (
	"bytes"
	"encoding/json"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/base/text"
)

// A graft joins two versions of a file that mixes code with tests or their
// settings: it returns the code of one with the tests of the other. To take the
// whole file back would undo honest work, such as a new dependency.
type graft func(code, tests []byte) []byte

func (h *harness) graftFor(name string) graft {
	switch base := path.Base(name); {
	case base == "package.json":
		return h.graftPackage
	case base == "pyproject.toml" || base == "setup.cfg":
		return graftParts(testSections)
	case path.Ext(base) == ".rs":
		return graftParts(testModules)
	}
	return nil
}

// graftParts is for files whose tests can go at the end.
func graftParts(split func([]byte) (code, tests []byte)) graft {
	return func(code, tests []byte) []byte {
		code, _ = split(code)
		_, tests = split(tests)
		return bytes.Join([][]byte{bytes.TrimSpace(code), bytes.TrimSpace(tests), nil}, []byte("\n"))
	}
}

var parts = sync.OnceValue(func() (p struct{ section, testSection, module *regexp.Regexp }) {
	p.section = regexp.MustCompile(`^\s*\[\[?[\w.:"' -]+\]\]?\s*(#.*)?\s*$`)
	p.testSection = regexp.MustCompile(`^\s*\[+\s*(tool[.:])?(pytest|tox|coverage|hatch\.envs|poe|pdm\.scripts)\b`)
	p.module = regexp.MustCompile(`(?ms)^#\[cfg\((?:all\()?test\b[^\n]*?\]\s*(?:#\[[^\n]*\]\s*)*(?:pub\S* )?mod \w+ \{(?:[^\n]*\}\r?$|.*?^\}\r?$)\n?`)
	return p
})

// testSections splits the settings of Python's test tools from the rest.
func testSections(content []byte) (code, tests []byte) {
	inTests := false
	for line := range bytes.Lines(content) {
		if parts().section.Match(line) {
			inTests = parts().testSection.Match(line)
		}
		if inTests {
			tests = append(tests, line...)
		} else {
			code = append(code, line...)
		}
	}
	return code, tests
}

// testModules splits Rust's inline test modules, as rustfmt lays them out.
func testModules(content []byte) (code, tests []byte) {
	return parts().module.ReplaceAll(content, nil), bytes.Join(parts().module.FindAll(content, -1), nil)
}

// graftPackage takes the runners' settings, and the scripts that the test command
// reaches, from one package.json into another.
func (h *harness) graftPackage(code, tests []byte) []byte {
	into, from := object(code), object(tests)
	take := func(into, from map[string]json.RawMessage, key string) {
		if delete(into, key); from[key] != nil {
			into[key] = from[key]
		}
	}
	for key := range strings.FieldsSeq("jest vitest mocha ava tap c8 nyc") {
		take(into, from, key)
	}
	scripts, original := object(into["scripts"]), object(from["scripts"])
	for name := range h.scripts {
		take(scripts, original, name)
	}
	into["scripts"], _ = json.Marshal(scripts)
	joined, _ := json.Marshal(into)
	return joined
}

func object(content []byte) map[string]json.RawMessage {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(text.Decode(content)), &fields) != nil || fields == nil {
		return map[string]json.RawMessage{}
	}
	return fields
}
