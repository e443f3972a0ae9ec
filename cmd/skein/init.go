package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skein-mcp/skein"
	"github.com/skein-mcp/skein/cmd/skein/internal/kinds"
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/cmdline"
	"github.com/skein-mcp/skein/internal/text/prose"
	"github.com/skein-mcp/skein/internal/upstream"
)

// A starter finds out what is at a URL, and writes a config file for it.
type starter struct {
	process
	name, output string

	// values are those of the flags and variables, and of the kind last tried.
	values cmdline.Values

	// wanted names the variables that stand for secrets in the file.
	wanted []string
}

func initCommand(p process) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init URL",
		Short: "Write a starting skein.yaml for an API",
		Long: `Write a starting skein.yaml for an API.

URL is an OpenAPI description (a file will do), a GraphQL endpoint, or a server
that has one of them at a usual path. A secret is written as a variable, and no
file is overwritten.`,
		Example: `  skein init https://api.example.com/openapi.json
  skein init https://api.example.com/graphql --name shop --header "Authorization: Bearer $TOKEN"`,
		Args: arguments(1, "one URL"),
	}
	s := &starter{process: p}
	f := cmd.Flags()
	f.StringVar(&s.name, "name", "", "the source's `NAME` (default: from the API's title or host)")
	f.StringVar(&s.output, "output", "skein.yaml", "the `FILE` to write")
	given := p.addSettings(cmd, settings.For(cmdline.Init))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s.values = given()
		s.values.Table = settings // The file will have a key that init has no flag for.
		return s.run(cmd.Context(), args[0])
	}
	return cmd
}

var sourceName = regexp.MustCompile(`^[A-Za-z]\w*$`)

func (s *starter) run(ctx context.Context, address string) error {
	if _, err := os.Lstat(s.output); err == nil {
		return fmt.Errorf("%s exists already; add the API under its sources, or give another --output", s.output)
	}
	if err := s.values.Check(); err != nil {
		return err
	}
	if k := kinds.Recognize(address); k != nil {
		return fmt.Errorf("%s needs no config file; run skein serve %s", k.Title, k.Flag.Usage())
	}
	if s.name != "" && !sourceName.MatchString(s.name) {
		return errors.New("--name cannot name a source; start with a letter, and use letters, digits and underscores")
	}
	found, err := s.detect(ctx, address)
	if err != nil {
		return err
	}
	s.name = cmp.Or(s.name, nameFor(found.Title, address))
	text := s.text()
	f, err := os.OpenFile(s.output, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644) //nolint:gosec // It holds no secret.
	if err != nil {
		return fmt.Errorf("%w; give another --output", err)
	}
	_, err = f.WriteString(text)
	if err := errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(s.output))
	}
	next := "run"
	if s.wanted != nil {
		next = "set " + strings.Join(s.wanted, " and ") + ", then run"
	}
	s.say("wrote %s, with %s under %s; %s: skein check --config %[1]s", s.output, prose.Count(len(found.Operations), "operation"), s.name, next)
	return nil
}

// detect returns the first candidate that loads: the address as each kind, and then
// the usual paths below it.
func (s *starter) detect(ctx context.Context, address string) (*graph.Graph, error) {
	u, err := url.Parse(address)
	onServer := err == nil && u.Host != ""
	var failures string
	for _, k := range kinds.All {
		takesAddress := onServer || k.Flag.Type.Path != cmdline.NoPath
		if k.UsualPaths == nil || !takesAddress {
			continue
		}
		g, err := s.try(ctx, k, address)
		if isFound(err) {
			return g, err
		}
		failures += fmt.Sprintf("\n  as %s: %v", k.Title, err)
	}
	if !onServer {
		return nil, errors.New("no API was found in that file" + failures)
	}
	for _, k := range kinds.All {
		for _, path := range k.UsualPaths {
			if g, err := s.try(ctx, k, u.JoinPath(path).String()); isFound(err) {
				return g, err
			}
		}
	}
	return nil, errors.New("no API was found at that URL, nor at the usual paths below it" + failures)
}

// isFound reports whether a load that ended so has found the description, be it one
// that the operator must confirm. Their header then goes to no further candidate.
func isFound(err error) bool { return err == nil || errors.Is(err, upstream.ErrUnconfirmedOrigin) }

