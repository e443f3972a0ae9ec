package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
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
	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/internal/cmdline"
	"github.com/skein-mcp/skein/internal/upstream"
)

// A starter finds out what is at a URL, and writes a config file for it.
type starter struct {
	process
	apiFlags
	name, output string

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
	shared := sourceKeys(&s.apiFlags, &skein.Options{})
	for _, name := range []string{"base-url", "header", "ca-cert"} {
		f.AddFlag(shared.Lookup(name))
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return s.run(cmd.Context(), args[0]) }
	return cmd
}

var sourceName = regexp.MustCompile(`^[A-Za-z]\w*$`)

func (s *starter) run(ctx context.Context, address string) error {
	exists := fmt.Errorf("%s exists already; add the API under its sources, or give another --output", s.output)
	if _, err := os.Lstat(s.output); err == nil {
		return exists
	}
	if isDatabase(address) {
		return errors.New("a database needs no config file; run skein serve --sql DSN")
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
	if errors.Is(err, fs.ErrExist) {
		return exists
	} else if err != nil {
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
	s.say("wrote %s, with %s under %s; %s: skein check --config %[1]s", s.output, cmdline.Counted(len(found.Operations), "operation"), s.name, next)
	return nil
}

// usualPaths are where frameworks serve a description.
var usualPaths = []string{"openapi.json", "openapi.yaml", "swagger.json", "v3/api-docs", "swagger/v1/swagger.json", "graphql"}

// detect sets the location or the endpoint to the first candidate that loads.
func (s *starter) detect(ctx context.Context, address string) (*graph.Graph, error) {
	g, asOpenAPI := s.try(ctx, address, "")
	u, err := url.Parse(address)
	if isFound(asOpenAPI) || err != nil || u.Host == "" {
		return g, asOpenAPI
	}
	g, asGraphQL := s.try(ctx, "", address)
	if asGraphQL == nil {
		return g, nil
	}
	for _, path := range usualPaths {
		location, endpoint := u.JoinPath(path).String(), ""
		if path == "graphql" {
			location, endpoint = "", location
		}
		if g, err := s.try(ctx, location, endpoint); isFound(err) {
			return g, err
		}
	}
	return nil, fmt.Errorf("no API was found at that URL, nor at the usual paths below it\n  as OpenAPI: %w\n  as GraphQL: %w", asOpenAPI, asGraphQL)
}

// isFound reports whether a load that ended so has found the description, be it one
// that the operator must confirm. Their header then goes to no further candidate.
func isFound(err error) bool { return err == nil || errors.Is(err, upstream.ErrUnconfirmedOrigin) }

func (s *starter) try(ctx context.Context, location, endpoint string) (*graph.Graph, error) {
	s.location, s.endpoint = location, endpoint
	entries, err := s.entries(s.process, nil)
	if err != nil || len(entries) == 0 {
		return nil, cmp.Or(err, errors.New("the URL is empty; give that of an API"))
	}
	limits := skein.DefaultLimits()
	env := graph.Env{MaxDescriptionBytes: limits.DescriptionBytes, MaxReplyBytes: limits.ReplyBytes, Logger: slog.New(slog.DiscardHandler)}
	return timely{entries[0].Source, limits.Timeout}.Load(ctx, env)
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
	for _, key := range [][2]string{{"openapi", s.location}, {"graphql", s.endpoint}, {"base-url", s.api.BaseURL}, {"ca-cert", s.tls.CAFile}} {
		if key[1] != "" {
			fmt.Fprintf(&b, "    %s: %s\n", key[0], s.address(key[0], key[1]))
		}
	}
	header, _ := parseHeaders("", s.headers) // The source loaded with them.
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
	if isURL(text) {
		text, _, _ = strings.Cut(text, "#")
		if u, err := url.Parse(text); err != nil || upstream.Display(u) != u.String() || upstream.AddressMayHoldSecret(text) {
			return s.variable(strings.TrimSuffix(key, "-url") + "_url")
		}
	} else if path, err := filepath.Abs(text); err == nil {
		dir, _ := filepath.Abs(filepath.Dir(s.output))
		if text = path; strings.HasPrefix(path, dir+string(filepath.Separator)) {
			text = filepath.ToSlash(path[len(dir)+1:])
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
