package upstream

import "net/http"

// A Wrapper is a transport that passes requests on to another, which may have a
// client certificate.
type Wrapper interface {
	http.RoundTripper

	// WithoutCertificate applies [WithoutCertificate] to the inner transport.
	WithoutCertificate() (_ http.RoundTripper, had bool)
}

// WithoutCertificate returns a transport like the given one that presents no client
// certificate, and reports whether the given one has any. TLS presents a certificate
// to every server that asks, so a host that must not get it needs another transport.
func WithoutCertificate(transport http.RoundTripper) (_ http.RoundTripper, had bool) {
	switch t := transport.(type) {
	case Wrapper:
		return t.WithoutCertificate()
	case *http.Transport:
		// Clone waits for the set-up on first use, which writes to TLSClientConfig.
		bare := t.Clone()
		if config := bare.TLSClientConfig; config != nil && (len(config.Certificates) > 0 || config.GetClientCertificate != nil) {
			// A resumed session would carry the identity of the first.
			config.Certificates, config.GetClientCertificate, config.ClientSessionCache = nil, nil, nil
			return bare, true
		}
	}
	return transport, false
}
