package openapi_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skein-mcp/skein"
)

func TestADescriptionSaysWhyItLosesSomething(t *testing.T) {
	const body = "{name: note, in: body, schema: {type: string}}"
	for description, want := range map[string]string{
		"webhooks: {shipped: {post: {}}}": "only webhooks",
		"x-ms-paths: {/a: {get: {}}}":     `"x-ms-paths"`,
		"paths: {/a: {fetch: {}}}":        "has a method",
		"components: {schemas: {A: {}}}":  "schemas but no paths",
		"paths: {}":                       "it has no paths",
		"paths: {/a: {get: {parameters: [{name: _method, in: query}]}}}":                   `"_method" is left out`,
		"paths: {/a: {post: {parameters: [" + body + ", {name: other, in: body}]}}}":       `"note" is left out of POST /a`,
		"paths: {/a: {post: {parameters: [" + body + "], requestBody: {required: true}}}}": `"note" is left out of POST /a`,
		"paths: {/a: {post: {parameters: [{name: scan, in: formData}], requestBody: {}}}}": `"scan" is left out of POST /a`,
	} {
		wantContains(t, strings.Join(loadText(t, "openapi: 3.1.0\n"+description).Warnings, "\n"), want)
	}
	if g := loadText(t, "openapi: 3.1.0\nwebhooks: {shipped: {post: {}}}\npaths: {/a: {get: {}}}"); len(g.Warnings) > 0 {
		t.Errorf("a description with a path has the warnings %q", g.Warnings)
	}
}

func TestNamesInAnotherScriptAreShownAndFound(t *testing.T) {
	server, _ := servePaths(t, `
openapi: 3.1.0
paths:
  /a:
    get:
      tags: [人事]
      operationId: 查找员工
      summary: Looks people up
      parameters: [{name: 城市, in: query, description: Where, schema: {type: string}}]
      responses: {200: {content: {application/json: {schema: {$ref: "#/components/schemas/Сотрудник"}}}}}
  /b: {get: {tags: [склад], operationId: списокТоваров}}
components: {schemas: {Сотрудник: {properties: {возраст: {type: integer}}}}}
`, skein.Options{}, nil)
	wantContains(t, server.SDL(), "人事", "查找员工: Looks people up", "城市: Where", "возраст", "Сотрудник")
	for text, want := range map[string]string{"员工": "查找员工", "人事": "查找员工", "城市": "查找员工", "возраст": "查找员工", "товаров": "списокТоваров", "склад": "списокТоваров"} {
		if got := fmt.Sprint(server.Search(text, 1)); !strings.Contains(got, want) {
			t.Errorf("a search for %s gives %s, want %s", text, got, want)
		}
	}
}
