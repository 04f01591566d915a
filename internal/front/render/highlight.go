package render

import (
	"regexp"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
)

// Code is coloured by four patterns, since a library of lexers would load them
// all at every start of Helix.
const (
	slashComments = `//.*|/\*(?s:.*?)\*/`
	hashComments  = `(?:^|[ \t])#.*`
	doubleQuoted  = `"""(?s:.*?)"""|"(?:\\.|[^"\\\n])*"`
	anyQuoted     = doubleQuoted + `|'''(?s:.*?)'''|'(?:\\.|[^'\\\n])*'|` + "`[^`]*`"
	keywords      = `if|else|for|while|do|case|break|continue|return|import|class|try|catch|finally|true|false|null|async|await|yield|in|`
	braceKeywords = keywords + `func|fn|fun|function|var|let|val|const|type|struct|enum|interface|package|switch|default|new|throw|` +
		`public|private|protected|static|void|export|from|extends|implements|range|defer|go|chan|select|nil|pub|use|impl|trait|mut|match|mod`
	scriptKeywords = keywords + `def|elif|elsif|except|raise|with|as|from|not|and|or|is|lambda|pass|assert|None|True|False|nil|end|then|fi|done|esac|export`
)

// A syntax has a group for each of tokenInks.
type syntax struct {
	languages string
	tokens    func() *regexp.Regexp
}

var tokenInks = []Ink{Faint, Green, Cyan, Magenta}

var syntaxes = []syntax{
	{"go golang c h cpp c++ java kotlin kt scala swift cs csharp php dart js jsx javascript ts tsx typescript json jsonc", tokens(slashComments, anyQuoted, braceKeywords)},
	{"rust rs", tokens(slashComments, doubleQuoted+`|'(?:\\.|[^'\\\n])'`, braceKeywords)}, // 'a is a lifetime
	{"python py ruby rb sh bash zsh shell", tokens(hashComments, anyQuoted, scriptKeywords)},
	{"yaml yml toml ini make makefile dockerfile", tokens(hashComments, doubleQuoted, `true|false|null`)},
	{"sql", tokens(`--.*`, anyQuoted, `(?i:select|from|where|join|on|group|order|by|insert|into|values|update|set|delete|create|table|and|or|not|null|as)`)},
}

func tokens(comments, quoted, words string) func() *regexp.Regexp {
	return text.Pattern(`(?m)(` + comments + `)|(` + quoted + `)|\b(\d[\w.]*)|\b(` + words + `)\b`)
}

// highlight colours clean code. That of an unknown language stays as it is.
func (s Style) highlight(language, code string) string {
	language = strings.ToLower(language)
	if language == "diff" {
		return strings.TrimSuffix(Style{Color: s.Color}.Diff(code), "\n")
	}
	i := slices.IndexFunc(syntaxes, func(x syntax) bool { return slices.Contains(strings.Fields(x.languages), language) })
	if i < 0 || !s.Color {
		return code
	}
	var out strings.Builder
	done := 0
	for _, at := range syntaxes[i].tokens().FindAllStringSubmatchIndex(code, -1) {
		group := slices.IndexFunc(at[2:], func(offset int) bool { return offset >= 0 }) / 2
		lines := strings.Split(code[at[0]:at[1]], "\n")
		for n, line := range lines {
			lines[n] = s.Paint(tokenInks[group], line)
		}
		out.WriteString(code[done:at[0]] + strings.Join(lines, "\n"))
		done = at[1]
	}
	return out.String() + code[done:]
}
