package demo

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

type documentOperation struct {
	OperationID string `yaml:"operationId"`
	Summary     string
	Responses   map[string]yaml.Node
}

type documentSchema struct {
	Description string
	Properties  map[string]struct{ Description string }
}

type parsedDocument struct {
	Paths      map[string]struct{ Get, Post, Patch, Delete *documentOperation }
	Components struct{ Schemas map[string]documentSchema }
}

func parseDocument(t *testing.T) parsedDocument {
	t.Helper()
	var doc parsedDocument
	if err := yaml.Unmarshal(Document(), &doc); err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestEveryOperationAnswersAsDescribed(t *testing.T) {
	const anyBody = ` {"name":"potter","user_id":1,"title":"A title","body":"A body"}`
	placeholder := regexp.MustCompile(`\{\w+\}`)
	count := 0
	for path, item := range parseDocument(t).Paths {
		for method, op := range map[string]*documentOperation{"GET": item.Get, "POST": item.Post, "PATCH": item.Patch, "DELETE": item.Delete} {
			if op == nil {
				continue
			}
			count++
			for id, class := range map[string]int{"1": 2, "99": 4} {
				target := placeholder.ReplaceAllString(path, id)
				if target == path {
					class = 2
				}
				status, body := call(t, Transport(), method+" "+target+anyBody)
				if _, declared := op.Responses[strconv.Itoa(status)]; !declared || status/100 != class || op.Summary == "" {
					t.Errorf("%s (%q) at %s gave %d %s", op.OperationID, op.Summary, target, status, body)
				}
			}
		}
	}
	if count != 13 {
		t.Errorf("the document has %d operations, want 13", count)
	}
}

func TestSchemasMatchRepliesAndAreDescribed(t *testing.T) {
	schemas := parseDocument(t).Components.Schemas
	for name, path := range map[string]string{"User": "/users/1", "Post": "/posts/1", "Comment": "/comments/1", "Error": "/users/99"} {
		_, body := call(t, Transport(), "GET "+path)
		var reply map[string]json.RawMessage
		if err := json.Unmarshal([]byte(body), &reply); err != nil {
			t.Fatal(err)
		}
		if got, want := slices.Sorted(maps.Keys(reply)), slices.Sorted(maps.Keys(schemas[name].Properties)); !slices.Equal(got, want) {
			t.Errorf("%s has %q, but is described with %q", name, got, want)
		}
	}
	for name, schema := range schemas {
		if !strings.HasSuffix(schema.Description, ".") {
			t.Errorf("%s has the description %q", name, schema.Description)
		}
		for property, p := range schema.Properties {
			if !strings.HasSuffix(p.Description, ".") {
				t.Errorf("%s.%s has the description %q", name, property, p.Description)
			}
		}
	}
}
