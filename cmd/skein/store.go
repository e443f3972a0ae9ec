package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/skein-mcp/skein/internal/system/userdir"
	"github.com/skein-mcp/skein/store"
	"github.com/skein-mcp/skein/store/embedded"
	"github.com/skein-mcp/skein/store/valkey"
)

// storeFlags say where state is kept.
type storeFlags struct {
	location string

	// all are the command's flags, which say what server this is.
	all *pflag.FlagSet
}

func (s *storeFlags) register(f *pflag.FlagSet) {
	s.all = f
	f.StringVar(&s.location, "store", "", "keep logins and rate counts in this `FILE|URL`; replicas share valkey://HOST or redis://HOST, "+
		"which holds saved results too (default: a file in the user's state folder)")
}

// value is empty for a flag that is off, or that the command lacks.
func (s *storeFlags) value(name string) string {
	if f := s.all.Lookup(name); f != nil && f.Value.String() != "false" {
		return f.Value.String()
	}
	return ""
}

// mistypedURL matches a server's address that would otherwise name a new file.
var mistypedURL = regexp.MustCompile(`(?i)(^|[/\\])(redis|valkey)s?:|:\d+(/\d*)?$|:[^/\\]*@`)

// open is called once by every command that loads a graph. Only one that serves
// tries the store at once.
func (s *storeFlags) open(p process) (store.Store, error) {
	serves := s.all.Lookup("http") != nil
	switch {
	case isURL(s.location):
		shared, err := valkey.Open(s.location)
		if err != nil {
			return nil, fmt.Errorf("--store: %w", err)
		}
		if serves {
			if _, err := shared.Get(context.Background(), "ready"); err != nil {
				p.sayAt(slog.LevelWarn, "%v; what needs it is refused until it can be", err)
			}
		}
		return shared, nil
	case mistypedURL.MatchString(s.location):
		return nil, errors.New("--store looks like the address of a server; write it as valkey://HOST:PORT, or name a file")
	case s.location == "" && s.all.Changed("store"):
		return nil, errors.New("--store is empty; give a file or a URL")
	}
	path, needed := s.location, s.location != "" || slices.ContainsFunc(needStore, func(name string) bool { return s.value(name) != "" })
	if path == "" {
		dir := userdir.State(p.getenv)
		if dir == "" {
			if serves && needed {
				p.sayAt(slog.LevelWarn, "there is no home folder, so logins and rate counts will not survive a restart; give --store FILE")
			}
			return store.Memory(), nil
		}
		path = filepath.Join(dir, "stores", s.serverID()+".db")
	}
	file := embedded.Open(path)
	if !serves || !needed {
		return file, nil
	}
	if err := file.Set(context.Background(), "ready", nil, 0); err != nil {
		return nil, fmt.Errorf("%w (see --store)", err)
	}
	if dir := s.value("output-dir"); dir != "" && strings.HasPrefix(fullPath(path), fullPath(dir)+string(filepath.Separator)) {
		p.sayAt(slog.LevelWarn, "the store %s is inside --output-dir, so no program of --cli will run; move one of them", path)
	}
	return file, nil
}

// needStore lists the flags that put something in the store.
var needStore = []string{"rate-requests", "rate-calls", "confirm-destructive", "login-issuer", "login-token-url"}

// serverID is the same after a restart, and differs between unrelated servers.
func (s *storeFlags) serverID() string {
	names := slices.Concat([]string{"http", "demo", "base-url"}, realKinds)
	if s.value("public-url") != "" {
		names = []string{"public-url"}
	} else if s.value("config") != "" {
		names = []string{"http", "config"}
	}
	var said []byte
	for _, name := range slices.Sorted(slices.Values(names)) {
		value := strings.TrimSuffix(s.value(name), "/")
		if _, err := os.Stat(value); err == nil {
			value = fullPath(value)
		}
		if value != "" {
			said = fmt.Appendf(said, "%s=%q\n", name, value)
		}
	}
	digest := sha256.Sum256(said)
	return fmt.Sprintf("%x", digest[:8])
}

func fullPath(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}
