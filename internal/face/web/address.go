package web

import (
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
)

// Address turns what a user gave into an address to listen on, and
// reports whether only this machine can reach it. A port alone, as in "8080"
// or ":8080", means loopback; every interface has to be asked for as
// "0.0.0.0:8080". No name is looked up, so only localhost counts as loopback.
func Address(addr string) (normalised string, loopback bool, err error) {
	hostPort := addr
	if !strings.Contains(addr, ":") {
		hostPort = ":" + addr
	}
	host, port, splitErr := net.SplitHostPort(hostPort)
	number, portErr := strconv.ParseUint(port, 10, 16)
	if splitErr != nil || portErr != nil || strings.ContainsAny(host, "/@* ") {
		return "", false, fmt.Errorf("ListenAndServe's address %q is malformed; give a port up to 65535, or HOST:PORT such as 127.0.0.1:8080", withoutUser(addr))
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	ip, ipErr := netip.ParseAddr(host)
	return net.JoinHostPort(host, strconv.FormatUint(number, 10)), ipErr == nil && ip.Unmap().IsLoopback(), nil
}
