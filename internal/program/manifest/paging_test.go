package manifest

import "testing"

func TestPagingIsToldFromNamesAndHelp(t *testing.T) {
	for want, params := range map[Paging][]Param{
		PageSize: {
			{Name: "--limit"}, {Name: "--max-count", Type: Integer}, {Name: "-n", Type: Integer}, {Name: "--perPage"},
			{Name: "-L", Help: "Maximum number of issues to fetch"}, {Name: "--count", Default: "20", Help: "How many runs"},
			{Name: "--tail", Default: "100"}, {Name: "--batch", Paging: PageSize}, {Name: "-n", Help: "Show at most N entries"},
		},
		PageNumber: {{Name: "--page", Type: Integer}, {Name: "--page", Help: "Page number"}},
		PageOffset: {{Name: "--offset"}, {Name: "--skip", Type: Integer}, {Name: "--from", Help: "Number of results to skip"}},
		PageCursor: {{Name: "--page-token"}, {Name: "--after", Help: "Cursor for the next page of results"}},
		EveryPage:  {{Name: "--paginate", Type: Boolean}, {Name: "--all", Type: Boolean, Help: "Fetch all pages"}},
		"": {
			{Name: "--limit", Help: "Bandwidth limit in KiB"}, {Name: "--limit", Paging: NotPaging}, {Name: "-n", Help: "The namespace"},
			{Name: "--latest", Type: Integer, Help: "only show the last n snapshots for each host and path"}, {Name: "--last", Type: Integer},
			{Name: "--max-depth", Type: Integer, Default: "3", Help: "Maximum depth"}, {Name: "--number", Type: Integer},
			{Name: "--count", Type: Integer, Default: "4", Help: "Number of pings to send"}, {Name: "--after", Help: "Only those after a date"},
			{Name: "--page", Help: "URL of a page"}, {Name: "--offset", Type: Integer, Help: "Offset in bytes"}, {Name: "--all", Type: Boolean, Help: "Include closed ones"},
		},
	} {
		for _, p := range params {
			if got := p.PagingRole(); got != want {
				t.Errorf("%s (%s) is %q, want %q", p.Name, p.Help, got, want)
			}
		}
	}
}

func TestNumbersAreReadFromHelp(t *testing.T) {
	for help, want := range map[string][2]int{
		"Results per page (default: 20, max 100)": {20, 100},
		"How many, 1-50. Defaults to 10.":         {10, 50},
		"At most 1,000; 25 by default":            {25, 0},
		"Maximum number of items to fetch":        {0, 0},
	} {
		p := Param{Name: "--limit", Help: help}
		byDefault, _ := p.DefaultNumber()
		most, _ := p.MostNumber()
		if got := [2]int{byDefault, most}; got != want {
			t.Errorf("%q gives %v, want %v", help, got, want)
		}
	}
}
