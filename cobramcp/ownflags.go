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

func newOwnFlags(cmd *cobra.Command) *ownFlags {
	o := &ownFlags{cmd}
	cmd.Flags().SortFlags = false
	cmd.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		o.showSecondNames()
		cmd.Parent().HelpFunc()(cmd, args)
	})
	return o
}

func (o *ownFlags) add(value pflag.Value, name, usage string) {
	first := &pflag.Flag{Name: name, Usage: usage, Value: yielding{value, o, name}, DefValue: value.String()}
	if value.Type() == "bool" {
		first.NoOptDefVal, first.DefValue = "true", ""
	}
	second := *first
	second.Name, second.Value, second.Hidden = prefix+name, value, true
	o.cmd.Flags().AddFlag(first)
	o.cmd.Flags().AddFlag(&second)
}

func (o *ownFlags) addBool(value *bool, name, usage string) {
	var f pflag.FlagSet
	f.BoolVar(value, name, false, "")
	o.add(f.Lookup(name).Value, name, usage)
}

func (o *ownFlags) addString(value *string, name, usage string) {
	var f pflag.FlagSet
	f.StringVar(value, name, "", "")
	o.add(f.Lookup(name).Value, name, usage)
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
		if y, ours := f.Value.(yielding); ours && o.theirs(y.name) != nil {
			theirs := o.theirs(y.name)
			f.Value, f.Usage, f.DefValue, f.NoOptDefVal = theirs.Value, theirs.Usage, theirs.DefValue, theirs.NoOptDefVal
			second := o.cmd.Flags().Lookup(prefix + y.name)
			second.Hidden = false
			if second.NoOptDefVal != "" {
				second.DefValue = "false"
			}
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
