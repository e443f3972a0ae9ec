package shape

import (
	"math/big"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/internal/text/lazy"
)

// A formula is arithmetic as it was written: a number, a text, a path, or an operator or a function
// with its operands.
type formula struct {
	written string

	number   *big.Rat
	text     *string
	operator string
	operands []*formula

	// enum is the type of a compiled path, if it is one.
	enum *schema.Type
}

func (f *formula) isPath() bool { return f.number == nil && f.text == nil && f.operator == "" }

// longestFormula bounds the depth of one, and the size of what it can multiply out to.
const longestFormula = 300

var (
	formulaToken = lazy.Regexp(`\d+(?:\.\d+)?|[\pL_][\pL\d_.]*|'[^']*'|[<>!=]=|<>|\S`)
	startsValue  = lazy.Regexp(`^[\pL\d_]`)

	// A key of a map may hold any operator, but rarely between spaces.
	surelyFormula = lazy.Regexp(` [-+*/<>=]=? | != |^\w+\(.*\)$`)

	// precedence has the operators, from those that bind least.
	precedence = [][]string{{"or"}, {"and"}, {"=", "==", "!=", "<>", "<", "<=", ">", ">="}, {"+", "-"}, {"*", "/"}}
)

type formulaParser struct {
	source string
	tokens [][]int

	// passed is where the last token ended, and wants says what was missing at the first mistake.
	passed int
	wants  string
}

// parseFormula returns nil after a mistake.
func (c *compiler) parseFormula(source string) *formula {
	if len(source) > longestFormula {
		c.fail("Shorten it.", "the formula %q has more than %d characters.", clip.Excerpt(source), longestFormula)
		return nil
	}
	p := &formulaParser{source: source, tokens: formulaToken().FindAllStringIndex(source, -1)}
	f := p.binary(0)
	if p.next() != "" {
		p.want("an operator")
	}
	if p.wants != "" {
		c.fail("A formula has paths, numbers, 'text', + - * /, = != < <= > >=, and, or, round(x, 2), abs(x) and brackets. Put other tests in @filter.", "the formula %q needs %s.", clip.Excerpt(source), p.wants)
		return nil
	}
	return f
}

func (p *formulaParser) next() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.source[p.tokens[0][0]:p.tokens[0][1]]
}

// take passes the next token and returns it, if it is one of these.
func (p *formulaParser) take(tokens ...string) string {
	at := slices.IndexFunc(tokens, func(token string) bool { return token != "" && strings.EqualFold(token, p.next()) })
	if at < 0 {
		return ""
	}
	p.passed, p.tokens = p.tokens[0][1], p.tokens[1:]
	return tokens[at]
}

func (p *formulaParser) want(what string) {
	if p.wants == "" {
		p.wants = what + " after " + `"` + clip.Excerpt(p.source[:p.passed]) + `"`
	}
	p.tokens = nil
}

func (p *formulaParser) since(start int, f formula) *formula {
	f.written = strings.TrimSpace(p.source[start:p.passed])
	return &f
}

func (p *formulaParser) binary(level int) *formula {
	if level == len(precedence) {
		return p.operand()
	}
	start := p.passed
	left := p.binary(level + 1)
	for operator := p.take(precedence[level]...); operator != ""; operator = p.take(precedence[level]...) {
		left = p.since(start, formula{operator: operator, operands: []*formula{left, p.binary(level + 1)}})
	}
	return left
}

func (p *formulaParser) operand() *formula {
	start, token := p.passed, p.next()
	switch {
	case p.take("-") != "":
		return p.since(start, formula{operator: "-", operands: []*formula{{number: new(big.Rat)}, p.operand()}})
	case p.take("(") != "":
		inner := p.binary(0)
		p.close()
		return inner
	case len(token) > 1 && token[0] == '\'':
		return p.since(start, formula{text: new(strings.Trim(p.take(token), "'"))})
	case !startsValue().MatchString(token):
		p.want("a value")
		return &formula{}
	}
	p.take(token)
	if number, isNumber := new(big.Rat).SetString(token); isNumber {
		return p.since(start, formula{number: number})
	}
	if truth := slices.Index([]string{"false", "true"}, token); truth >= 0 {
		return p.since(start, formula{number: big.NewRat(int64(truth), 1)})
	}
	if p.take("(") == "" {
		return p.since(start, formula{})
	}
	call := formula{operator: strings.ToLower(token)}
	if p.take("*") == "" && p.next() != ")" {
		call.operands = append(call.operands, p.binary(0))
		for p.take(",") != "" {
			call.operands = append(call.operands, p.binary(0))
		}
	}
	p.close()
	return p.since(start, call)
}

func (p *formulaParser) close() {
	if p.next() == "" {
		p.want("a closing bracket")
	} else if p.take(")") == "" {
		p.want("an operator")
	}
}
