package check

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/bench/corpus/spec"
)

const wrongMediaType = "the body has another media type"

// compare decodes a request as a server would, and checks that it holds the
// arguments and nothing else. A validator would not miss an optional value, nor
// notice a changed one.
func (o *operation) compare(args *arguments, sent *request) *Finding {
	if args.body != nil && isConcrete(args.body.mediaType) && bareType(args.body.mediaType) != bareType(sent.Header.Get("Content-Type")) {
		return finding(Skein, wrongMediaType, "want %s, got %s", args.body.mediaType, sent.Header.Get("Content-Type"))
	}
	for _, part := range []struct{ name, difference string }{
		{"method", differ("method", o.Method, sent.Method, false)},
		{"path", o.differPath(args, sent)},
		{"query", o.differQuery(args, sent)},
		{"headers", o.differHeaders(args, sent)},
		{"cookies", o.differCookies(args, sent)},
		{"body", differBody(args.body, sent)},
	} {
		if part.difference != "" {
			return finding(Skein, "the arguments are not in the "+part.name, "%s", part.difference)
		}
	}
	return nil
}

func (a *arguments) in(location string) []given {
	return slices.DeleteFunc(slices.Clone(a.parameters), func(p given) bool { return p.In != location })
}

func fill(template string, parameters []given) string {
	if decoded, err := url.PathUnescape(template); err == nil {
		template = decoded
	}
	return spec.Placeholder.ReplaceAllStringFunc(template, func(placeholder string) string {
		if i := slices.IndexFunc(parameters, func(p given) bool { return "{"+p.Name+"}" == placeholder }); i >= 0 {
			return parameters[i].text()
		}
		return placeholder
	})
}

// differPath compares segment by segment, so that a slash in a value must be escaped.
func (o *operation) differPath(args *arguments, sent *request) string {
	template, _, _ := strings.Cut(o.SentPath(), "?")
	var want, got []string
	for segment := range strings.SplitSeq(strings.TrimSuffix(o.ServerPath, "/")+"/"+strings.TrimPrefix(template, "/"), "/") {
		want = append(want, fill(segment, args.in("path")))
	}
	target, _, _ := strings.Cut(sent.RequestURI, "?")
	for segment := range strings.SplitSeq(target, "/") {
		got = append(got, fill(strings.ReplaceAll(segment, "{", "%7B"), nil))
	}
	if slices.Equal(want, got) {
		return ""
	}
	return fmt.Sprintf("want %q, got %q", want, got)
}

func decodePairs(query string) ([]pair, error) {
	values, err := url.ParseQuery(query)
	var pairs []pair
	for name, list := range values {
		for _, value := range list {
			pairs = append(pairs, pair{name, value})
		}
	}
	return pairs, err
}

func (o *operation) differQuery(args *arguments, sent *request) string {
	got, err := decodePairs(sent.URL.RawQuery)
	if err != nil {
		return err.Error()
	}
	var want []pair
	for _, p := range args.in("query") {
		want = append(want, p.pairs()...)
	}
	_, template, _ := strings.Cut(o.SentPath(), "?")
	fixed, _ := decodePairs(template) // What is malformed shows as a difference.
	for _, each := range fixed {
		if !slices.ContainsFunc(want, func(p pair) bool { return p.name == each.name }) {
			want = append(want, pair{fill(each.name, args.parameters), fill(each.value, args.parameters)})
		}
	}
	return differPairs(want, o.withoutCredentials("query", got))
}

func (o *operation) withoutCredentials(in string, pairs []pair) []pair {
	return slices.DeleteFunc(pairs, func(p pair) bool { return p.value == secret && o.isCredential(in, p.name) })
}

// ownHeaders are those that a client sends unasked.
var ownHeaders = []string{"accept", "accept-encoding", "authorization", "content-length", "content-type", "cookie", "user-agent"}

func (o *operation) differHeaders(args *arguments, sent *request) string {
	var want, got []pair
	for _, p := range args.in("header") {
		want = append(want, pair{strings.ToLower(strings.TrimSpace(p.Name)), p.text()})
	}
	for name, values := range sent.Header {
		name = strings.ToLower(name)
		if !slices.Contains(ownHeaders, name) || slices.ContainsFunc(want, func(p pair) bool { return p.name == name }) {
			got = append(got, pair{name, strings.Join(values, "\n")})
		}
	}
	return differPairs(want, o.withoutCredentials("header", got))
}

func (o *operation) differCookies(args *arguments, sent *request) string {
	var want, got []pair
	for _, p := range args.in("cookie") {
		want = append(want, p.pairs()...)
	}
	whole := sent.Header.Get("Cookie")
	if whole == secret && want == nil || slices.ContainsFunc(args.in("header"), func(p given) bool { return strings.EqualFold(p.Name, "cookie") }) {
		return "" // It is a credential, or was compared as a header.
	}
	for _, cookie := range sent.Cookies() {
		got = append(got, pair{fill(cookie.Name, nil), fill(cookie.Value, nil)})
	}
	return differPairs(want, o.withoutCredentials("cookie", got))
}

func differBody(b *body, sent *request) string {
	var got []pair
	var err error
	switch {
	case b == nil:
		return differ("body", "", string(sent.body), false)
	case b.opaque:
		return differ("body", b.value, string(sent.body), false)
	case b.format == asLines:
		lines, _ := b.value.([]any)
		return differ("body", string(encodeLines(lines)), string(sent.body), false)
	case b.format == asForm:
		got, err = decodePairs(string(sent.body))
	case b.format == asParts:
		got, err = decodeParts(sent)
	default:
		var value any
		if value, err = spec.DecodeJSON(sent.body); err == nil {
			return differ("body", b.value, value, false)
		}
	}
	if err != nil {
		return err.Error()
	}
	return differPairs(formPairs(b), got)
}

func decodeParts(sent *request) ([]pair, error) {
	_, params, err := mime.ParseMediaType(sent.Header.Get("Content-Type"))
	if err != nil {
		return nil, err
	}
	var pairs []pair
	for parts := multipart.NewReader(bytes.NewReader(sent.body), params["boundary"]); ; {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return pairs, nil
		}
		if err != nil {
			return nil, err
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, pair{part.FormName(), string(content)})
	}
}
