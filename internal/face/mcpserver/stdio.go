package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skein-mcp/skein/internal/caller/access"
	"github.com/skein-mcp/skein/internal/caller/drain"
)

// maxLine bounds one line of input.
const maxLine = 16 << 20

// ServeStdio serves one client that sends a JSON-RPC message on each line of
// in, and writes nothing but JSON-RPC to out. Each request goes to the server that
// lease returns then, and stays with it.
//
// A malformed line is answered with an error. When in ends, the requests already
// received are answered. When ctx ends or out fails, the writes in progress finish,
// and the other requests are cancelled. An error means that in or out failed.
func ServeStdio(ctx context.Context, in io.Reader, out io.Writer, lease func() Lease) error {
	stopping, stop := context.WithCancel(ctx)
	defer stop()
	open, closeConn := context.WithCancel(context.WithoutCancel(ctx))
	defer closeConn()
	open, writes := drain.With(open)
	input, endInput := context.WithCancel(open)
	defer endInput()
	conn := &stdioConn{
		messages: make(chan jsonrpc.Message), outgoing: make(chan outgoingLine), closed: open.Done(), close: closeConn,
		pending: &pendingCalls{calls: map[jsonrpc.ID]*pendingCall{}, finish: closeConn},
	}
	context.AfterFunc(input, conn.pending.endInput)
	context.AfterFunc(stopping, func() {
		if unanswered := writes.Stop(); unanswered && open.Err() == nil {
			endInput()
			time.AfterFunc(drain.AnswerGrace, closeConn)
		} else {
			closeConn()
		}
	})
	f := newFront(lease, true)
	f.followReloads(open)
	session, err := f.sdk.Connect(withCaller(context.WithValue(access.AsLocal(open), inputKey{}, input)), conn, nil)
	if err != nil {
		return fmt.Errorf("serving on stdio: %w", err)
	}
	// A blocked read or write cannot be interrupted, so these may outlive the call.
	go conn.readLines(input, in, endInput)
	go conn.writeLines(out, stop)
	_ = session.Wait() // It can only repeat what conn told it.
	if failure := conn.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// A stdioConn is the SDK's transport and connection for one client. The SDK's
// own ends at the first malformed line, and drops its answers when input ends.
type stdioConn struct {
	messages chan jsonrpc.Message
	outgoing chan outgoingLine
	pending  *pendingCalls
	closed   <-chan struct{}
	close    func()

	// failure is the first of reading or writing. The SDK is not told of it, since it
	// would cancel the writes in progress.
	failure atomic.Pointer[error]
}

type outgoingLine struct {
	text    []byte
	written chan struct{}
}

func (c *stdioConn) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c *stdioConn) SessionID() string { return "" }

func (c *stdioConn) Close() error {
	c.close()
	return nil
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

// writeLine returns once a line is written or the connection has closed. A
// nil line is skipped.
func (c *stdioConn) writeLine(line []byte) {
	if line == nil {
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

// writeLines writes one line at a time. After a failure it calls stop, and drops the rest.
func (c *stdioConn) writeLines(out io.Writer, stop func()) {
	for {
		select {
		case line := <-c.outgoing:
			if _, err := out.Write(line.text); err != nil {
				c.failure.CompareAndSwap(nil, new(fmt.Errorf("writing to the MCP client: %w", err)))
				out = io.Discard
				stop()
			}
			close(line.written)
		case <-c.closed:
			return
		}
	}
}

// readLines feeds the SDK until in or ctx ends, and then calls end.
func (c *stdioConn) readLines(ctx context.Context, in io.Reader, end func()) {
	defer end()
	lines := bufio.NewReaderSize(in, 64<<10)
	var err error
	for err == nil {
		var line []byte
		line, err = readLine(lines)
		if ctx.Err() != nil {
			return
		}
		c.receive(line)
	}
	if !errors.Is(err, io.EOF) {
		c.failure.CompareAndSwap(nil, new(fmt.Errorf("reading from the MCP client: %w", err)))
	}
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
