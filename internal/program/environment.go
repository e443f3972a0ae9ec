package program

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/internal/program/manifest"
	"github.com/skein-mcp/skein/internal/upstream"
)

// everyChildGets lists the variables that say where and who a program is, and how
// it reaches the network.
var everyChildGets = []string{
	"PATH", "HOME", "USER", "LOGNAME", "LANG", "LANGUAGE", "LC_*", "TZ",
	"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME",
	"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR",
	"APPDATA", "LOCALAPPDATA", "PATHEXT", "PROGRAMDATA", "SYSTEMDRIVE", "SYSTEMROOT", "USERNAME", "USERPROFILE", "WINDIR",
}

func (p *program) setEnvironment(m *manifest.Manifest, getenv func(string) string) {
	p.env = map[string]string{"NO_COLOR": "1", "TERM": "dumb"}
	pass := func(name string) {
		if value := getenv(name); value != "" {
			p.env[name] = value
		}
	}
	for _, allowed := range slices.Concat(everyChildGets, m.Env.Allow) {
		prefix, starred := strings.CutSuffix(allowed, "*")
		if !starred {
			pass(allowed)
			continue
		}
		for _, entry := range os.Environ() {
			if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, prefix) {
				pass(name)
			}
		}
	}
	// An interpreter that is given a module or code, and not a script, would first
	// look for modules among the agent's files.
	if slices.Contains(m.Args, "-m") || slices.Contains(m.Args, "-c") {
		p.env["PYTHONSAFEPATH"] = "1"
	}
	maps.Copy(p.env, m.Env.Set)
	// A relative folder would find programs among the agent's files.
	dirs := slices.DeleteFunc(filepath.SplitList(p.env["PATH"]), func(dir string) bool { return !filepath.IsAbs(dir) })
	p.env["PATH"] = strings.Join(dirs, string(filepath.ListSeparator))
	if len(dirs) == 0 {
		delete(p.env, "PATH")
	}
	for _, variables := range []map[string]string{p.env, m.Expanded} {
		for name, value := range variables {
			p.conceal(value, secretVariable(name))
		}
	}
}

func (p *program) getenv(name string) string { return p.env[name] }

func (p *program) home() string { return cmp.Or(p.env["HOME"], p.env["USERPROFILE"]) }

// environ returns the environment of a child that runs in dir.
func (p *program) environ(dir, temp string) []string {
	env := make([]string, 0, len(p.env)+4)
	for name, value := range p.env {
		env = append(env, name+"="+value)
	}
	return append(env, "PWD="+dir, "TMPDIR="+temp, "TMP="+temp, "TEMP="+temp)
}

// secretVariable reports whether a variable seems to hold a secret, and not merely
// to say where one is.
func secretVariable(name string) bool {
	switch strings.ToUpper(name[strings.LastIndexByte(name, '_')+1:]) {
	case "FILE", "DIR", "PATH", "SOCK", "TYPE", "METHOD", "USER", "USERNAME":
		return false
	case "PASS", "PAT", "PIN":
		return true
	}
	return upstream.CredentialName(name)
}

// conceal keeps a secret value out of all that is shown, and of any other value
// the password of a URL.
func (p *program) conceal(value string, secret bool) {
	if !secret {
		_, rest, _ := strings.Cut(value, "://")
		authority, _, _ := strings.Cut(rest, "/")
		_, value, _ = strings.Cut(authority[:max(strings.LastIndexByte(authority, '@'), 0)], ":")
	}
	if value != "" && value != "true" && value != "false" {
		// After a scheme, a value with spaces in it is taken whole.
		p.secrets = p.secrets.With("Bearer "+value, upstream.Held)
	}
}
