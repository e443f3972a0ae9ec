package skein

import (
	"slices"
	"testing"
)

func TestZeroLimitsAreDefaultsAndNoLimitIsNone(t *testing.T) {
	if got := (Limits{Depth: 3, Calls: NoLimit, Timeout: NoLimit}).engine(); got.Depth != 3 || got.Calls != 0 || got.Timeout != 0 || got.Fields != 500 {
		t.Errorf("got %+v", got)
	}
}

func TestWhichHeadersAreForwarded(t *testing.T) {
	for _, c := range []struct {
		opts              Options
		sources, warnings int
		want              []string
	}{
		{Options{}, 1, 0, []string{"Authorization"}},
		{Options{}, 2, 0, nil},
		{Options{DropAuthorization: true, ForwardHeaders: []string{"x-tenant"}}, 1, 0, []string{"X-Tenant"}},
		{Options{ForwardHeaders: []string{"authorization", "host", "TE", "content-type", "Accept"}}, 1, 4, []string{"Authorization"}},
	} {
		if got, err := c.opts.forwarding(nil, c.sources); !slices.Equal(got.names, c.want) || len(got.warnings) != c.warnings || err != nil {
			t.Errorf("%+v with %d sources gave %+v, %v", c.opts, c.sources, got, err)
		}
	}
}
