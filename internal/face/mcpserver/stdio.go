package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skein-mcp/skein/internal/caller/access"
)

// maxLine bounds one line of input.
const maxLine = 16 << 20

// ServeStdio serves one client that sends a JSON-RPC message on each line of
// in, and writes nothing but JSON-RPC to out.
//
// A malformed line is answered with an error. When in ends, the requests
// already received are answered; when ctx ends, they are cancelled. Either way
// the result is nil, so an error means that in or out failed.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	return s.fixed().serveStdio(ctx, in, out)
}

func (f *front) serveStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	input, endInput := context.WithCancel(ctx)
	defer endInput()
	conn := &stdioConn{
		endInput: endInput,
		messages: make(chan jsonrpc.Message),
		outgoing: make(chan outgoingLine),
		closed:   make(chan struct{}),
		pending:  newPendingCalls(),
	}
	session, err := f.sdk.Connect(withCaller(context.WithValue(access.AsLocal(ctx), inputKey{}, input)), conn, nil)
	if err != nil {
		return fmt.Errorf("serving on stdio: %w", err)
	}
	// A blocked read or write cannot be interrupted, so these may outlive the call.
	go conn.readLines(in)
	go conn.writeLines(out)
	defer context.AfterFunc(ctx, func() { conn.stop(nil) })()

	_ = session.Wait() // it can only repeat what conn told it
	conn.stop(nil)
	return conn.err
}

// A stdioConn is the SDK's transport and connection for one client. The SDK's
// own ends at the first malformed line, and drops its answers when input ends.
type stdioConn struct {
	messages chan jsonrpc.Message
	outgoing chan outgoingLine
	pending  *pendingCalls
	endInput context.CancelFunc

	stopOnce sync.Once
	closed   chan struct{}
	err      error // set before closed is closed
}

type outgoingLine struct {
	text    []byte
	written chan struct{}
}

func (c *stdioConn) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c *stdioConn) SessionID() string { return "" }

func (c *stdioConn) Close() error {
	c.stop(nil)
	return nil
}

func (c *stdioConn) stop(err error) {
	c.stopOnce.Do(func() {
		c.err = err
		close(c.closed)
	})
}

func (c *stdioConn) stopped() bool {
	select {
	case <-c.closed:
		return true
	default:
		return false
	}
}

func (c *stdioConn) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case msg := <-c.messages:
		return msg, nil
	case <-c.closed:
		return nil, io.EOF
	}
}

func (c *stdioConn) Write(_ context.Context, msg jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(msg)
	if err != nil {
		return err
	}
	if resp, ok := msg.(*jsonrpc.Response); ok {
		line = c.pending.answer(resp.ID, line)
		defer c.pending.written()
	}
	c.writeLine(line)
	return nil
}

// writeLine returns once a line is written or the connection has stopped. A
// nil line is skipped.
func (c *stdioConn) writeLine(line []byte) {
	if line == nil || c.stopped() {
		return
	}
	out := outgoingLine{text: append(line, '\n'), written: make(chan struct{})}
	select {
	case c.outgoing <- out:
	case <-c.closed:
	}
	select {
	case <-out.written:
	case <-c.closed:
	}
}

// writeLines writes one line at a time. A failure stops the connection.
func (c *stdioConn) writeLines(out io.Writer) {
	for {
		select {
		case line := <-c.outgoing:
			if _, err := out.Write(line.text); err != nil {
				c.stop(fmt.Errorf("writing to the MCP client: %w", err))
				return
			}
			close(line.written)
		case <-c.closed:
			return
		}
	}
}

// readLines feeds the SDK until in ends, and stops once all is answered.
func (c *stdioConn) readLines(in io.Reader) {
	lines := bufio.NewReaderSize(in, 64<<10)
	var err error
	for err == nil && !c.stopped() {
		var line []byte
		line, err = readLine(lines)
		c.receive(line)
	}
	c.endInput()
	select {
	case <-c.pending.drained():
	case <-c.closed:
	}
	if errors.Is(err, io.EOF) || err == nil {
		c.stop(nil)
		return
	}
	c.stop(fmt.Errorf("reading from the MCP client: %w", err))
}

// readLine returns the next line. Of one longer than maxLine it keeps only
// enough to show that.
func readLine(r *bufio.Reader) ([]byte, error) {
	var line []byte
	for {
		part, err := r.ReadSlice('\n')
		if len(line) <= maxLine {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

func (c *stdioConn) receive(line []byte) {
	if len(line) > maxLine {
		c.writeLine(errorReply(nil, jsonrpc.CodeInvalidRequest,
			fmt.Sprintf("the line is over the limit of %d bytes; send less at once", maxLine)))
		return
	}
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
	if len(line) == 0 {
		return
	}
	if !json.Valid(line) {
		c.writeLine(errorReply(nil, jsonrpc.CodeParseError, "the line is not JSON; send each JSON-RPC message on one line"))
		return
	}
	admitted, reply := c.pending.admit(line)
	c.writeLine(reply)
	for _, msg := range admitted {
		select {
		case c.messages <- msg:
		case <-c.closed:
		}
	}
}
