package config

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/internal/text/yamlfile"
	"github.com/skein-mcp/skein/source/openapi"
)

// A field is a key of a section's entries. Both the reader and the schema go by it.
type field[T any] struct {
	name, description string

	// into returns a *string, *bool, *int, **int or *map[string]string.
	into func(*T) any

	required bool
	values   []string
}

var pagingStyle = field[openapi.Paging]{
	name: "style", description: "how the next page is asked for", values: []string{"link", "cursor", "page", "offset", "none"},
	into: func(p *openapi.Paging) any { return &p.Style },
}

var pagingFields = []field[openapi.Paging]{
	pagingStyle,
	{name: "items", description: "dotted path of the list in the reply", into: func(p *openapi.Paging) any { return &p.Items }},
	{name: "param", description: "argument that takes the cursor, page or offset", into: func(p *openapi.Paging) any { return &p.Param }},
	{name: "next", description: "place of the next link or cursor", into: func(p *openapi.Paging) any { return &p.Next }},
	{name: "key", description: "dotted path of the cursor in the last item", into: func(p *openapi.Paging) any { return &p.Key }},
	{name: "more", description: "place of a boolean that is true if there is more", into: func(p *openapi.Paging) any { return &p.More }},
	{name: "total", description: "place of the length of the whole list", into: func(p *openapi.Paging) any { return &p.Total }},
	{name: "first", description: "first page number or offset: 0 or 1", into: func(p *openapi.Paging) any { return &p.First }},
}

var relationFields = []field[skein.RelationRule]{
	{name: "type", description: "type that has the relation", required: true, into: func(r *skein.RelationRule) any { return &r.Type }},
	{name: "field", description: "name of the relation", required: true, into: func(r *skein.RelationRule) any { return &r.Field }},
	{name: "operation", description: "address of the read that answers it", into: func(r *skein.RelationRule) any { return &r.Operation }},
	{name: "args", description: "for each argument, a dotted path in the parent", into: func(r *skein.RelationRule) any { return &r.Args }},
	{name: "rename", description: "new name of the relation", into: func(r *skein.RelationRule) any { return &r.Rename }},
	{name: "drop", description: "remove the relation", into: func(r *skein.RelationRule) any { return &r.Drop }},
}

var batchFields = []field[skein.Batch]{
	{name: "operation", description: "address of the read of one record", required: true, into: func(b *skein.Batch) any { return &b.Operation }},
	{name: "with", description: "address of the read of many", required: true, into: func(b *skein.Batch) any { return &b.With }},
	{name: "argument", description: "its argument that takes the keys", required: true, into: func(b *skein.Batch) any { return &b.Argument }},
	{name: "key", description: "dotted path of a record's key (default id)", into: func(b *skein.Batch) any { return &b.Key }},
	{name: "items", description: "dotted path of the records in the result", into: func(b *skein.Batch) any { return &b.Items }},
	{name: "size", description: "most keys in one call (default 100)", into: func(b *skein.Batch) any { return &b.Size }},
}

func (r *reader) paging(n *yaml.Node) map[string]openapi.Paging {
	if n.Kind != yaml.MappingNode {
		r.fail(n, "%s must be a map with keys such as GET /notes", pagingKey)
		return nil
	}
	rules := map[string]openapi.Paging{}
	for key, value := range r.entries(n) {
		var rule openapi.Paging
		if value.Kind == yaml.ScalarNode {
			pagingStyle.read(r, value, &rule)
		} else {
			rule = readEntry(r, pagingKey, value, pagingFields)
		}
		rules[key.Value] = rule
	}
	return rules
}

func readList[T any](r *reader, section string, n *yaml.Node, fields []field[T]) []T {
	if n.Kind != yaml.SequenceNode {
		r.fail(n, "%s must be a list; start each entry with \"- %s:\"", section, fields[0].name)
		return nil
	}
	var entries []T
	for _, item := range n.Content {
		entries = append(entries, readEntry(r, section, yamlfile.Resolve(item), fields))
	}
	return entries
}

func readEntry[T any](r *reader, section string, n *yaml.Node, fields []field[T]) (entry T) {
	var keys []string
	for _, f := range fields {
		keys = append(keys, f.name)
	}
	if n.Kind != yaml.MappingNode {
		r.fail(n, "an entry of %s must be a map; its keys are %s", section, strings.Join(keys, ", "))
		return entry
	}
	for key, value := range r.known(n, keys, nil) {
		fields[slices.Index(keys, key)].read(r, value, &entry)
	}
	for _, f := range fields {
		if f.required && yamlfile.Member(n, f.name) == nil {
			r.fail(n, "an entry of %s lacks %s; add the %s", section, f.name, strings.TrimPrefix(f.description, "its "))
		}
	}
	return entry
}

func (f field[T]) read(r *reader, n *yaml.Node, entry *T) {
	switch target := f.into(entry).(type) {
	case *string:
		text, ok := r.text(f.name, n)
		*target = text
		if ok && f.values != nil && !slices.Contains(f.values, text) {
			r.fail(n, "%s must be one of %s", f.name, strings.Join(f.values, ", "))
		}
	case *bool:
		*target = r.boolean(f.name, n)
	case *int:
		*target = r.count(f.name, n)
	case **int:
		*target = new(r.count(f.name, n))
	case *map[string]string:
		if n.Kind != yaml.MappingNode {
			r.fail(n, "%s must be a map: %s", f.name, f.description)
			return
		}
		*target = map[string]string{}
		for key, value := range r.entries(n) {
			(*target)[key.Value], _ = r.text(f.name, value)
		}
	}
}
