package telemetry

import "sync"

const (
	mostCodes = 100

	// otherCode is OpenTelemetry's name for an error that has no label of its own.
	otherCode = "_OTHER"
)

// codeLabels are the error codes that label a metric. A source may make codes up,
// even from a caller's arguments, and each is a series that is kept for good.
type codeLabels struct {
	mu   sync.Mutex
	seen map[string]bool
}

func (c *codeLabels) label(code string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.seen[code] && len(c.seen) >= mostCodes {
		return otherCode
	}
	if c.seen == nil {
		c.seen = map[string]bool{}
	}
	c.seen[code] = true
	return code
}
