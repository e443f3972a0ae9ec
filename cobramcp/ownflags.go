package cobramcp

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// prefix gives each of our flags a second name.
const prefix = "mcp-"

// ownFlags are the flags of one of our commands. Where the program has a global
// flag of the same name, the name stays the program's and ours goes by its second.
// That is settled late, since the program may add its flags after the noun.
type ownFlags struct{ cmd *cobra.Command }

func addOwnFlags(cmd *cobra.Command, flags []*pflag.Flag) {
	o := &ownFlags{cmd}
	cmd.Flags().SortFlags = false
	cmd.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		o.showSecondNames()
		cmd.Parent().HelpFunc()(cmd, args)
	})
	for _, first := range flags {
		second := *first
		second.Name, second.Hidden = prefix+first.Name, true
		first.Value = yielding{first.Value, o, first.Name}
		cmd.Flags().AddFlag(first)
		cmd.Flags().AddFlag(&second)
	}
}

// theirs returns the program's global flag of that name, or nil.
func (o *ownFlags) theirs(name string) *pflag.Flag {
	for c := o.cmd.Parent(); c != nil; c = c.Parent() {
		if f := c.PersistentFlags().Lookup(name); f != nil {
			return f
		}
	}
	return nil
}

func (o *ownFlags) showSecondNames() {
	o.cmd.Flags().VisitAll(func(f *pflag.Flag) {
		y, ours := f.Value.(yielding)
		if !ours {
			return
		}
		if theirs := o.theirs(y.name); theirs != nil {
			f.Value, f.Usage, f.DefValue, f.NoOptDefVal = theirs.Value, theirs.Usage, theirs.DefValue, theirs.NoOptDefVal
			o.cmd.Flags().Lookup(prefix + y.name).Hidden = false
		}
	})
}

// A yielding flag sets the program's flag of the same name, if there is one.
type yielding struct {
	pflag.Value
	flags *ownFlags
	name  string
}

func (y yielding) Set(text string) error {
	if theirs := y.flags.theirs(y.name); theirs != nil {
		theirs.Changed = true
		return theirs.Value.Set(text)
	}
	return y.Value.Set(text)
}
