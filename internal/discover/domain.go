package discover

import (
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/prose"
	"github.com/skein-mcp/skein/internal/text/suggest"
)

// A listing says how much a line about a domain or an operation holds.
type listing struct {
	summary   int
	arguments bool
}

// listings go from most to least. Only the last is ever cut into pages.
var listings = []listing{{120, true}, {60, true}, {50, false}, {}}

// domain writes the members of a domain, a line each.
func (s *slicer) domain(t target, room int) bool {
	head := s.domainHead(t.domain)
	var pages [][]string
	for _, l := range listings {
		// A line costs at least this much, which spares rendering a huge domain.
		const leastLine = 3
		if l.summary > 0 && leastLine*(len(t.domain.Children)+len(t.domain.Operations)) > listBudget {
			continue
		}
		pages = paginate(l.lines(t.domain), listBudget-cost(head))
		if len(pages) == 1 {
			break
		}
	}
	t.page = min(t.page, len(pages)-1)
	text := head + continued(pages, t.page) + strings.Join(pages[t.page], "")
	instructions := s.instructed.lines(t.domain)
	if t.domain.Parent == nil {
		instructions = instructionsLine("this server", t.domain.Instructions)
	}
	if !s.writePage(t, len(pages), instructions+text, room) {
		return false
	}
	s.instructed.add(t.domain)
	s.listed = true
	return true
}

// continued repeats the heading under which a later page starts.
func continued(pages [][]string, page int) string {
	heading := ""
	for _, lines := range pages[:page] {
		for _, line := range lines {
			if strings.HasPrefix(line, "#") {
				heading = line
			}
		}
	}
	if strings.HasPrefix(pages[page][0], "#") {
		return ""
	}
	return heading
}

func (s *slicer) domainHead(d *schema.Domain) string {
	const summaryBytes = 200
	name, description := d.Address, d.Description
	if d.Parent == nil {
		name, description = prose.Brief(s.schema.Title, 80), s.schema.Description
	}
	head := strings.TrimSpace("# "+name) + " (" + counts(d) + ")"
	if summary := prose.Brief(description, summaryBytes); summary != "" {
		head += ": " + summary
	}
	return head + "\n"
}

func (l listing) lines(d *schema.Domain) []string {
	lines := l.domains(d, nil)
	if len(lines) > 0 {
		lines = append([]string{"# Domains\n"}, lines...)
	}
	for _, kind := range []string{"query", "mutation"} {
		heading := map[string]string{"query": "# Queries", "mutation": "# Mutations"}[kind]
		if d.Parent != nil {
			heading += ", each named " + d.Address + ".<name>"
		}
		for _, op := range d.Operations {
			if op.Kind() != kind {
				continue
			}
			if heading != "" {
				lines, heading = append(lines, heading+"\n"), ""
			}
			lines = append(lines, l.operation(op))
		}
	}
	if len(lines) == 0 {
		return []string{"# No operation is exposed.\n"}
	}
	return lines
}

// domains appends the subdomains of d. The fullest listing has those below too.
func (l listing) domains(d *schema.Domain, lines []string) []string {
	for _, child := range d.Children {
		if l.summary == 0 {
			lines = append(lines, summarised(child.Address+" ("+strconv.Itoa(child.Reads+child.Writes)+")", Instructed("", child.Instructions)))
			continue
		}
		lines = append(lines, summarised(child.Address+" ("+counts(child)+")", Instructed(prose.Brief(child.Description, l.summary), child.Instructions)))
		if l == listings[0] {
			lines = l.domains(child, lines)
		}
	}
	return lines
}

func (l listing) operation(op *schema.Operation) string {
	text := op.Field.Name
	if required := requiredNames(op); l.arguments && required != "" {
		text += "(" + required + ")"
	}
	if op.Field.Deprecation != "" {
		text += " @deprecated"
	}
	return summarised(text, Instructed(Summary(op, l.summary), op.Instructions))
}

func requiredNames(op *schema.Operation) string { return suggest.List(op.Field.RequiredArgs(), 12) }

func summarised(text, summary string) string {
	if summary == "" {
		return text + "\n"
	}
	return text + ": " + summary + "\n"
}

func counts(d *schema.Domain) string {
	reads, writes := prose.Count(d.Reads, "read"), prose.Count(d.Writes, "write")
	switch {
	case d.Writes == 0:
		return reads
	case d.Reads == 0:
		return writes
	default:
		return reads + ", " + writes
	}
}