func (s *starter) try(ctx context.Context, k kinds.Kind, address string) (*graph.Graph, error) {
	s.values = s.values.With(cmdline.FromFile, cmdline.Layer{k.Flag.Name: {address}})
	sources, err := kinds.Open(kinds.Input{Values: s.values, Getenv: s.getenv})
	if err != nil || len(sources) == 0 {
		return nil, cmp.Or(err, errors.New("the URL is empty; give that of an API"))
	}
	limits := skein.DefaultLimits()
	env := graph.Env{MaxDescriptionBytes: limits.DescriptionBytes, MaxReplyBytes: limits.ReplyBytes, Logger: slog.New(slog.DiscardHandler)}
	return timeLimited{sources[0].Spec.Source, limits.Timeout}.Load(ctx, env)
}

var (
	wordPattern = regexp.MustCompile(`[a-z][a-z0-9]*`)
	vagueWords  = []string{"a", "an", "the", "my", "api", "www", "rest", "openapi", "swagger", "graphql", "localhost"}
)

// nameFor returns the first telling word of an API's title, or else of its host.
func nameFor(title, address string) string {
	if u, err := url.Parse(address); err == nil {
		title += " " + u.Hostname()
	}
	for _, word := range wordPattern.FindAllString(strings.ToLower(title), -1) {
		if !slices.Contains(vagueWords, word) {
			return word
		}
	}
	return "api"
}

func (s *starter) text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "version: 1\nsources:\n  %s:\n", s.name)
	for _, key := range append(settings.Kinds(), "base-url", "ca-cert") {
		if s.values.Has(key) {
			fmt.Fprintf(&b, "    %s: %s\n", key, s.address(key, s.values.Text(key)))
		}
	}
	header := cmdline.Fill(s.values, kinds.Input{}).Header
	if header == nil {
		fmt.Fprintf(&b, "    # header:\n    #   Authorization: Bearer ${%s_TOKEN}\n", strings.ToUpper(s.name))
	} else {
		b.WriteString("    header:\n")
	}
	for _, name := range slices.Sorted(maps.Keys(header)) {
		scheme := authScheme.FindString(header.Get(name))
		if name == "Authorization" && scheme != "" {
			fmt.Fprintf(&b, "      %s: %s%s\n", name, scheme, s.variable("token"))
		} else {
			fmt.Fprintf(&b, "      %s: %s\n", scalar(name), s.variable(name))
		}
	}
	b.WriteString("    # root: true         # leave the source's name out of addresses and types\n")
	b.WriteString("    # exclude: [admin.*]\n    # allow-write: true\n")
	return b.String()
}

var (
	authScheme  = regexp.MustCompile(`^(?i:bearer|basic|token) `)
	notInName   = regexp.MustCompile(`\W`)
	plainScalar = regexp.MustCompile(`^[A-Za-z./][\w./:?=&%+-]*[\w/]$`)
)

// address returns the YAML for a URL or a path. A URL that may hold a secret
// becomes a variable.
func (s *starter) address(key, text string) string {
	if kinds.IsURL(text) {
		text, _, _ = strings.Cut(text, "#")
		u, err := url.Parse(text)
		if err != nil || upstream.Display(u) != u.String() || upstream.AddressMayHoldSecret(text) {
			return s.variable(strings.TrimSuffix(key, "-url") + "_url")
		}
	} else if path, err := filepath.Abs(text); err == nil {
		dir, _ := filepath.Abs(filepath.Dir(s.output))
		text = path
		if within, ok := strings.CutPrefix(path, dir+string(filepath.Separator)); ok {
			text = filepath.ToSlash(within)
		}
	}
	return scalar(strings.ReplaceAll(text, "${", "$${"))
}

func (s *starter) variable(what string) string {
	name := strings.ToUpper(notInName.ReplaceAllString(s.name+"_"+what, "_"))
	s.wanted = append(s.wanted, name)
	return "${" + name + "}"
}

func scalar(text string) string {
	if plainScalar.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	quoted, _ := json.Marshal(text) // Strings always encode, and JSON is YAML.
	return string(quoted)
}
