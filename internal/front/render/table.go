package render

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/v2/ast"
	tableast "github.com/yuin/goldmark/v2/extension/ast"
)

const minColumn = 6

// table draws a table within width, with long cells wrapped.
func (p page) table(table *tableast.Table, width int) string {
	header := table.FirstChild()
	rows := [][]string{p.cells(header, Bold)}
	if body := header.NextSibling(); body != nil {
		for row := range body.Children() {
			rows = append(rows, p.cells(row, ""))
		}
	}
	widths := columnWidths(rows, width)
	var rules []string
	for _, w := range widths {
		rules = append(rules, strings.Repeat("─", w))
	}
	rule := p.Paint(Faint, strings.Join(rules, "─┼─"))
	var drawn []string
	for _, row := range rows {
		drawn = append(drawn, p.row(row, widths, slices.Collect(header.Children())))
	}
	if slices.ContainsFunc(drawn, func(row string) bool { return strings.Contains(row, "\n") }) {
		return strings.Join(drawn, "\n"+rule+"\n") // or the rows could not be told apart
	}
	return strings.Join(slices.Insert(drawn, 1, rule), "\n")
}

func (p page) cells(row ast.Node, ink Ink) (cells []string) {
	for cell := range row.Children() {
		cells = append(cells, strings.ReplaceAll(p.inline(cell, ink), "<br>", "\n"))
	}
	return cells
}

// columnWidths narrows the widest columns until all fit.
func columnWidths(rows [][]string, room int) []int {
	widths := make([]int, len(rows[0]))
	total := len(" | ") * (len(widths) - 1)
	for i := range widths {
		for _, row := range rows {
			widths[i] = max(widths[i], min(room, ansi.StringWidth(row[i])))
		}
		total += widths[i]
	}
	for ; total > room && slices.Max(widths) > minColumn; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths
}

func (p page) row(cells []string, widths []int, header []ast.Node) string {
	var lines [][]string
	for i, w := range widths {
		heading, _ := header[i].(*tableast.TableCell)
		for y, part := range strings.Split(ansi.Wrap(cells[i], w, ""), "\n") {
			if y == len(lines) {
				lines = append(lines, nil)
				for _, w := range widths {
					lines[y] = append(lines[y], strings.Repeat(" ", w))
				}
			}
			padding := strings.Repeat(" ", max(0, w-ansi.StringWidth(part)))
			lines[y][i] = part + padding
			if heading.Alignment == tableast.AlignRight {
				lines[y][i] = padding + part
			}
		}
	}
	var drawn []string
	for _, line := range lines {
		drawn = append(drawn, strings.Join(line, " "+p.Paint(Faint, "│")+" "))
	}
	return strings.Join(drawn, "\n")
}
