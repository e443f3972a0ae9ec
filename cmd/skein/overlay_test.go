package main

import (
	"path/filepath"
	"testing"
)

func TestASourcesOverlayIsReloaded(t *testing.T) {
	const head = "overlay: 1.1.0\nactions:\n"
	description := tempFile(t, "api.json", keyedDocument)
	file := tempFile(t, "skein.yaml", "version: 1\nsources:\n  notes:\n    root: true\n    openapi: "+description+
		"\n    base-url: "+newBackend(t).url+"\n    overlay: ['mend, first.yaml']\n")
	mend := filepath.Join(filepath.Dir(file), "mend, first.yaml")
	rewrite(t, mend, head+"- {target: $.paths.*.get.operationId, update: show}")
	r := serve(t, "--config", file)
	r.want("{ me { show { saw } } }", `"saw":"key`)

	rewrite(t, mend, head+"- {target: $.paths.*.put.operationId, update: view}")
	r.await("first.yaml:3: target $.paths.*.put.operationId matches nothing")
	r.want("{ me { show { saw } } }", `"saw":"key`)

	// A file that an overlay refers to is beside the description, and is followed too.
	part := filepath.Join(filepath.Dir(description), "part.yaml")
	rewrite(t, part, "get: {operationId: one}")
	rewrite(t, mend, head+"- {target: $.paths, update: {/more: {$ref: part.yaml}}}")
	r.await("reloaded: serving 2")
	rewrite(t, part, "{get: {operationId: one}, head: {operationId: two}}")
	r.await("reloaded: serving 3")
}
