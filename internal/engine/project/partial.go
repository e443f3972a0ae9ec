package project

import (
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine/plan"
	"github.com/skein-mcp/skein/internal/jsonscan"
)

// A source's partial error is tied to the null that it explains, and is reported
// where the projection writes that null. So its path follows aliases, filters
// and sorts, and an error about something unselected is never seen.

// mostTied bounds the errors of a result whose nulls are looked for, since each
// search reads the result.
const mostTied = 100

// A fault is a partial error, with the part of its path that lies below its null.
type fault struct {
	*graph.Error
	below []string
}

// tie finds the null of each partial error, once.
func (f *Fetched) tie() {
	if f.tied != nil || len(f.Partial) == 0 {
		return
	}
	f.tied = map[*byte][]fault{}
	for i, err := range f.Partial {
		value, path := jsonscan.Get(f.Data), err.Path
		for ; i < mostTied && len(path) > 0 && !jsonscan.IsNull(value); path = path[1:] {
			value = child(value, path[0])
		}
		if len(value) > 0 && value[0] == 'n' && len(path) < len(err.Path) {
			f.tied[&value[0]] = append(f.tied[&value[0]], fault{err, path})
		} else {
			f.loose = append(f.loose, fault{err, err.Path})
		}
	}
}

func child(value []byte, name string) []byte {
	index, err := strconv.Atoi(name)
	if err != nil {
		return jsonscan.Get(value, name)
	}
	for item := range jsonscan.Items(value) {
		if index--; index < 0 {
			return item
		}
	}
	return nil
}

// expect readies the projection for the faults within a result.
func (p *projector) expect(f *Fetched) {
	f.tie()
	for null, faults := range f.tied {
		if p.faults == nil {
			p.faults = map[*byte][]fault{}
		}
		p.faults[null] = faults
	}
}

// reportFaults records faults at the current path, and reports whether there are any.
func (p *projector) reportFaults(n *plan.Node, faults []fault) bool {
	depth := len(p.path)
	for _, f := range faults {
		for _, part := range f.below {
			if index, err := strconv.Atoi(part); err == nil {
				p.path = append(p.path, diag.Step{Index: index})
			} else {
				p.path = append(p.path, diag.Step{Key: strings.TrimPrefix(part, plan.AliasPrefix)})
			}
		}
		p.fail(n, f.Code, func() *diag.Error {
			err := f.diagnosis()
			if concernsSecret(n, f.below) {
				err.Message = "The source failed to give this value, in words that may quote a secret."
			}
			return err
		})
		p.path = p.path[:depth]
	}
	return len(faults) > 0
}

func (f fault) diagnosis() *diag.Error {
	return &diag.Error{Code: f.Code, Message: f.Message, Hint: f.Hint, Status: f.Status}
}

// Fault implements [shape.Follower].
func (p *projector) Fault(value []byte) *diag.Error {
	if len(p.faults) == 0 || len(value) == 0 || p.faults[&value[0]] == nil {
		return nil
	}
	return p.faults[&value[0]][0].diagnosis()
}
