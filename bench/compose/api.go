package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"strconv"
	"strings"

	"github.com/skein-mcp/skein/e2e/programs"
)

// largestPage is the most that Gitea returns at once unless configured otherwise.
const largestPage = 50

// An api calls Gitea directly. After its first failure its calls do nothing.
type api struct {
	ctx    context.Context
	server *programs.Server
	err    error

	// exchanges holds what a tool-per-endpoint server would put in a model's
	// context for each read so far.
	exchanges []exchange
}

// An exchange is the text of one tool call and of its result.
type exchange struct{ request, reply string }

// send makes a request as a user, or with "" as the administrator.
func (a *api) send(as, method, path, contentType string, body []byte) ([]byte, http.Header) {
	if a.err != nil {
		return nil, nil
	}
	req, err := http.NewRequestWithContext(a.ctx, method, a.server.URL+path, bytes.NewReader(body))
	if a.err = err; err != nil {
		return nil, nil
	}
	req.Header = http.Header{"Authorization": {a.server.Authorization}, "Content-Type": {contentType}, "Sudo": {as}}
	resp, err := http.DefaultClient.Do(req)
	if a.err = err; err != nil {
		return nil, nil
	}
	defer func() { _ = resp.Body.Close() }()
	reply, err := io.ReadAll(resp.Body)
	if a.err = err; resp.StatusCode >= http.StatusMultipleChoices {
		a.err = fmt.Errorf("%s %s: %s: %s", method, path, resp.Status, reply)
	}
	return bytes.TrimSpace(reply), resp.Header
}

func (a *api) write(as, method, path string, body object) object {
	reply, _ := a.send(as, method, "/api/v1"+path, "application/json", []byte(encode(body)))
	return asObject(decode(reply))
}

func (a *api) post(as, path string, body object) object {
	return a.write(as, http.MethodPost, path, body)
}

func (a *api) put(as, path string) { a.write(as, http.MethodPut, path, object{}) }

func (a *api) attach(path, name string) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	// Writing to a buffer cannot fail.
	file, _ := form.CreateFormFile("attachment", name)
	_, _ = io.WriteString(file, "The content of "+name)
	_ = form.Close()
	a.send("", http.MethodPost, "/api/v1"+path+"/assets", form.FormDataContentType(), body.Bytes())
}

// read counts only the path as the request, which is less than any tool call.
func (a *api) read(path string) (any, http.Header) {
	reply, header := a.send("", http.MethodGet, "/api/v1"+path, "", nil)
	a.exchanges = append(a.exchanges, exchange{path, string(reply)})
	return decode(reply), header
}

func (a *api) get(format string, args ...any) any {
	value, _ := a.read(fmt.Sprintf(format, args...))
	return value
}

// list reads all of a list in the largest pages. It uses the total in the
// reply's header, so it never asks for an empty page.
func (a *api) list(format string, args ...any) []object {
	path, separator := fmt.Sprintf(format, args...), "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	var all []object
	for page := 1; ; page++ {
		value, header := a.read(fmt.Sprintf("%s%slimit=%d&page=%d", path, separator, largestPage, page))
		items := asObjects(value)
		all = append(all, items...)
		total, err := strconv.Atoi(header.Get("X-Total-Count"))
		if len(items) < largestPage || err == nil && len(all) >= total {
			return all
		}
	}
}

// An object is decoded JSON, with its numbers as they were written.
type object = map[string]any

// decode returns nil for what is not JSON.
func decode(data []byte) any {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil {
		return nil
	}
	return value
}

// encode writes members in the order of their names, so equal values are equal text.
func encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err.Error()
	}
	return strings.TrimSpace(text.String())
}

func asObject(value any) object {
	o, _ := value.(object)
	return o
}

func asObjects(value any) []object {
	items, _ := value.([]any)
	objects := make([]object, len(items))
	for i, item := range items {
		objects[i] = asObject(item)
	}
	return objects
}

// at returns the value at a dotted path, or nil.
func at(value any, path string) any {
	for name := range strings.SplitSeq(path, ".") {
		value = asObject(value)[name]
	}
	return value
}

func text(value any, path string) string { return fmt.Sprint(at(value, path)) }

func number(value any, path string) int {
	n, _ := strconv.Atoi(text(value, path))
	return n
}

// pick returns the parts of an object at dotted paths, as GraphQL would select them.
func pick(o object, paths ...string) object {
	picked := object{}
	for _, path := range paths {
		if name, rest, nested := strings.Cut(path, "."); nested {
			picked[name] = pick(asObject(o[name]), rest)
		} else {
			picked[name] = o[name]
		}
	}
	return picked
}

func pickEach(objects []object, paths ...string) []object {
	picked := []object{}
	for _, o := range objects {
		picked = append(picked, pick(o, paths...))
	}
	return picked
}

// with returns o after giving it one more member.
func with(o object, name string, value any) object {
	o[name] = value
	return o
}
