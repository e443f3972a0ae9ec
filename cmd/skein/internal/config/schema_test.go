package config

import (
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/skein-mcp/skein/cmd/skein/internal/kinds"
	"github.com/skein-mcp/skein/internal/cmdline"
)

var update = flag.Bool("update", false, "rewrite docs/skein.schema.json")

func TestThePublishedSchemaIsCurrent(t *testing.T) {
	const path = "../../../../docs/skein.schema.json"
	want, err := Schema(slices.Concat(kinds.Settings(), cmdline.Settings))
	if err == nil && *update {
		err = os.WriteFile(path, want, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(path); string(got) != string(want) {
		t.Error("docs/skein.schema.json is out of date; run go test -p 1 ./cmd/skein/internal/config ./cmd/skein -update")
	}
}

type object = map[string]any

func ref(name string) object { return object{"$ref": "#/$defs/" + name} }

func anyOf(members ...object) object { return object{"anyOf": members} }

func listOf(item object) object { return object{"type": "array", "items": item} }

func mapOf(value object) object { return object{"type": "object", "additionalProperties": value} }

func described(schema object, description string) object {
	schema["description"] = description
	return schema
}

// definitions are the shapes of values. A variable can stand for any scalar.
func definitions() object {
	return object{
		"variable": object{"type": "string", "pattern": `\$\{`},
		"text":     object{"type": []string{"string", "number", "boolean"}},
		"boolean": anyOf(object{"type": "boolean"}, ref("variable"),
			object{"enum": []any{0, 1}}, object{"type": "string", "pattern": "^([01tTfF]|true|True|TRUE|false|False|FALSE)$"}),
		"count": anyOf(object{"type": "integer", "minimum": 0}, ref("variable"), object{"type": "string", "pattern": "^[0-9]+$"}),
		"list":  anyOf(ref("text"), listOf(ref("text"))),
		"pair":  anyOf(ref("text"), mapOf(ref("text"))),
		"pairs": anyOf(ref("pair"), listOf(ref("pair"))),
	}
}

// Schema returns the JSON Schema of a file with these settings.
func Schema(table cmdline.Table) ([]byte, error) {
	properties := object{
		versionKey:   object{"description": "version of the file's format", "enum": []any{version, "1"}},
		pagingKey:    described(mapOf(anyOf(pagingStyle.schema(), entrySchema(pagingFields))), "how operations give pages, by method and path"),
		relationsKey: described(listOf(entrySchema(relationFields)), "relations to add, rename or drop"),
		batchesKey:   described(listOf(entrySchema(batchFields)), "reads that fetch many records at once"),
	}
	source := object{
		rootKey: described(ref("boolean"), "keep the source's domains and types at the root, without its name"),
		envKey: object{
			"description": "variables that fill this source's security schemes",
			"type":        "object", "propertyNames": object{"pattern": schemeVariable.String()}, "additionalProperties": ref("text"),
		},
		pagingKey: object{"$ref": "#/properties/" + pagingKey},
	}
	properties[sourcesKey] = sourcesSchema(source, table.Kinds())
	for _, s := range table.Where(hasKey) {
		if isPerSource(s) {
			source[s.Name] = object{"$ref": "#/properties/" + s.Name}
			source[underscored(s.Name)] = source[s.Name]
		}
		properties[s.Name] = described(typeSchema(s.Type), s.Help)
		if strings.Contains(s.Name, "-") {
			properties[underscored(s.Name)] = object{"$ref": "#/properties/" + s.Name}
		}
	}
	text, err := json.MarshalIndent(object{
		"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Skein's config file",
		"type": "object", "required": []string{versionKey}, "properties": properties, "additionalProperties": false,
		"$defs": definitions(),
	}, "", "  ")
	return append(text, '\n'), err
}

func sourcesSchema(properties object, kindKeys []string) object {
	var kinds []object
	for _, kind := range kindKeys {
		kinds = append(kinds, object{"required": []string{kind}})
	}
	return object{
		"description": "APIs to join, each under its name",
		"type":        "object", "propertyNames": object{"pattern": sourceName.String()},
		"additionalProperties": object{"type": "object", "properties": properties, "additionalProperties": false, "oneOf": kinds},
	}
}

func typeSchema(t cmdline.Type) object {
	switch {
	case t.Shape == cmdline.OnOff:
		return ref("boolean")
	case t.Shape == cmdline.One:
		return ref("text")
	case t.Separator != "":
		return ref("pairs")
	}
	return ref("list")
}

func entrySchema[T any](fields []field[T]) object {
	properties, required := object{}, []string{}
	for _, f := range fields {
		properties[f.name] = described(f.schema(), f.description)
		if f.required {
			required = append(required, f.name)
		}
	}
	return object{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

func (f field[T]) schema() object {
	switch f.into(new(T)).(type) {
	case *bool:
		return ref("boolean")
	case *int, **int:
		return ref("count")
	case *map[string]string:
		return mapOf(ref("text"))
	}
	if f.values != nil {
		return anyOf(object{"enum": f.values}, ref("variable"))
	}
	return ref("text")
}
