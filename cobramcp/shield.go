package cobramcp

import (
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A shield keeps the program's own start-up code away from the stdio of one of our
// commands. While it is up, what the program prints goes to stderr.
type shield struct {
	cmd *cobra.Command
	in  io.Reader
	out io.Writer
}

func newShield(cmd *cobra.Command) *shield {
	s := &shield{cmd: cmd}
	// Cobra reads the help flag just before it calls the functions given to
	// OnInitialize, and calls nothing else of a command's before them. The flag has
	// no shorthand, which the program may have taken; pflag answers -h anyway.
	cmd.Flags().AddFlag(&pflag.Flag{
		Name: "help", Usage: "help for " + cmd.Name(), Value: &helpFlag{shield: s}, DefValue: "false", NoOptDefVal: "true",
	})
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		s.raise()
		// The flags are parsed by now. This only stops cobra from asking of us the global
		// flags that the verbs require, which serve checks for itself.
		cmd.DisableFlagParsing = true
		if len(args) > 0 {
			// They are not quoted, since one may be the rest of a secret.
			return fmt.Errorf("%s takes only flags; see %q", cmd.Name(), cmd.CommandPath()+" --help")
		}
		return nil
	}
	return s
}

// raise lasts until the command ends, however it does.
func (s *shield) raise() {
	if s.out != nil {
		return
	}
	s.in, s.out = s.cmd.InOrStdin(), s.cmd.OutOrStdout()
	stdout, traverse := os.Stdout, cobra.EnableTraverseRunHooks
	os.Stdout, cobra.EnableTraverseRunHooks = os.Stderr, false

	lowered := false
	cobra.OnFinalize(func() {
		if !lowered {
			lowered, s.in, s.out, s.cmd.DisableFlagParsing = true, nil, nil, false
			os.Stdout, cobra.EnableTraverseRunHooks = stdout, traverse
		}
	})
}

func (s *shield) stdio() (io.Reader, io.Writer) {
	if s.out == nil {
		return s.cmd.InOrStdin(), s.cmd.OutOrStdout()
	}
	return s.in, s.out
}

type helpFlag struct {
	shield        *shield
	asked, primed bool
}

func (*helpFlag) IsBoolFlag() bool { return true }
func (*helpFlag) Type() string     { return "bool" }

func (h *helpFlag) Set(text string) (err error) {
	h.asked, err = strconv.ParseBool(text)
	return err
}

func (h *helpFlag) String() string {
	if cmd := h.shield.cmd; !h.asked && !h.primed && cmd.CalledAs() != "" && cmd.Flags().Parsed() {
		h.primed = true // A later reader is not cobra about to run us.
		h.shield.raise()
	}
	return strconv.FormatBool(h.asked)
}
