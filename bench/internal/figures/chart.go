package figures

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// An image cannot know the theme of the page around it, so the chart has no
// background, and each colour has a contrast of 3:1 or more with both white and
// near-black. The text's is over 4:1.
const ink, oursFill, theirsFill = "#757b84", "#1f7ae0", "#8b929b"

// The chart's measures, in pixels.
const (
	width      = 860
	rowHeight  = 24
	top        = 58
	letter     = 8
	valueSpace = 62
)

// chart draws bars from zero, with a panel for each column.
func (t *Table) chart() string {
	labels := 0
	for _, row := range t.Rows {
		labels = max(labels, len(row.Label)*letter+12)
	}
	panel := (width - labels) / len(t.Columns)
	var b strings.Builder
	text := func(x, y int, attributes, content string) {
		fmt.Fprintf(&b, "<text x=\"%d\" y=\"%d\"%s>%s</text>\n", x, y, attributes, html.EscapeString(content))
	}
	height := top + len(t.Rows)*rowHeight + 4
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="system-ui, sans-serif" font-size="13" fill="%s">`+"\n", width, height, ink)
	fmt.Fprintf(&b, "<title>%s</title>\n", html.EscapeString(t.Title))
	text(0, 18, ` font-size="16" font-weight="600"`, t.Title)
	for c, column := range t.Columns {
		text(labels+c*panel, top-10, ` font-weight="600"`, column)
	}
	for i, row := range t.Rows {
		y, fill, emphasis := top+i*rowHeight, theirsFill, ""
		if row.Ours {
			fill, emphasis = oursFill, ` font-weight="600" fill="`+oursFill+`"`
		}
		text(0, y+13, emphasis, row.Label)
		for c, v := range row.Values {
			x, length := labels+c*panel, 0
			if v > 0 {
				length = max(int(v/t.largest(c)*float64(panel-valueSpace)), 1)
				fmt.Fprintf(&b, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"16\" fill=\"%s\"/>\n", x, y, length, fill)
			}
			text(x+length+5, y+13, emphasis, Number(v))
		}
	}
	return b.String() + "</svg>\n"
}

// largest returns the value that fills the panel of a column.
func (t *Table) largest(column int) (most float64) {
	for _, row := range t.Rows {
		for c, v := range row.Values {
			if (c == column || t.OneScale) && !math.IsNaN(v) {
				most = max(most, v)
			}
		}
	}
	return most
}
