package upstream

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"sync"
	"time"
)

// TLSOptions names PEM files. The zero value trusts the system's authorities
// and presents no certificate.
type TLSOptions struct {
	// CAFile holds authorities to trust besides the system's.
	CAFile string

	// CertFile is the client's certificate. KeyFile is its key, and may be
	// empty if CertFile holds both.
	CertFile, KeyFile string
}

// NewTransport returns a pooled transport that takes its proxies from the
// environment.
func NewTransport(opts TLSOptions) (http.RoundTripper, error) {
	roots, err := loadRoots(opts.CAFile)
	if err != nil {
		return nil, err
	}
	certs, err := loadClientCert(opts.CertFile, opts.KeyFile)
	if err != nil {
		return nil, err
	}
	return newTransport(roots, certs), nil
}

// OrDefault returns transport or, if that is nil, the shared one.
func OrDefault(transport http.RoundTripper) http.RoundTripper {
	if transport == nil {
		return defaultTransport()
	}
	return transport
}

var defaultTransport = sync.OnceValue(func() http.RoundTripper { return newTransport(nil, nil) })

func newTransport(roots *x509.CertPool, certs []tls.Certificate) *http.Transport {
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

func loadRoots(file string) (*x509.CertPool, error) {
	if file == "" {
		return nil, nil
	}
	pem, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("--ca-cert: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("--ca-cert: %s holds no certificate; give a PEM file", file)
	}
	return roots, nil
}

func loadClientCert(certFile, keyFile string) ([]tls.Certificate, error) {
	switch {
	case certFile == "" && keyFile == "":
		return nil, nil
	case certFile == "":
		return nil, errors.New("--client-key needs --client-cert")
	case keyFile == "":
		keyFile = certFile
	}
	cert, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("--client-cert %s: %w; give a PEM certificate, and its unencrypted key with --client-key", certFile, err)
	}
	return []tls.Certificate{cert}, nil
}
