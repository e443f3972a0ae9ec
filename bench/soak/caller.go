package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// A caller is one person's MCP client.
type caller struct {
	name, url string
	client    *http.Client
	judge     *judge
	writes    int

	// saved is the URI of its latest saved result, which its neighbour tries too.
	saved     atomic.Pointer[string]
	neighbour *caller
}

func newCallers(n int, url string, client *http.Client, j *judge) []*caller {
	callers := make([]*caller, n)
	for i := range callers {
		callers[i] = &caller{name: "user-" + strconv.Itoa(i), url: url, client: client, judge: j}
	}
	for i, c := range callers {
		c.neighbour = callers[(i+1)%n]
	}
	return callers
}

// A token does not hold its name as it is, since the server would strike that
// from replies.
func tokenOf(name string) string {
	return "Bearer " + strings.Replace(name, "user-", "token-", 1) + "-secret"
}

func nameOf(token string) string {
	return strings.TrimSuffix(strings.Replace(token, "Bearer token-", "user-", 1), "-secret")
}

func (c *caller) step(ctx context.Context) {
	if rand.IntN(50) == 0 { // Callers give up, too.
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, rand.N(callTimeout/4))
		defer cancel()
	}
	switch n := rand.IntN(10); {
	case n < 5:
		if text := c.query(ctx, `{ notes { list { id owner comments { owner } } } }`); strings.Contains(text, `"comments":[{"owner":"`+c.name+`"`) {
			c.judge.count(related)
		}
	case n < 9:
		c.write(ctx)
	default:
		c.saveAndRead(ctx)
	}
}

// writes have a body or none, and a method that is idempotent or not.
var writes = []string{`post(serial: %q, input: {text: "x"})`, `post(serial: %q)`, `put(serial: %q, input: {text: "x"})`, `delete(serial: %q)`}

func (c *caller) write(ctx context.Context) {
	c.writes++
	serial := c.name + "." + strconv.Itoa(c.writes)
	document := "mutation { writes { " + fmt.Sprintf(writes[rand.IntN(len(writes))], serial) + " { applied } } }"
	if strings.Contains(c.call(ctx, "graphql_mutate", document, serial), `"applied":"`+serial+`"`) {
		c.judge.acknowledged(serial)
	}
}

var savedURI = regexp.MustCompile(`skein://results/\w+`)

func (c *caller) saveAndRead(ctx context.Context) {
	const part = `{ _skein { items(uri: %q, path: "notes.list", offset: 390) } }`
	if uri := savedURI.FindString(c.query(ctx, `{ notes { list(count: 400) { id owner text } } }`)); uri != "" {
		c.saved.Store(&uri)
		if strings.Contains(c.query(ctx, fmt.Sprintf(part, uri)), `"id":399,"owner":"`+c.name+`"`) {
			c.judge.count(readBack)
		}
	}
	if uri := c.neighbour.saved.Load(); uri != nil && strings.Contains(c.query(ctx, fmt.Sprintf(part, *uri)), "NOT_FOUND") {
		c.judge.count(keptOut)
	}
}

func (c *caller) query(ctx context.Context, document string) string {
	return c.call(ctx, "graphql_query", document, "")
}

// call has the answer judged, and returns the text of the tool's result, if any.
func (c *caller) call(ctx context.Context, tool, document, key string) string {
	answer, err := c.post(ctx, tool, document, key)
	c.judge.answered(c.name, string(answer))
	var message struct {
		Result struct{ Content []struct{ Text string } }
	}
	if _, data, isStream := bytes.Cut(answer, []byte("\ndata: ")); isStream {
		answer = data
	}
	switch {
	case ctx.Err() != nil:
		c.judge.count(abandoned)
	case err != nil || json.Unmarshal(answer, &message) != nil || len(message.Result.Content) == 0:
		c.judge.fail(unanswered, "%s got %.200q, %v", c.name, answer, err)
	default:
		return message.Result.Content[0].Text
	}
	return ""
}

func (c *caller) post(ctx context.Context, tool, document, key string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	query, _ := json.Marshal(document) // A string always encodes.
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":{"query":%s}}}`, tool, query)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.GetBody = nil // Or else this client might be the one to send a write twice.
	req.Header = http.Header{
		"Authorization": {tokenOf(c.name)}, "Content-Type": {"application/json"},
		"Accept": {"application/json, text/event-stream"}, "Mcp-Protocol-Version": {"2025-11-25"},
	}
	if key != "" {
		req.Header.Set("Idempotency-Key", key)
	}
	resp, err := c.client.Do(req)
	if err != nil {
		return nil, err
	}
	answer, err := io.ReadAll(resp.Body)
	return answer, errors.Join(err, resp.Body.Close())
}
