package check

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/bench/corpus/spec"
)

// A format is how a media type holds a value. They are in order of preference.
type format int

const (
	asJSON format = iota
	asForm
	asParts
	asLines
	asRange
	asText
	asBytes
)

var (
	linesType = regexp.MustCompile(`[/+-](ndjson|jsonl|jsonlines|json-seq|stream\+json)$`)
	jsonType  = regexp.MustCompile(`(^[^/]*|/|\+|/x-)json$`)
	textType  = regexp.MustCompile(`^text/|[/+-](xml|yaml|csv|javascript|html)$`)
)

func bareType(mediaType string) string {
	bare, _, _ := strings.Cut(strings.ReplaceAll(mediaType, ",", ";"), ";")
	return strings.ToLower(strings.TrimSpace(bare))
}

func formatOf(mediaType string) format {
	switch bare := bareType(mediaType); {
	case linesType.MatchString(bare):
		return asLines
	case jsonType.MatchString(bare):
		return asJSON
	case bare == "application/x-www-form-urlencoded":
		return asForm
	case strings.HasPrefix(bare, "multipart/"):
		return asParts
	case bare == "*/*", bare == "application/*", bare == "":
		return asRange
	case textType.MatchString(bare):
		return asText
	}
	return asBytes
}

// An offer is one media type of a body or a reply.
type offer struct {
	mediaType        string
	format           format
	schema, encoding spec.Object
}

// offers lists content as a client would prefer it: JSON first, and of equals,
// one with a schema.
func offers(content spec.Object) []offer {
	var list []offer
	for _, mediaType := range content.Keys() {
		media := content.Object(mediaType)
		list = append(list, offer{mediaType, formatOf(mediaType), media.Object("schema"), media.Object("encoding")})
	}
	last := func(is bool) int {
		if is {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(list, func(a, b offer) int {
		return cmp.Or(cmp.Compare(a.format, b.format), last(a.schema == nil)-last(b.schema == nil),
			last(bareType(a.mediaType) != "application/json")-last(bareType(b.mediaType) != "application/json"))
	})
	return list
}

// isConcrete reports whether a declared media type can be sent as it is.
func isConcrete(mediaType string) bool {
	return strings.Contains(mediaType, "/") && !strings.Contains(mediaType, "*")
}
