// Package e2e tests the built skein binary from outside, against real programs.
//
// Run it with:
//
//	go test -tags e2e ./e2e
//
// The tests call install.sh, which needs micromamba and npm the first time.
// Everything they start listens and connects on loopback only.
package e2e
