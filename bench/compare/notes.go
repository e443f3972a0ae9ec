package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

type object = map[string]any

// Each noun has five operations: list, get, create, delete and stats.
var nouns = strings.Fields(`note task contact event project invoice order product ticket comment
	folder label report reminder bookmark recipe review message document meeting`)

// notesAPI writes the description of a notes API, padded with similar endpoints
// to the given number of operations, and returns its path.
func (b *bench) notesAPI(operations int) (string, error) {
	paths, schemas := object{}, object{}
	for i := range operations / 5 {
		noun := nouns[i%len(nouns)]
		if i >= len(nouns) {
			noun = fmt.Sprintf("team%d_%s", i/len(nouns), noun)
		}
		addResource(paths, schemas, noun)
	}
	text, err := json.Marshal(object{
		"openapi": "3.1.0", "info": object{"title": "Notes", "version": "1"},
		"paths": paths, "components": object{"schemas": schemas},
	})
	if err != nil {
		return "", err
	}
	path := filepath.Join(b.dir, fmt.Sprintf("notes-%d.json", operations))
	return path, os.WriteFile(path, text, 0o600)
}

func addResource(paths, schemas object, noun string) {
	name, many := strings.ToUpper(noun[:1])+noun[1:], noun+"s"
	text, integer := object{"type": "string"}, object{"type": "integer"}
	tags := object{"type": "array", "items": text}
	schemas[name] = record(object{
		"id": integer, "title": text, "body": text, "tags": tags, "created_at": object{"type": "string", "format": "date-time"},
	}, "id", "title")
	schemas[name+"Create"] = record(object{"title": text, "body": text, "tags": tags}, "title")
	schemas[name+"Stats"] = record(object{"total": integer, "tagged": integer}, "total")

	id := object{"name": noun + "_id", "in": "path", "required": true, "schema": integer, "description": "The " + noun + "'s id."}
	tag := object{"name": "tag", "in": "query", "schema": text, "description": "Only " + many + " with this tag."}
	limit := object{"name": "limit", "in": "query", "schema": integer, "description": "The most to return."}
	endpoint := func(id, summary string, result object, parameters ...object) object {
		responses := object{"204": object{"description": "Done."}}
		if result != nil {
			responses = object{"200": object{"description": "Done.", "content": content(result)}}
		}
		return object{
			"operationId": id, "summary": summary, "tags": []string{many},
			"parameters": append([]object{}, parameters...), "responses": responses,
		}
	}
	create := endpoint("create_"+noun, "Create a new "+noun+".", ref(name))
	create["requestBody"] = object{"required": true, "content": content(ref(name + "Create"))}
	paths["/"+many] = object{
		"get":  endpoint("list_"+many, "List "+many+", newest first.", object{"type": "array", "items": ref(name)}, tag, limit),
		"post": create,
	}
	paths["/"+many+"/{"+noun+"_id}"] = object{
		"get":    endpoint("get_"+noun, "Get one "+noun+" by its id.", ref(name), id),
		"delete": endpoint("delete_"+noun, "Delete one "+noun+".", nil, id),
	}
	paths["/"+many+"/stats"] = object{"get": endpoint(noun+"_stats", "Get statistics about "+many+".", ref(name+"Stats"))}
}

func record(properties object, required ...string) object {
	return object{"type": "object", "properties": properties, "required": required}
}

func ref(name string) object { return object{"$ref": "#/components/schemas/" + name} }

func content(schema object) object { return object{"application/json": object{"schema": schema}} }
