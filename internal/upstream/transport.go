package upstream

import (
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"sync"
	"time"
)

// OrDefault returns transport or, if that is nil, the shared one.
func OrDefault(transport http.RoundTripper) http.RoundTripper {
	if transport == nil {
		return defaultTransport()
	}
	return transport
}

var defaultTransport = sync.OnceValue(func() http.RoundTripper { return NewTransport(nil, nil) })

// NewTransport returns a pooled transport that takes its proxies from the
// environment. Nil roots are the system's authorities.
func NewTransport(roots *x509.CertPool, certs []tls.Certificate) *http.Transport {
	return &http.Transport{
		Proxy:       http.ProxyFromEnvironment,
		DialContext: (&net.Dialer{Timeout: 30 * time.Second, KeepAlive: 30 * time.Second}).DialContext,
		TLSClientConfig: &tls.Config{
			MinVersion:         tls.VersionTLS12,
			RootCAs:            roots,
			Certificates:       certs,
			ClientSessionCache: tls.NewLRUClientSessionCache(0),
		},
		TLSHandshakeTimeout: 15 * time.Second,
		ForceAttemptHTTP2:   true,
		// Pings find a dead HTTP/2 connection, which would stall every call.
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		MaxIdleConns:           512,
		MaxIdleConnsPerHost:    128,
		IdleConnTimeout:        50 * time.Second,
		MaxResponseHeaderBytes: 1 << 20,
		ReadBufferSize:         16 << 10,
		DisableCompression:     true, // Client inflates replies itself, within its limit.
	}
}
