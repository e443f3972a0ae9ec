package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/cmdline"
	"github.com/skein-mcp/skein/store"
)

// teamFlags say who may do what, and what is kept of it.
type teamFlags struct {
	store               storeFlags
	required, ownScopes []string
	auditFile           string

	// kept is shared with the copies that reloading makes.
	kept *kept
}

// kept is what lasts as long as the command.
type kept struct {
	store store.Store
	audit *slog.Logger
}

func (t *teamFlags) register(f *pflag.FlagSet, o *skein.Options) {
	t.kept = &kept{}
	f.Var(cmdline.GuardRules(&t.required, "GLOB=SCOPE"), "require-scope", "keep an address, a path or a Type.field from callers who lack a scope, as `GLOB=SCOPE` (repeatable)")
	f.Var(cmdline.List(&t.ownScopes, "SCOPE"), "grant-scope", "scopes of the callers whom OAuth does not identify, as on stdio")
	f.Var(cmdline.List(&o.Named.Files, "FILE"), "operations", "offer each operation in this .graphql `FILE` or folder as a tool")
	f.BoolVar(&o.Named.Only, "only-operations", false, "run nothing but those of --operations")
	f.BoolVar(&o.ConfirmDestructive, "confirm-destructive", false, "have the person confirm each destructive write in their MCP client")
	f.Var(rate{&o.Rates.Requests}, "rate-requests", "HTTP requests for each caller, such as 60/m")
	f.Var(rate{&o.Rates.Calls}, "rate-calls", "calls to the API for each caller, such as 1000/h")
	f.StringVar(&t.auditFile, "audit-log", "", "append who called what to this `FILE` as JSON lines; - is stderr")
	t.store.register(f)
}

// apply completes o. The first call opens the store and the audit log, which close
// with the process.
func (t *teamFlags) apply(p process, o *skein.Options) (err error) {
	for i, rule := range t.required {
		glob, scopes, _ := strings.Cut(rule, "=")
		if glob = strings.TrimSpace(glob); glob == "" || strings.TrimSpace(scopes) == "" {
			return fmt.Errorf("--require-scope number %d is not a rule; write it as GLOB=SCOPE, such as 'admin.*=admin'", i+1)
		}
		needed := strings.Fields(strings.ReplaceAll(scopes, ",", " "))
		// A second rule would be read as a scope of the first, and guard nothing.
		if len(needed) > 1 && strings.Contains(strings.Join(needed[1:], " "), "=") {
			return fmt.Errorf("--require-scope number %d holds two rules; give each its own flag, line of the variable or item in the file", i+1)
		}
		o.Scopes = append(o.Scopes, skein.ScopeRule{Match: glob, Scopes: needed})
	}
	if t.kept.store == nil {
		if t.kept.audit, err = t.openAudit(p); err != nil {
			return err
		}
		t.kept.store, err = t.store.open(p)
	}
	o.Store, o.Audit = t.kept.store, t.kept.audit
	return err
}

func (t *teamFlags) openAudit(p process) (*slog.Logger, error) {
	switch t.auditFile {
	case "":
		return nil, nil
	case "-":
		return slog.New(slog.NewJSONHandler(p.stderr, nil)), nil
	}
	file, err := os.OpenFile(t.auditFile, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("--audit-log: %w; give a file in a folder that exists and can be written to", err)
	}
	return slog.New(slog.NewJSONHandler(&auditFile{file: file, process: p}, nil)), nil
}

// An auditFile says when it begins to lose lines. Its handler writes one at a time.
type auditFile struct {
	process
	file    io.Writer
	failing bool
}

func (a *auditFile) Write(line []byte) (int, error) {
	n, err := a.file.Write(line)
	if err != nil && !a.failing {
		a.sayAt(slog.LevelError, "--audit-log: %v; calls go on, and are not recorded until it can be written to", err)
	}
	a.failing = err != nil
	return n, err
}

// asGranted gives the scopes of --grant-scope to the requests made under ctx.
func (t *teamFlags) asGranted(ctx context.Context) context.Context {
	if len(t.ownScopes) == 0 {
		return ctx
	}
	return graph.WithIdentity(ctx, &graph.Identity{Scopes: t.ownScopes})
}

// A rate is a flag such as 100/m or 5/10s.
type rate struct{ value *skein.Rate }

func (r rate) Type() string { return "N/TIME" }

func (r rate) String() string {
	if r.value.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%v", r.value.Count, r.value.Per)
}

func (r rate) Set(text string) error {
	if text = strings.TrimSpace(text); text == "0" {
		*r.value = skein.Rate{}
		return nil
	}
	digits, unit, _ := strings.Cut(text, "/")
	units := map[string]string{"s": "1s", "sec": "1s", "second": "1s", "m": "1m", "min": "1m", "minute": "1m", "h": "1h", "hour": "1h", "d": "24h", "day": "24h"}
	if long, ok := units[unit]; ok {
		unit = long
	}
	count, countErr := strconv.ParseUint(digits, 10, 31)
	per, perErr := time.ParseDuration(unit)
	if countErr != nil || perErr != nil || count == 0 || per < time.Second {
		return errors.New("give a count and a time of a second or more, such as 100/m or 5/10s, or 0 for no limit")
	}
	*r.value = skein.Rate{Count: int(count), Per: per}
	return nil
}
