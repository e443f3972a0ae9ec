package server

import (
	"slices"
	"testing"
)

func TestWhichHeadersAreForwarded(t *testing.T) {
	for _, c := range []struct {
		opts              Config
		sources, warnings int
		want              []string
	}{
		{Config{}, 1, 0, []string{"Authorization"}},
		{Config{}, 2, 0, nil},
		{Config{DropAuthorization: true, ForwardHeaders: []string{"x-tenant"}}, 1, 0, []string{"X-Tenant"}},
		{Config{ForwardHeaders: []string{"authorization", "host", "TE", "content-type", "Accept"}}, 1, 4, []string{"Authorization"}},
	} {
		if got, err := c.opts.forwarding(nil, c.sources); !slices.Equal(got.names, c.want) || len(got.warnings) != c.warnings || err != nil {
			t.Errorf("%+v with %d sources gave %+v, %v", c.opts, c.sources, got, err)
		}
	}
}
