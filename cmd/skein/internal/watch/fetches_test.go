package watch

import (
	"crypto/tls"
	"net/http"
	"testing"

	"github.com/skein-mcp/skein/internal/upstream"
)

func TestARecorderGivesUpItsCertificateAndGoesOnRecording(t *testing.T) {
	certified := &http.Transport{TLSClientConfig: &tls.Config{Certificates: make([]tls.Certificate, 1)}}
	bare, had := upstream.WithoutCertificate(Transport(certified))
	_, stillHas := upstream.WithoutCertificate(bare)
	if _, records := bare.(recorder); !had || stillHas || !records {
		t.Errorf("had one: %t; still has: %t; records: %t", had, stillHas, records)
	}
}
