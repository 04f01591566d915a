package chat

import (
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/front/render"
)

// A picker is a list from which the user takes one item.
type picker struct {
	title  string
	labels []string
	chosen int
	take   func(i int)
}

// pressInPicker reports whether the picker has used the key. One that it has no use for closes it.
func (m *model) pressInPicker(key string) bool {
	p := m.picker
	switch {
	case p == nil:
		return false
	case key == "up":
		p.chosen = max(p.chosen-1, 0)
	case key == "down":
		p.chosen = min(p.chosen+1, len(p.labels)-1)
	case key == "enter":
		m.picker = nil
		p.take(p.chosen)
	default:
		m.picker = nil
		return key == "esc" || key == "ctrl+c"
	}
	return true
}

func (m *model) pickerRows() []string {
	const maxRows = 8
	p := m.picker
	rows := m.wrap(asking, p.title, "(Up, Down, Enter; Esc closes)")
	first := max(0, p.chosen-maxRows+1)
	for i, label := range p.labels[first:min(len(p.labels), first+maxRows)] {
		label = text.Line(text.Head(label, 1000), 400)
		if first+i == p.chosen {
			rows = append(rows, m.style.Paint(render.Cyan, "▸ "+label))
		} else {
			rows = append(rows, "  "+label)
		}
	}
	return rows
}
