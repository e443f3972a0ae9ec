package named

import (
	"iter"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/lexer"
)

// A span is the tokens of one operation or fragment.
type span struct {
	// normal is the same for two definitions only if they differ in nothing but
	// white space, commas, comments, descriptions and the spelling of strings.
	// It is empty if the text cannot be read to the end of a definition.
	normal string

	first, last ast.Position
}

// spans yields the definitions in text, and stops at one whose normal form is
// longer than most. It builds no tree, since anyone may have sent the text.
func spans(text string, most int) iter.Seq[span] {
	return func(yield func(span) bool) {
		tokens := lexer.New(&ast.Source{Input: text})
		var normal strings.Builder
		var first ast.Position
		var previous lexer.Type
		for depth := 0; ; {
			token, err := tokens.ReadToken()
			if err != nil || token.Kind == lexer.EOF || normal.Len() > most {
				if err != nil || normal.Len() > 0 {
					yield(span{})
				}
				return
			}
			word := token.Value
			switch token.Kind {
			case lexer.Comment:
				continue
			case lexer.String, lexer.BlockString:
				if depth == 0 || depth == 1 && previous != lexer.Equals && previous != lexer.Colon {
					continue // a description
				}
				word = strconv.Quote(word)
			case lexer.BraceL, lexer.ParenL, lexer.BracketL:
				depth++
			case lexer.BraceR, lexer.ParenR, lexer.BracketR:
				depth--
			}
			if word == "" {
				word = token.Kind.String()
			}
			previous = token.Kind
			if normal.Len() == 0 {
				first = token.Pos
			}
			normal.WriteString(word)
			normal.WriteByte(' ')
			if depth == 0 && token.Kind == lexer.BraceR {
				if !yield(span{normal.String(), first, token.Pos}) {
					return
				}
				normal.Reset()
			}
		}
	}
}

// Lists reports whether a document holds nothing but definitions from the files.
// Those that would not run count too, since their errors would tell of the schema.
func (s *Set) Lists(document string) bool {
	if s.documents[document] {
		return true
	}
	found := false
	for d := range spans(document, s.longest) {
		found = s.normal[d.normal]
		if !found {
			break
		}
	}
	return found
}
