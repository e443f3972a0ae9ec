package relate_test

import (
	"strings"
	"testing"
)

const linked = `
openapi: 3.0.3
paths:
  /people/{id}:
    get:
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer}}
        - {name: lang, in: query, schema: {type: string}}
      responses:
        "200":
          description: ""
          content: {application/json: {schema: {$ref: "#/components/schemas/Person"}}}
          links:
            byBody: {operationId: find, parameters: {q: "$response.body#/tags/1/a~1b", limit: "5"}}
            byRequest: {operationRef: "#/paths/~1search/get", parameters: {query.q: $request.path.id, lang: $request.query.lang}}
            byText: {$ref: "#/components/links/Text"}
            byQuery: {operationId: find, parameters: {q: $request.query.lang}}
            notes: {operationId: notes, parameters: {id: "$response.body#/alias"}}
            lacksRequired: {operationId: find, parameters: {limit: 5}}
            unknownParameter: {operationId: find, parameters: {q: x, colour: red}}
            unknownOperation: {operationId: lose}
            byHeader: {operationId: find, parameters: {q: $response.header.Location}}
            elsewhere: {operationId: find, parameters: {q: x}, server: {url: "https://other.invalid"}}
  /people/{id}/notes:
    get:
      operationId: notes
      parameters: [{name: id, in: path, required: true, schema: {type: integer}}]
      responses: {"200": {description: ""}}
  /search:
    get:
      operationId: find
      parameters:
        - {name: q, in: query, required: true, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer}}
        - {name: lang, in: query, schema: {type: string}}
      responses:
        "200":
          description: ""
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Person"}}}}
components:
  links:
    Text: {operationId: find, parameters: {q: "from:{$response.body#/id} to:{$request.path.id}"}}
  schemas:
    Person: {properties: {id: {type: integer}}}
`

func TestLinks(t *testing.T) {
	const own, tagged = "/people/{id} 7", `{"tags":[{},{"a/b":12}]}`
	scenario{
		relations: "Person.byBody Person.byRequest Person.byText Person.byQuery Person.notes",
		uses: []use{
			{relation: "Person.byBody", data: tagged, from: own, want: "/search?q=12&limit=5"},
			{relation: "Person.byBody", data: `{"tags":[]}`, from: own, want: "null"},
			{relation: "Person.byBody", data: tagged, from: own, depth: 1, want: "unbound"},
			{relation: "Person.byBody", data: tagged, from: `/search "x"`, want: "unbound"},
			{relation: "Person.byRequest", data: `{}`, from: own, want: "/search?q=7"},
			{relation: "Person.byRequest", data: `{}`, from: own + ` "fr"`, want: "/search?q=7&lang=fr"},
			{relation: "Person.byQuery", data: `{}`, from: own, want: "unbound"},
			{relation: "Person.byText", data: `{"id":8}`, from: own, want: "/search?q=from%3A8%20to%3A7"},
			{relation: "Person.notes", data: `{"id":7,"alias":9}`, from: own, want: "/people/9/notes"},
			{relation: "Person.notes", data: `{"id":7,"alias":9}`, from: `/search "x"`, want: "/people/7/notes"},
		},
	}.check(t, load(t, linked))
}

func TestUnusableLinksAreReported(t *testing.T) {
	want := []string{
		`api.yaml:19: the link "lacksRequired" is left out: it does not give all that GET /search requires`,
		`the link "unknownParameter" is left out: "colour" does not name one parameter of GET /search`,
		`the link "unknownOperation" is left out: it does not name one operation`,
		`the link "byHeader" is left out: the value of "q" is not`,
		`the link "elsewhere" is left out: it has a server`,
	}
	got := load(t, linked).Warnings
	for _, warning := range want {
		if len(got) != len(want) || !strings.Contains(strings.Join(got, "\n"), warning) {
			t.Errorf("warnings are %q, want %d with %q", got, len(want), warning)
		}
	}
}
