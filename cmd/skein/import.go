package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/skein-mcp/skein/cmd/skein/internal/clientconfig"
	"github.com/skein-mcp/skein/internal/program/importer"
)

func importCommand(p process) *cobra.Command {
	var merge, output string
	cmd := &cobra.Command{
		Use:   "import [flags] [--] PROGRAM [ARG...]",
		Short: "Print a manifest for a command-line program",
		Long: `Print a manifest for a command-line program, read from its help.

It knows the layouts of cobra, Click, Typer, argparse and clap, and runs nothing
but help. Effects and paths are suggestions: confirm them in the manifest, then
serve it with --cli.`,
		Example: `  skein import restic --output restic.yaml
  skein import -- python tool.py
  skein import gh --merge gh.yaml > gh.new.yaml`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New(`import takes the program to read, as in "skein import restic"`)
			}
			return runImport(cmd.Context(), p, args, merge, output)
		},
	}
	cmd.Flags().StringVar(&merge, "merge", "", "keep everything in this earlier `FILE`, and add what is new")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to this `FILE` instead of stdout, merging with what it holds")
	return cmd
}

func runImport(ctx context.Context, p process, command []string, merge, output string) error {
	from, before, err := readEarlier(merge, output)
	if err != nil {
		return err
	}
	var earlier *importer.Earlier
	if before != nil {
		if earlier, err = importer.ReadEarlier(from, before, command); err != nil {
			return err
		}
	}
	m, err := importer.Import(ctx, command, importer.Options{Getenv: p.getenv, Say: p.say})
	if err != nil {
		return err
	}
	var text []byte
	var changes []string
	if earlier == nil {
		text, err = importer.Encode(m)
		changes = []string{fmt.Sprintf("commands found: %d; each counts as a write until you confirm its effect", len(m.Commands))}
	} else {
		text, changes, err = importer.Merge(earlier, m)
	}
	if changes == nil {
		changes = []string{from + " is up to date"}
	}
	if err != nil {
		return err
	}
	if err := writeManifest(p, text, merge, output, before); err != nil {
		return err
	}
	for _, change := range changes {
		p.say("%s", change)
	}
	return nil
}

// readEarlier returns the manifest to keep, which is nil if there is none.
func readEarlier(merge, output string) (from string, content []byte, err error) {
	from = cmp.Or(merge, output)
	if from == "" {
		return "", nil, nil
	}
	if target, err := os.Stat(output); err == nil {
		if !target.Mode().IsRegular() {
			return "", nil, fmt.Errorf("--output %s is not a regular file; name one, or leave it out to print the manifest", output)
		}
		if source, err := os.Stat(from); err == nil && target.Size() > 0 && !os.SameFile(source, target) {
			return "", nil, fmt.Errorf("--output %s would be replaced, since --merge names another file; remove it first, or leave --merge out to merge with it", output)
		}
	}
	content, err = os.ReadFile(from)
	empty := len(bytes.TrimSpace(content)) == 0
	switch {
	case merge == "" && (errors.Is(err, fs.ErrNotExist) || err == nil && empty):
		return from, nil, nil
	case err != nil:
		return "", nil, fmt.Errorf("reading the earlier manifest: %w", err)
	case empty:
		return "", nil, fmt.Errorf("--merge %s is empty; if stdout is sent to it, the shell emptied it before Skein started: restore it, and use --output %[1]s instead", merge)
	}
	return from, content, nil
}

func writeManifest(p process, text []byte, merge, output string, before []byte) error {
	if output == "" {
		_, err := p.stdout.Write(text)
		return err
	}
	// An import takes long enough for an editor to save meanwhile.
	if _, now, err := readEarlier(merge, output); err != nil || !bytes.Equal(now, before) {
		return fmt.Errorf("%s changed during the import, and is left as it is; import again", cmp.Or(merge, output))
	}
	if merge == "" && bytes.Equal(text, before) {
		return nil
	}
	if err := clientconfig.ReplaceFile(output, text); err != nil {
		return fmt.Errorf("writing %s: %w", output, err)
	}
	return nil
}
