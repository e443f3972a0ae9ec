package shape

import (
	"encoding/json"
	"math"
	"time"

	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/jsonscan"
	"github.com/skein-mcp/skein/internal/schema"
	"github.com/skein-mcp/skein/internal/text/clip"
	"github.com/skein-mcp/skein/internal/text/moment"
)

func (c *compiler) zone(arg json.RawMessage) *time.Location {
	name := string(jsonscan.Unquote(arg))
	if offset, err := time.Parse("Z07:00", name); err == nil {
		_, seconds := offset.Zone()
		return time.FixedZone(name, seconds)
	}
	// The server's own zone is nothing that a caller could mean.
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local {
		c.fail(`Give a name such as "Europe/Paris", or an offset such as "-05:00".`, "there is no zone %s.", clip.Excerpt([]byte(arg)))
	}
	return zone
}

// period returns the key for a time's year, month or other unit. A day has no time of day for
// a zone to move.
func period(value []byte, key groupKey, zone *time.Location) (json.RawMessage, *diag.Error) {
	s := scalarOf(value, schema.DateTime)
	switch {
	case s.class == null:
		return nil, nil
	case s.class != instant || math.IsInf(s.approx, 0):
		return nil, diag.New(code.BadArgument, nil, "%s needs a time, and one item has %s.", clip.Excerpt(key.written), clip.Excerpt(value)).
			WithHint("Use a field that holds times, or leave such items out with @filter.")
	case s.days > 0:
		zone = time.UTC
	}
	return diag.AppendString(nil, moment.Periods[key.unit](s.start().In(zone))), nil
}
