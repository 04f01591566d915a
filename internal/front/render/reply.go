package render

import (
	"fmt"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	tableast "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/helixcoder/helix/internal/base/text"
)

const (
	maxBlock   = 128 << 10 // bytes of a block that is still growing, and so parsed again and again
	maxMeasure = 110       // columns of prose; a longer line is hard to follow
	minMeasure = 10
)

var markdownParser = sync.OnceValue(func() parser.Parser { return parser.New(parser.WithExtensions(extension.NewTableParser())) })

// Stream draws a model's Markdown as it arrives. The zero value is ready.
type Stream struct {
	open string // the source from the start of the last block, which may yet change its shape
}

// Write returns the lines of the blocks that words complete, each after an empty one.
func (st *Stream) Write(s Style, words string) string {
	st.open += words
	if len(st.open) > maxBlock {
		return st.Flush(s)
	}
	if !strings.Contains(words, "\n") {
		return ""
	}
	lines := st.open[:strings.LastIndexByte(st.open, '\n')]
	document := markdownParser().ParseStringSource(lines)
	if document.ChildCount() < 2 {
		return ""
	}
	cut := strings.LastIndexByte(lines[:max(0, document.LastChild().Pos())], '\n') + 1
	done := Stream{open: lines[:cut]}
	st.open = st.open[cut:]
	return done.Flush(s)
}

// Unfinished returns the lines of the last block, as it stands.
func (st *Stream) Unfinished(s Style) string {
	lines := s.Reply(st.open)
	if lines == "" {
		return ""
	}
	return "\n" + lines
}

// Flush returns those lines, and starts afresh.
func (st *Stream) Flush(s Style) string {
	lines := st.Unfinished(s)
	*st = Stream{}
	return lines
}

// Reply draws Markdown, away from the margin, where it could pass for Helix's words.
func (s Style) Reply(markdown string) string {
	if strings.TrimSpace(markdown) == "" {
		return ""
	}
	p := page{s, []byte(text.Clean(markdown))}
	lines := p.blocks(markdownParser().Parse(p.source), s.Width-3, "\n\n")
	if lines == "" {
		return ""
	}
	return hang("  ", "  ", lines) + "\n"
}

// page is one document on its way to the screen.
type page struct {
	Style
	source []byte
}

func (p page) blocks(parent ast.Node, width int, between string) string {
	var blocks []string
	for node := range parent.Children() {
		blocks = append(blocks, p.block(node, max(width, minMeasure)))
	}
	return strings.Join(blocks, between)
}

func (p page) block(node ast.Node, width int) string {
	measure := min(width, maxMeasure)
	switch n := node.(type) {
	case *ast.Heading:
		return ansi.Wrap(p.Paint(Faint, strings.Repeat("#", n.Level))+" "+p.inline(n, Bold), measure, "")
	case *ast.CodeBlock:
		language, _ := n.Language(p.source)
		return hang("  ", "  ", p.highlight(language, strings.TrimRight(n.Value.Str(p.source), "\n")))
	case *ast.Blockquote:
		bar := p.Paint(Faint, "│ ")
		return hang(bar, bar, p.blocks(n, width-2, "\n\n"))
	case *ast.List:
		return p.list(n, width)
	case *tableast.Table:
		return p.table(n, width)
	case *ast.ThematicBreak:
		return p.Paint(Faint, strings.Repeat("─", measure))
	case *ast.HTMLBlock:
		return strings.TrimRight(n.Value.Str(p.source), "\n")
	case *ast.LinkReferenceDefinition:
		return p.words(Faint, "["+n.Label.Value(p.source)+"]: "+n.Destination.Value(p.source))
	}
	return ansi.Wrap(p.inline(node, ""), measure, "")
}

func (p page) list(list *ast.List, width int) string {
	between := "\n\n"
	if list.IsTight {
		between = "\n"
	}
	var items []string
	for item := range list.Children() {
		mark := "• "
		if list.IsOrdered() {
			mark = fmt.Sprintf("%d. ", list.Start+len(items))
		}
		margin := ansi.StringWidth(mark)
		items = append(items, hang(mark, strings.Repeat(" ", margin), p.blocks(item, width-margin, between)))
	}
	return strings.Join(items, between)
}

func (p page) inline(parent ast.Node, ink Ink) string {
	var out strings.Builder
	for node := range parent.Children() {
		out.WriteString(p.span(node, ink))
	}
	return out.String()
}

func (p page) span(node ast.Node, ink Ink) string {
	switch n := node.(type) {
	case *ast.Text:
		if n.SoftLineBreak() || n.HardLineBreak() {
			return p.words(ink, n.Value.Value(p.source)) + "\n"
		}
		return p.words(ink, n.Value.Value(p.source))
	case *ast.CodeSpan:
		if !p.Color {
			return p.words(ink, "`"+n.Value.Value(p.source)+"`")
		}
		return p.words(ink.and(Cyan), n.Value.Value(p.source))
	case *ast.Emphasis:
		return p.inline(n, ink.and(Italic))
	case *ast.Strong:
		if p.source[max(0, n.Pos())] == '_' { // __init__.py is a name
			return p.words(ink, "__") + p.inline(n, ink) + p.words(ink, "__")
		}
		return p.inline(n, ink.and(Bold))
	case *ast.Link: // where it leads is always shown
		return p.inline(n, ink) + p.words(Faint, " ("+n.Destination.Value(p.source)+")")
	case *ast.Image:
		return p.inline(n, ink) + p.words(Faint, " ("+n.Destination.Value(p.source)+")")
	case *ast.AutoLink:
		return p.words(ink, n.Label.Value(p.source))
	case *ast.RawHTML: // more often a type, as in Vec<T>
		return p.words(ink, n.Value.Value(p.source))
	}
	return p.inline(node, ink)
}

// words paints each word by itself, so that no ink runs over the end of a line.
// It cleans again, since an entity such as &#27; has been decoded by now.
func (p page) words(ink Ink, decoded string) string {
	words := strings.Split(strings.ReplaceAll(text.Clean(decoded), "\t", " "), " ")
	for i, word := range words {
		words[i] = p.Paint(ink, word)
	}
	return strings.Join(words, " ")
}

// hang puts first before the first line, and rest before the others.
func hang(first, rest, lines string) string {
	all := strings.Split(lines, "\n")
	for i, line := range all {
		all[i] = strings.TrimRight(first+line, " ")
		first = rest
	}
	return strings.Join(all, "\n")
}
