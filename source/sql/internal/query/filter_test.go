package query_test

import (
	"strings"
	"testing"

	"github.com/skein-mcp/skein/graph/code"
)

func TestAWriteRefusesAFilterThatTestsNothing(t *testing.T) {
	for testsNothing, filters := range map[bool][]string{
		true: {
			`null`, `{}`, `{"and":[]}`, `{"and":[{},{"title":{}}]}`, `{"not":null}`, `{"author":{}}`, `{"author":{"books":{}}}`, `{"not":{"or":[]}}`,
			`{"not":{"not":{}}}`, `{"or":[{"id":{"eq":1}},{}]}`, `{"not":{"id":{"in":[]},"title":{"eq":"a"}}}`, `{"not":{"author":{"or":[]}}}`,
			`{"author":{"books":{"every":{}}}}`, `{"author":{"books":{"none":{"or":[]}}}}`, `{"author":{"books":{"count":{}}}}`,
			`{"author":{"books":{"not":{"some":{"id":{"in":[]}}}}}}`, `{"not":{"or":[{"or":[]},{"not":{}}]}}`,
		},
		false: {
			`{"id":{"eq":1}}`, `{"or":[]}`, `{"not":{}}`, `{"title":{"is_null":false}}`, `{"and":[{},{"id":{"gt":0}}]}`, `{"or":[{"or":[]},{"id":{"eq":1}}]}`,
			`{"author":{"is_null":true}}`, `{"author":{"books":{"some":{}}}}`, `{"author":{"books":{"none":{}}}}`, `{"author":{"books":{"every":{"or":[]}}}}`,
			`{"author":{"books":{"count":{"eq":0}}}}`, `{"id":{"eq":{"field":"author.id"}}}`,
		},
	} {
		for _, where := range filters {
			err := onSQLite.CheckCondition(call("list_books", `{"where":`+where+`}`))
			if isRefused := err != nil && strings.Contains(err.Message, "tests nothing"); isRefused != testsNothing || err != nil && !isRefused {
				t.Errorf("%s gives %v", where, err)
			}
		}
	}
}

func TestAPathIsRefusedIfNothingSaysWhatTheCallerMaySee(t *testing.T) {
	list := call("list_books", `{"where":{"id":{"eq":{"field":"author_id"}}}}`, "id")
	list.Field = nil
	if _, err := onSQLite.Read(list); err == nil || err.Code != code.BadArgument {
		t.Errorf("got %v", err)
	}
}
