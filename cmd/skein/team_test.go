package main

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
)

func TestEveryLineOnStderrTakesTheFormOfTheLog(t *testing.T) {
	for level, args := range map[string][]string{
		"INFO":  {"serve", "--demo", "--log-format", "json"},
		"ERROR": {"serve", "--demo", "--config", "missing.yaml", "SKEIN_LOG_FORMAT=json"},
		"WARN":  {"serve", "--demo", "--rate-calls", "1/s", "--config", tempFile(t, "skein.yaml", "version: 1\nlog-format: json")},
	} {
		got := invoke(t, args...).stderr
		for line := range strings.Lines(got) {
			if !json.Valid([]byte(line)) {
				t.Errorf("%q printed %s", args, line)
			}
		}
		if !strings.Contains(got, `"level":"`+level+`"`) {
			t.Errorf("%q printed %s, want the level %s", args, got, level)
		}
	}
}

func TestCheckListsNamedTools(t *testing.T) {
	file := tempFile(t, "tools.graphql", "# Titles.\nquery titles { posts { list_posts { title } } }")
	if got := invoke(t, "check", "--demo", "--operations", file); !strings.Contains(got.stdout, "Named tools:\n  query  titles  "+file+":2\n") {
		t.Errorf("got %+v", got)
	}
	if got := invoke(t, "check", "--demo", "--operations", file, "--json"); !strings.Contains(got.stdout, `"named":[{"name":"titles","kind":"query","place":`) {
		t.Errorf("got %+v", got)
	}
}

// A disk fails while it is full.
type disk struct{ full error }

func (d *disk) Write(p []byte) (int, error) { return len(p), d.full }

func TestAnAuditLogThatLosesLinesSaysSoOnceEachTime(t *testing.T) {
	var stderr strings.Builder
	d, full := &disk{}, errors.New("no space left")
	audit := &auditFile{process: process{stderr: &stderr}, file: d}
	for _, d.full = range []error{nil, full, full, nil, full} {
		_, _ = audit.Write([]byte("line"))
	}
	if got := stderr.String(); strings.Count(got, "--audit-log: no space left") != 2 {
		t.Errorf("got %s", got)
	}
}
