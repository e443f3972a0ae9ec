package main

import (
	"github.com/spf13/pflag"

	"github.com/skein-mcp/skein/store"
)

// storeFlags say where state is kept.
type storeFlags struct {
	location string
}

func (s *storeFlags) register(f *pflag.FlagSet) {
	f.StringVar(&s.location, "store", "", "keep logins and rate counts in this `FILE|URL`: a file, or Valkey or Redis for replicas")
}

// open is called once by every command that loads a graph.
func (s *storeFlags) open(process) (store.Store, error) { return store.Memory(), nil }
