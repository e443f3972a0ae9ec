package check

import (
	"fmt"
	"strings"

	"github.com/skein-mcp/skein/bench/corpus/sample"
)

// A Party is who a finding is charged to.
type Party string

// The parties. Skein is charged with whatever is not shown to be another's.
// Unsupported is Skein too, for what its documentation says that it cannot do.
const (
	Skein       Party = "Skein"
	Unsupported Party = "Skein, as documented"
	Description Party = "description"
	Generator   Party = "generator"
	Validator   Party = "validator"
)

// A Finding is one thing that went wrong.
type Finding struct {
	// Operation is empty for a finding about the whole description.
	Operation string `json:"operation,omitempty"`

	Party Party `json:"party"`

	// Kind is shared by like findings, and Detail is this one's own.
	Kind   string `json:"kind"`
	Detail string `json:"detail,omitempty"`
}

func finding(party Party, kind, format string, args ...any) *Finding {
	const maxDetail = 600
	detail := fmt.Sprintf(format, args...)
	return &Finding{Party: party, Kind: kind, Detail: strings.ToValidUTF8(detail[:min(len(detail), maxDetail)], "")}
}

// explaining returns f with the symptom that it is taken to explain.
func (f *Finding) explaining(symptom string) *Finding {
	return finding(f.Party, f.Kind, "%.200s => %s", f.Detail, symptom)
}

func flawed(flaw *sample.Flaw) *Finding {
	if flaw.InSchema {
		return finding(Description, flaw.Kind, "%s", flaw.Detail)
	}
	return finding(Generator, flaw.Kind, "%s", flaw.Detail)
}

// A Count names something that is counted.
type Count string

// What is counted of descriptions and of operations.
const (
	Descriptions Count = "descriptions"
	Loaded       Count = "load with writes on"
	ValidSDL     Count = "SDL passes assertValidSchema"
	Repeatable   Count = "two runs give identical SDL"

	Operations Count = "operations"
	Exposed    Count = "exposed"
	Carried    Count = "request carries exactly the arguments"
	Returned   Count = "result carries the reply's values"
	Accepted   Count = "validator accepts the request"
	Passed     Count = "pass every check"
	Reduced    Count = "an optional parameter, or a body's optional properties, left out"
	OpaqueBody Count = "body is text or a file, so only its bytes and type are checked"
)

// An Outcome is what checking one description found.
type Outcome struct {
	Name     string        `json:"name"`
	Counts   map[Count]int `json:"counts"`
	Findings []Finding     `json:"findings,omitempty"`
}

// tally counts a check that passed, or records why it did not.
func (o *Outcome) tally(count Count, operation string, f *Finding) {
	if f == nil {
		o.Counts[count]++
		return
	}
	f.Operation = operation
	o.Findings = append(o.Findings, *f)
}
