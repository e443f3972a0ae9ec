package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skein-mcp/skein/cmd/skein/internal/clientconfig"
	"github.com/skein-mcp/skein/cmd/skein/internal/config"
	"github.com/skein-mcp/skein/internal/cmdline"
	"github.com/skein-mcp/skein/internal/upstream"
)

// An installation holds the flags of skein install that are not for the server.
type installation struct {
	process
	name           string
	project, print bool
}

func installCommand(p process) *cobra.Command {
	clients := strings.Join(clientconfig.Names(), ", ")
	cmd := &cobra.Command{
		Use:   "install CLIENT",
		Short: "Add the server to an MCP client's config",
		Long: `Add "skein serve", with the flags given here, to an MCP client's config.
The rest of that file stays as it is. A flag that may hold a secret is refused.

CLIENT is one of ` + clients + `.`,
		Example: `  skein install claude-code --config skein.yaml
  skein install cursor --project --name shop --openapi openapi.yaml --allow-write
  skein install vscode --demo --print`,
		Args:      arguments(1, "one client ("+clients+")"),
		ValidArgs: clientconfig.Names(),
	}
	in := installation{process: p}
	cmd.Flags().StringVar(&in.name, "name", "skein", "the server's `NAME` in the client")
	cmd.Flags().BoolVar(&in.project, "project", false, "edit the config of the project in this folder instead of the user's")
	cmd.Flags().BoolVar(&in.print, "print", false, "print the snippet and change nothing")
	l := newLoader(p, cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		client, err := clientconfig.Find(args[0])
		if err != nil {
			return err
		}
		server, err := in.server(client, l, cmd.Flags())
		if err != nil {
			return err
		}
		return in.install(client, server)
	}
	return cmd
}

func (in installation) install(client clientconfig.Client, server clientconfig.Server) error {
	if in.print {
		snippet, err := client.Snippet(server)
		if err == nil {
			_, err = in.stdout.Write(snippet)
		}
		return err
	}
	path, err := client.File(in.project, in.getenv)
	if err != nil {
		return err
	}
	replaced, err := client.Install(path, server)
	if err != nil {
		return err
	}
	did := "added %s to %s"
	if replaced {
		did = "replaced the command of %s in %s"
	}
	in.say(did+"; restart %s to use it", server.Name, path, client.Title)
	return nil
}

// server returns the command that serves what the flags say, from any folder.
func (in installation) server(client clientconfig.Client, l *loader, flags *pflag.FlagSet) (s clientconfig.Server, err error) {
	if err := in.check(l, flags); err != nil {
		return s, err
	}
	s = clientconfig.Server{Name: in.name, Args: []string{"serve"}}
	var errs []error
	flags.VisitAll(func(f *pflag.Flag) {
		for _, value := range valuesToWrite(f) {
			args, err := argumentsOf(client, f, value)
			s.Args, errs = append(s.Args, args...), append(errs, err)
		}
	})
	s.Command, err = ownPath()
	return s, errors.Join(append(errs, err)...)
}

// valuesToWrite returns what the command line gave a flag. Of variables it takes
// only the guards, so that the client is shown no more than this shell would be.
func valuesToWrite(f *pflag.Flag) []string {
	switch {
	case perCall[f.Name]:
		return nil
	case f.Changed:
		return cmdline.Items(f.Value)
	}
	return cmdline.Guards(f.Value)
}

// check refuses what would keep the server from starting. It reads no config
// file, whose variables may be set only for the client.
func (in installation) check(l *loader, flags *pflag.FlagSet) error {
	switch {
	case strings.TrimSpace(in.name) == "":
		return errors.New("--name is empty; give the server a name")
	case l.configFile == twice:
		return errors.New("--config is given more than once; give one file")
	case flags.Changed("config") && l.location != twice && l.endpoint != twice:
		return nil
	case !slices.ContainsFunc(realKinds, flags.Changed) && !flags.Changed("demo"):
		return errors.New("there is no API to serve; give --openapi FILE|URL, --graphql URL, --cli MANIFEST, --sql DSN or --config FILE, or try --demo")
	}
	_, err := l.rootEntries(flags, false)
	return err
}

// argumentsOf returns the arguments that give a flag one of its values again.
func argumentsOf(client clientconfig.Client, f *pflag.Flag, value string) (args []string, err error) {
	if f.Value.Type() == "bool" {
		return []string{strings.TrimSuffix("--"+f.Name+"="+value, "=true")}, nil
	}
	filled := client.Fill(value, upstream.Redacted)
	if mayHoldSecret(f, filled) {
		return nil, secretRefusal(client, f)
	}
	startsWithVariable := filled != value && strings.HasPrefix(value, "${")
	if settingOf(f).Path && config.IsPath(value) && !startsWithVariable {
		value, err = absolute(f, value)
	}
	return []string{"--" + f.Name, value}, err
}

// mayHoldSecret also looks at flags that take only a header's name, since a whole
// header in one would be written out before the server could refuse it.
func mayHoldSecret(f *pflag.Flag, value string) bool {
	placeholder, _ := pflag.UnquoteUsage(f)
	var separator string
	switch {
	case strings.HasSuffix(f.Name, "header"):
		separator = ":"
	case placeholder == "NAME=VALUE":
		separator = "="
	default:
		isAddress := settingOf(f).Path || placeholder == "URL" || placeholder == "ORIGIN"
		return isAddress && upstream.AddressMayHoldSecret(value)
	}
	name, content, isPair := strings.Cut(value, separator)
	if takesPairs := settingOf(f).Separator != ""; !isPair && takesPairs {
		name, content = "", value
	}
	return upstream.MayBeSecret(name, content)
}

// secretRefusal never quotes the value.
func secretRefusal(client clientconfig.Client, f *pflag.Flag) error {
	remedy := "give it in a --config file, where ${VARIABLE} can stand for the secret"
	if f.Name == "config" {
		remedy = "give the path of a file"
	} else if reference := client.Reference(); reference != "" {
		remedy = fmt.Sprintf("write %s in the secret's place, inside single quotes, and set NAME where %s runs; or %s", reference, client.Title, remedy)
	}
	return fmt.Errorf("--%s may hold a secret, which must not go into %s's config; %s", f.Name, client.Title, remedy)
}

func absolute(f *pflag.Flag, path string) (string, error) {
	if !slices.Contains([]string{"output-dir", "graphiql-assets", "store", "audit-log"}, f.Name) { // These are made, or read, later.
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() && f.Name != "operations" {
			return "", fmt.Errorf("--%s: there is no file %q; check the path", f.Name, path)
		}
	}
	return filepath.Abs(path)
}

// ownPath returns where this program is. It prefers the path that it was run by,
// which may be a link that outlives an upgrade.
func ownPath() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("cannot tell where this program is: %w", err)
	}
	if called, err := exec.LookPath(os.Args[0]); err == nil {
		a, _ := os.Stat(called)
		if b, _ := os.Stat(path); a != nil && b != nil && os.SameFile(a, b) {
			path = called
		}
	}
	return filepath.Abs(path)
}
