package sample

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// beyondFloat is an integer that a float64 cannot hold.
const beyondFloat = "9007199254740993"

func number(s flat, whole bool, serial int) (any, *Flaw) {
	low, high := s.bounds("minimum", "maximum")
	above, below := s.bounds("exclusiveMinimum", "exclusiveMaximum")
	if s.is("exclusiveMinimum") {
		above = low
	}
	if s.is("exclusiveMaximum") {
		below = high
	}
	low, high = max(low, above), min(high, below)
	step, stepped := toFloat(s.first("multipleOf"))
	if whole && !stepped && s.text("format") == "int64" && math.IsInf(high, 1) && low < 1<<53 {
		return json.Number(beyondFloat), nil
	}
	n := float64(serial)
	candidates := []float64{n + 0.5, n, math.Ceil(low), math.Floor(low) + 1, math.Floor(high), math.Ceil(high) - 1, (low + high) / 2}
	if stepped && step > 0 {
		candidates = []float64{n * math.Ceil(step), math.Ceil(low/step) * step, (math.Floor(low/step) + 1) * step, math.Floor(high/step) * step}
	}
	for _, c := range candidates {
		if low <= c && c <= high && above < c && c < below && (!whole || c == math.Trunc(c)) {
			return json.Number(strconv.FormatFloat(c, 'f', -1, 64)), nil
		}
	}
	return json.Number("1"), contradiction("no number is within the bounds", fmt.Sprint(low, " to ", high))
}

var textsByFormat = map[string]string{
	"date-time": "2030-01-31T09:30:00+01:00", "date": "2030-01-31", "time": "09:30:00Z", "duration": "P1D",
	"uuid": "123e4567-e89b-42d3-a456-426614174000", "email": "a+b@example.com", "idn-email": "a@example.com",
	"uri": "https://example.com/a?b=c", "url": "https://example.com/a?b=c", "iri": "https://example.com/a",
	"uri-reference": "/a?b=c", "iri-reference": "/a", "uri-template": "https://example.com/a",
	"hostname": "example.com", "idn-hostname": "example.com", "ipv4": "192.0.2.1", "ipv6": "2001:db8::1",
	"byte": "Pz8+Pg==", "base64": "Pz8+Pg==", "decimal": "12.50", "int32": "12", "int64": "12", "uint64": "12",
	"json-pointer": "/a", "relative-json-pointer": "0/a", "regex": "a+", "semver": "1.2.3",
}

// awkward has a character for every place where a value needs escaping.
const awkward = "&é/ ?#%+=x"

// A textRule is what a schema asks of a string with a pattern.
type textRule struct {
	pattern     string
	least, most int
}

type madeText struct {
	text string
	flaw *Flaw
}

func (m *Maker) text(s flat, serial int) (any, *Flaw) {
	rule := textRule{pattern: s.text("pattern")}
	rule.least, rule.most = s.count("minLength", "maxLength")
	if rule.least > rule.most {
		return "x", contradiction("minLength is above maxLength", rule.least)
	}
	formatted, hasFormat := textsByFormat[s.text("format")]
	if !hasFormat && rule.pattern == "" {
		runes := []rune("v" + strconv.Itoa(serial) + awkward)
		text := strings.TrimSpace(string(runes[:min(len(runes), rule.most)]))
		return text + strings.Repeat("x", max(0, rule.least-utf8.RuneCountInString(text))), nil
	}
	examples, _ := s.first("examples").([]any)
	for _, v := range append([]any{formatted, strings.ToUpper(formatted), s.first("example"), s.first("default")}, examples...) {
		if text, _ := v.(string); rule.allows(text) {
			return text, nil
		}
	}
	if rule.pattern == "" {
		return formatted, &Flaw{Kind: "no string of the format and length was found", Detail: s.text("format")}
	}
	made, ok := m.texts[rule]
	if !ok {
		made.text, made.flaw = rule.search()
		m.texts[rule] = made
	}
	if hasFormat && made.flaw == nil {
		return made.text, &Flaw{Kind: "no string of both the format and the pattern was found", Detail: rule.pattern}
	}
	return made.text, made.flaw
}

// unsendable matches what no path or header could carry.
var unsendable = regexp.MustCompile(`^\s*$|^\s|\s$|[\r\n]|(^|[/\\])\.\.?($|[/\\;])`)

func (r textRule) allows(text string) bool {
	n := utf8.RuneCountInString(text)
	if n < r.least || n > r.most || unsendable.MatchString(text) {
		return false
	}
	re, err := CompilePattern(r.pattern)
	return err == nil && re.MatchString(text)
}
