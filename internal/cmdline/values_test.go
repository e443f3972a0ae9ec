package cmdline_test

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/internal/cmdline"
)

func values(flags cmdline.Layer, variables map[string]string, file cmdline.Layer) cmdline.Values {
	environment := cmdline.Settings.Variables(func(name string) string { return variables[name] })
	return cmdline.Values{Table: cmdline.Settings}.With(cmdline.FromFlag, flags).With(cmdline.FromVariable, environment).With(cmdline.FromFile, file)
}

func TestTheStrongestLayerWinsAndGuardsAddUp(t *testing.T) {
	v := values(
		cmdline.Layer{"include": {"a, b", "c"}, "exclude": {"a"}, "forward-header": {"X-A"}, "debug": {"false"}},
		map[string]string{"SKEIN_INCLUDE": "d", "SKEIN_EXCLUDE": "b\n\n c\n", "SKEIN_TIMEOUT": "2", "SKEIN_MODE": " ", "SKEIN_BEARER_TOKEN": " "},
		cmdline.Layer{"include": {"e"}, "exclude": {"d"}, "forward-header": {"X-B,NONE"}, "timeout": {"3"}, "mode": {"simple"}, "debug": {"true"}, "other": {"x"}},
	)
	for name, want := range map[string][]string{
		"include": {"a", "b", "c"}, "exclude": {"a", "b", "c", "d"}, "forward-header": {"X-A", "NONE"}, "debug": {"false"},
		"timeout": {"2"}, "mode": {"simple"}, "max-depth": {"10"}, "bearer-token": {" "}, "reveal": nil, "other": nil,
	} {
		if got := v.Items(name); !slices.Equal(got, want) {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	if v.On("debug") || v.Has("max-depth") || !v.Has("mode") || v.Duration("timeout") != 2*time.Second {
		t.Error("a setting is misread")
	}
}

func TestTypesParse(t *testing.T) {
	typeOf := func(name string) cmdline.Type { return cmdline.Settings.Find(name).Type }
	for _, c := range []struct {
		t       cmdline.Type
		good    map[string]any
		refused []string
	}{
		{cmdline.Count, map[string]any{"7": 7, "0": skein.NoLimit}, []string{"", "-1", "1.5", "99999999999"}},
		{cmdline.Time, map[string]any{"1.5": 1500 * time.Millisecond, "2m": 2 * time.Minute, "0": time.Duration(skein.NoLimit)}, []string{"", "-1s", "soon"}},
		{cmdline.Size, map[string]any{"5": int64(5), "2 kib": int64(2048), "1MB": int64(1e6), "0B": int64(skein.NoLimit)}, []string{"", "KiB", "1K", "-1", "9999999999GiB"}},
		{cmdline.Headers, map[string]any{"x-a: b: c": http.Header{"X-A": {"b: c"}}}, []string{"", "a b: c", "a: b\nc"}},
		{cmdline.Pairs, map[string]any{"a=b=c": map[string]string{"a": "b=c"}}, []string{"a", "=b"}},
		{cmdline.Name, map[string]any{"a": "a"}, []string{"", " "}},
		{typeOf("rate-calls"), map[string]any{"5/10s": skein.Rate{Count: 5, Per: 10 * time.Second}, "1/day": skein.Rate{Count: 1, Per: 24 * time.Hour}, "0": skein.Rate{}},
			[]string{"5", "0/s", "5/1ms"}},
		{typeOf("require-scope"), map[string]any{"a.* = b,c": []skein.ScopeRule{{Match: "a.*", Scopes: []string{"b", "c"}}}}, []string{"a", "a=,", "=b", "a=b,c=d"}},
	} {
		for text, want := range c.good {
			if got, err := c.t.Parse([]string{text}); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s %q gave %#v, %v", c.t.Arg, text, got, err)
			}
		}
		for _, text := range c.refused {
			if c.t.Check(text) == nil {
				t.Errorf("%s takes %q", c.t.Arg, text)
			}
		}
	}
}

func TestCheckNamesEachPlaceAndQuotesNothing(t *testing.T) {
	const secret = "hunter2"
	got := fmt.Sprint(values(
		cmdline.Layer{"config": {secret, secret}, "require-scope": {"a=b", secret}, "timeout": {"1s"}},
		map[string]string{"SKEIN_MAX_DEPTH": secret, "SKEIN_TIMEOUT": secret}, nil,
	).Check())
	for _, want := range []string{"--config is given more than once", "SKEIN_MAX_DEPTH: give a whole number", "--require-scope number 2: "} {
		if !strings.Contains(got, want) || strings.Contains(got, secret) || strings.Count(got, "\n") != 2 {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTheNounsWordsAreOnlyItsOwnFlags(t *testing.T) {
	words := cmdline.Settings.For(cmdline.NounServe).Words()
	for option, want := range map[string]string{
		"Options.Limits.Timeout": "--timeout", "HTTPOptions.BearerToken": "SKEIN_BEARER_TOKEN", "Options.Limits.Calls": "", "Options.MarkRead": "",
	} {
		if words[option] != want {
			t.Errorf("%s is %q, want %q", option, words[option], want)
		}
	}
}
