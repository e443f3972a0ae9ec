package web

import (
	"errors"
	"net"
	"os"
	"testing"
	"time"
)

func TestAPeerThatStopsReadingIsDropped(t *testing.T) {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	peer, dialErr := net.Dial("tcp", ln.Addr().String())
	conn, acceptErr := deadlineListener{ln}.Accept()
	if err := errors.Join(dialErr, acceptErr); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = errors.Join(conn.Close(), peer.Close(), ln.Close()) }()
	conn.(*deadlineConn).timeout = 20 * time.Millisecond
	if _, err := conn.Write(make([]byte, 64<<20)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the write ended with %v", err)
	}
}
