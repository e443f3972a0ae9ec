package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
)

// A caller is one HTTP client, with a connection of its own. It is the least that
// speaks to every server here, so that it takes little of the machine.
type caller struct {
	ctx       context.Context
	transport *http.Transport
	url       string
	header    http.Header
	reply     bytes.Buffer
	id        int

	// events has the results of a server that sends them on a stream of their own.
	events chan []byte
}

func newCaller(ctx context.Context, url string) *caller {
	c := &caller{ctx: ctx, url: url, transport: &http.Transport{DisableCompression: true}, header: http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
	}}
	context.AfterFunc(ctx, c.transport.CloseIdleConnections)
	return c
}

func (c *caller) request(method string, body []byte) *http.Request {
	req, _ := http.NewRequestWithContext(c.ctx, method, c.url, bytes.NewReader(body)) // The URL is our own.
	req.Header = c.header
	return req
}

// send leaves the answer's body in reply.
func (c *caller) send(method string, body []byte) (status int, session string, err error) {
	resp, err := c.transport.RoundTrip(c.request(method, body))
	if err != nil {
		return 0, "", err
	}
	c.reply.Reset()
	_, err = io.Copy(&c.reply, resp.Body)
	return resp.StatusCode, resp.Header.Get("Mcp-Session-Id"), errors.Join(err, resp.Body.Close())
}

// greet opens an MCP session, and its stream if the server keeps sessions.
func (c *caller) greet() error {
	const revision = "2025-06-18"
	_, session, err := c.send(http.MethodPost, []byte(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"`+revision+
		`","capabilities":{},"clientInfo":{"name":"compare","version":"1"}}}`))
	if err != nil {
		return err
	}
	if c.header.Set("Mcp-Protocol-Version", revision); session != "" {
		c.header.Set("Mcp-Session-Id", session)
		c.events = make(chan []byte)
		go c.listen(c.request(http.MethodGet, nil))
	}
	_, _, err = c.send(http.MethodPost, []byte(`{"jsonrpc":"2.0","method":"notifications/initialized"}`))
	return err
}

func (c *caller) listen(req *http.Request) {
	defer close(c.events)
	resp, err := c.transport.RoundTrip(req)
	if err != nil {
		return
	}
	defer resp.Body.Close() //nolint:errcheck // It was only read.
	lines := bufio.NewScanner(resp.Body)
	for lines.Buffer(nil, 1<<20); lines.Scan(); {
		if !bytes.HasPrefix(lines.Bytes(), []byte("data:")) || !bytes.Contains(lines.Bytes(), []byte(`"id"`)) {
			continue
		}
		select {
		case c.events <- bytes.Clone(lines.Bytes()):
		case <-c.ctx.Done():
			return
		}
	}
}

// listNotes makes one call, and fails unless its answer is whole. params are those
// of tools/call, or empty for a plain GET.
func (c *caller) listNotes(params string) error {
	method, body := http.MethodGet, []byte(nil)
	if c.id++; params != "" {
		method, body = http.MethodPost, fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":%s}`, c.id, params)
	}
	status, _, err := c.send(method, body)
	answer := c.reply.Bytes()
	if status == http.StatusAccepted && c.events != nil {
		answer = <-c.events
	}
	if err == nil && !bytes.Contains(answer, []byte(lastNote)) {
		err = fmt.Errorf("the answer, with status %d, lacks the notes: %.300s", status, answer)
	}
	return err
}
