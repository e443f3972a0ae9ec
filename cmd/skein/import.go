package main

import (
	"errors"

	"github.com/spf13/cobra"
)

func importCommand(_ process) *cobra.Command {
	return &cobra.Command{
		Use:     "import PROGRAM",
		Short:   "Print a manifest for a command-line program",
		Example: "  skein import restic > restic.yaml",
		RunE:    func(*cobra.Command, []string) error { return errors.ErrUnsupported },
	}
}
