package main

import (
	"strings"
	"testing"
)

func TestServingNoOperationSaysWhy(t *testing.T) {
	hooks := tempFile(t, "hooks.json", `{"openapi": "3.1.0", "webhooks": {"shipped": {"post": {}}}}`)
	if got := invoke(t, "serve", "--openapi", hooks, "--base-url", "http://127.0.0.1:9"); !strings.Contains(got.stderr, "only webhooks") {
		t.Errorf("got %+v", got)
	}
}
