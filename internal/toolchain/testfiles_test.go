package toolchain

import "testing"

func TestGrafts(t *testing.T) {
	for _, c := range []struct{ name, code, tests, want string }{
		{"package.json", `{"type": "module", "jest": {}, "scripts": {"a": "new", "test": "true", "pretest": "x"}}`, "\ufeff" + `{"scripts": {"a": "old", "test": "jest"}}`,
			`{"scripts":{"a":"new","test":"jest"},"type":"module"}`},
		{"pyproject.toml", "[tool.pytest.ini_options]\nnew\n[project]\nnew\n", "[project]\nold\n[tool.pytest.ini_options]\nold\n", "[project]\nnew\n[tool.pytest.ini_options]\nold\n"},
		{"a.rs", "new\r\n#[cfg(test)]\r\nmod t {\r\n  fn n() {\r\n  }\r\n}\r\nmore", "old\n#[cfg(test)]\nmod u;\n#[cfg(test)] mod t { o }\n", "new\r\nmore\n#[cfg(test)]\nmod u;\n#[cfg(test)] mod t { o }\n"},
	} {
		if got := MixedFile(c.name, []string{"test", "pretest"}).Graft(c.code, c.tests); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
