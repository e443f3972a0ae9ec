package figures

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestATableReplacesOnlyItsBlockAndItsBarsAreToScale(t *testing.T) {
	page := filepath.Join(t.TempDir(), "page.md")
	if err := os.WriteFile(page, []byte("Before\n<!-- t -->\nold\n<!-- /t -->\nAfter\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	table := Table{Name: "t", Title: "A & B", Columns: []string{"ms", "MB"}}
	table.Add("Skein", 0.01234, None)
	table.Add("<other>", 1234567, 5)
	if err := table.Write(page); err != nil {
		t.Fatal(err)
	}
	const want = "Before\n<!-- t -->\n![A & B](charts/t.svg)\n\n| | ms | MB |\n|---|--:|--:|\n| Skein | 0.0123 | – |\n| <other> | 1,234,567 | 5 |\n<!-- /t -->\nAfter\n"
	if got, _ := os.ReadFile(page); string(got) != want {
		t.Errorf("the page is\n%s", got)
	}
	type bar struct {
		Width int `xml:"width,attr"`
	}
	var chart struct {
		Bars []bar `xml:"rect"`
	}
	svg, _ := os.ReadFile(filepath.Join(filepath.Dir(page), "charts", "t.svg"))
	if err := xml.Unmarshal(svg, &chart); err != nil || !slices.Equal(chart.Bars, []bar{{1}, {334}, {334}}) {
		t.Errorf("the chart has %v, %v", chart.Bars, err)
	}
	if err := Replace(page, "missing", ""); err == nil || !strings.Contains(err.Error(), "no block") {
		t.Errorf("a missing block gave %v", err)
	}
}
