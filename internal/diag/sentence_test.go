package diag_test

import (
	"reflect"
	"testing"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/diag"
)

func TestClausesBecomeSentencesAndNamesAndQuotesStay(t *testing.T) {
	for _, c := range [][2]graph.Error{
		{{Message: "the call was cancelled", Hint: "try again"}, {Message: "The call was cancelled.", Hint: "Try again."}},
		{{Message: "the API answered 404", Quote: "no such user"}, {Message: "The API answered 404", Quote: "no such user"}},
		{{Message: "output_file is taken", Hint: "Did you mean a?"}, {Message: "output_file is taken.", Hint: "Did you mean a?"}},
	} {
		if got := diag.InSentences(&c[0]); !reflect.DeepEqual(*got, c[1]) {
			t.Errorf("got %+v, want %+v", *got, c[1])
		}
	}
}
