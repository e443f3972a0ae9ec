// Package named reads the operations that an operator has written in .graphql
// files, so that each can be a tool and all together an allow-list.
//
// Start with [Load], which finds every fault that does not depend on a caller's
// variables. The package runs nothing: an operation is an ordinary document.
package named

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/engine"
	"github.com/skein-mcp/skein/internal/engine/document"
	"github.com/skein-mcp/skein/internal/engine/plan"
	"github.com/skein-mcp/skein/internal/face/mcpserver/optool"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/clip"
)

// A Set is the operations of some files. It never changes.
type Set struct {
	// Operations are in the order of the files.
	Operations []*Operation

	// Warnings name the operations left out because their source is down.
	Warnings []string

	// documents holds each operation's Document, and normal each definition's normal form.
	documents, normal map[string]bool
	longest           int
}

// An Operation is valid for the schema that it was loaded with.
type Operation struct {
	Name, Description string

	// Document is the operation followed by the fragments that it needs.
	Document string

	Variables optool.Variables

	// Effect is the strongest of the calls that the operation may make.
	Effect graph.Effect

	// HasSteps reports that one of its calls may depend on another.
	HasSteps bool

	// ReadsSaved reports that the operation reads saved results, and nothing else.
	ReadsSaved bool

	def       *definition
	checked   *document.Operation
	fragments map[string]*definition
}

// Kind is "query" or "mutation".
func (op *Operation) Kind() string { return string(op.def.operation.Operation) }

// Place is the operation's file and line.
func (op *Operation) Place() string { return op.def.place() }

// In returns the operation as a part of its schema describes it, which may have
// fewer input fields. It must be valid there.
func (op *Operation) In(part *schema.Schema) *Operation {
	return survey(part, op.def, op.fragments).describe(op.def, op.Document, op.checked)
}

// Config is what operations are checked against.
type Config struct {
	Schema *schema.Schema
	Limits engine.Limits

	// Taken lists the names of the server's other tools.
	Taken []string
}

// Load reads files, and folders of them. The error lists every fault, each with
// its file and line.
func Load(paths []string, config Config) (*Set, error) {
	files, err := find(paths)
	if err != nil {
		return nil, err
	}
	l := &loader{Config: config, fragments: map[string]*definition{}, set: &Set{documents: map[string]bool{}, normal: map[string]bool{}}}
	var all []*definition
	for _, path := range files {
		definitions, err := read(path)
		all, l.faults = append(all, definitions...), append(l.faults, err)
	}
	// A file that cannot be read would make its fragments look missing.
	if err := errors.Join(l.faults...); err != nil {
		return nil, err
	}
	l.faults = nil
	operations := l.index(all)
	for _, d := range operations {
		l.add(d)
	}
	if len(operations) == 0 && l.faults == nil {
		return nil, fmt.Errorf("there is no operation in %s; write one, such as: query my_tool { domain { operation { field } } }", strings.Join(paths, ", "))
	}
	if l.faults != nil {
		return nil, errors.Join(l.faults...)
	}
	return l.set, nil
}

type loader struct {
	Config
	fragments map[string]*definition
	set       *Set
	faults    []error
}

// fault records one, unless another user of the same fragment already has.
func (l *loader) fault(place, format string, args ...any) {
	err := fmt.Errorf("%s: %s", place, fmt.Sprintf(format, args...))
	if !slices.ContainsFunc(l.faults, func(other error) bool { return other.Error() == err.Error() }) {
		l.faults = append(l.faults, err)
	}
}

// index checks the names, and returns the operations whose own are good.
func (l *loader) index(all []*definition) (operations []*definition) {
	byName := map[string]*definition{}
	for _, d := range all {
		l.set.normal[d.normal], l.set.longest = true, max(l.set.longest, len(d.normal))
		kind, known := "operation", byName
		if d.operation == nil {
			kind, known = "fragment", l.fragments
		}
		switch first := known[d.name]; {
		case first != nil:
			l.fault(d.place(), "%s %s is also defined at %s; rename or remove one", kind, d.name, first.place())
		case d.operation == nil:
			known[d.name] = d
		case d.name == "":
			l.fault(d.place(), "the operation has no name, and its tool needs one; start it with: %s my_tool", d.operation.Operation)
		case len(d.name) > optool.LongestName:
			l.fault(d.place(), "the name %s has %d characters, and some clients take at most %d; shorten it", clip.Excerpt(d.name), len(d.name), optool.LongestName)
		case slices.Contains(l.Taken, d.name):
			l.fault(d.place(), "%s is the name of another tool; rename the operation", d.name)
		default:
			known[d.name], operations = d, append(operations, d)
		}
	}
	return operations
}

// add checks an operation and adds it to the set.
func (l *loader) add(d *definition) {
	u := survey(l.Schema, d, l.fragments)
	if u.down != "" {
		l.set.Warnings = append(l.set.Warnings, fmt.Sprintf("%s: %s is left out, because source %s could not be loaded", d.place(), d.name, u.down))
		return
	}
	switch kind := d.operation.Operation; {
	case kind == ast.Subscription:
		l.fault(d.place(), "%s is a subscription, and those are not supported; make it a query", d.name)
		return
	case kind == ast.Mutation && l.Schema.Root.Mutation == nil:
		l.fault(d.place(), "%s is a mutation, and this server allows no writes; set Options.AllowWrite, or remove the operation", d.name)
		return
	}
	texts := make([]string, len(u.parts))
	for i, part := range u.parts {
		texts[i] = part.text
	}
	text := strings.Join(texts, "\n")
	checked, errs := l.check(text)
	for _, err := range errs {
		l.fault(locate(u.parts, err.At), "%s", strings.TrimSpace(err.Message+" "+err.Hint))
	}
	if errs == nil {
		l.set.documents[text], l.set.Operations = true, append(l.set.Operations, u.describe(d, text, checked))
	}
}

// check takes a document as far as the engine can without variables.
func (l *loader) check(text string) (*document.Operation, diag.List) {
	doc, err := document.Parse(text, document.Limits{Bytes: l.Limits.DocumentBytes, Depth: l.Limits.Depth, Fields: l.Limits.Fields})
	if err != nil {
		return nil, diag.List{err}
	}
	def, _ := doc.Select("") // there is one
	op, errs := doc.Validate(l.Schema, def)
	if errs != nil || op.Conditional {
		return op, errs
	}
	p, errs := plan.New(l.Schema, op, nil)
	if errs != nil {
		return nil, errs
	}
	if err := l.Limits.Check(p); err != nil {
		return nil, diag.List{err}
	}
	return op, nil
}

// locate returns the file and line of a place in the document that parts make up.
func locate(parts []*definition, at *ast.Position) string {
	if at != nil {
		line := at.Line - 1
		for _, part := range parts {
			lines := strings.Count(part.text, "\n") + 1
			if line < lines {
				return fmt.Sprintf("%s:%d", part.file.path, part.line+line)
			}
			line -= lines
		}
	}
	return parts[0].place()
}
