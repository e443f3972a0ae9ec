package web

import (
	"net"
	"time"
)

const (
	// A peer must take writeChunk bytes in writeTimeout. net/http's own limit is on
	// the whole response, so it would cut a long call.
	writeChunk   = 256 << 10
	writeTimeout = time.Minute
)

// A deadlineListener drops a peer that has stopped reading its answer.
type deadlineListener struct{ net.Listener }

func (l deadlineListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		return &deadlineConn{TCPConn: tcp, timeout: writeTimeout}, nil
	}
	return conn, err
}

type deadlineConn struct {
	*net.TCPConn
	timeout time.Duration
}

func (c *deadlineConn) Write(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		var more int
		if err = c.SetWriteDeadline(time.Now().Add(c.timeout)); err == nil {
			more, err = c.TCPConn.Write(p[n:min(len(p), n+writeChunk)])
		}
		n += more
	}
	return n, err
}
