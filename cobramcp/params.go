package cobramcp

import (
	"cmp"
	"encoding/csv"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skein-mcp/skein/internal/program/manifest"
)

// flagsOf lists a set's flags, without those that cobra answers itself.
func flagsOf(set *pflag.FlagSet) (flags []*pflag.Flag) {
	set.VisitAll(func(f *pflag.Flag) {
		if f.Name != "help" && f.Annotations[cobra.FlagSetByCobraAnnotation] == nil {
			flags = append(flags, f)
		}
	})
	return flags
}

// flag describes f. A global one is the operator's: what it was given at start is
// pinned, and the agent gets it only if it is allowed.
func (t *tree) flag(f *pflag.Flag, declared Param, global bool) manifest.Param {
	_, help := pflag.UnquoteUsage(f)
	p := manifest.Param{
		Name: "--" + f.Name, Help: help,
		Required: slices.Contains(f.Annotations[cobra.BashCompOneRequiredFlag], "true"),
		Hidden:   (f.Hidden || f.Deprecated != "") && !declared.Allow,
	}
	setType(&p, f.Value)
	if !slices.Contains([]string{"", "[]", "false", "0", "0s", "<nil>"}, f.DefValue) {
		p.Default = f.DefValue
		if p.List {
			p.Default = unbracket(p.Default)
		}
	}
	for _, mark := range []string{cobra.BashCompFilenameExt, cobra.BashCompSubdirsInDir} {
		if _, marked := f.Annotations[mark]; marked {
			p.Path = manifest.WholePath
		}
	}
	// The word in backquotes names the value, and is lost from the help.
	quoted := manifest.Param{Name: p.Name, Help: f.Usage, Type: p.Type}
	if p.Path == "" && len(declared.Choices) == 0 {
		p.SuggestedPath = quoted.LooksLikePath()
	}
	declare(&p, declared)
	quoted.Choices = p.Choices
	if quoted.LooksLikeHost() && !p.LooksLikeHost() {
		p.Help = f.Usage
	}
	if global && f.Changed {
		p.Pin = t.valuesOf(f, p.List)
		if p.Path == "" && slices.ContainsFunc(p.Pin, isDotted) {
			p.Path, p.SuggestedPath = manifest.WholePath, ""
		}
	}
	p.Required = p.Required && p.Pin == nil
	for i, value := range p.Pin {
		if p.Path == manifest.WholePath {
			p.Pin[i] = absolute(value)
		}
	}
	t.grant(&p, declared.Writable, global)
	return p
}

// declare applies what the author says of p.
func declare(p *manifest.Param, declared Param) {
	p.Path = cmp.Or(manifest.Path(declared.Path), p.Path)
	p.Min, p.Max = cmp.Or(declared.Min, p.Min), cmp.Or(declared.Max, p.Max)
	p.Hidden, p.Pin, p.Allow = p.Hidden || declared.Hidden, slices.Clone(declared.Pin), declared.Allow
	p.Pattern, p.Paging = declared.Pattern, manifest.Paging(declared.Paging)
	if declared.Choices != nil {
		p.Choices = declared.Choices
	}
	p.SuggestedPath = cmp.Or(p.SuggestedPath, p.LooksLikePath())
	if p.Path != "" {
		p.SuggestedPath = ""
	}
}

func setType(p *manifest.Param, value pflag.Value) {
	kind := value.Type()
	_, p.List = value.(pflag.SliceValue)
	if item, ok := strings.CutSuffix(kind, "Slice"); ok {
		kind, p.List, p.Split = item, true, item == "string"
		p.SplitsAlways = !p.Split
	}
	switch kind {
	case "bool", "boolfunc":
		if !p.List {
			p.Type = manifest.Boolean
		}
	case "count":
		p.Type = manifest.Count
	case "int", "int64":
		p.Type = manifest.Integer
	case "uint", "uint64":
		p.Type, p.Min = manifest.Integer, new(0.0)
	case "int8", "int16", "int32":
		half := math.Exp2(bitsOf(kind) - 1)
		p.Type, p.Min, p.Max = manifest.Integer, new(-half), new(half-1)
	case "uint8", "uint16", "uint32":
		p.Type, p.Min, p.Max = manifest.Integer, new(0.0), new(math.Exp2(bitsOf(kind))-1)
	case "float32", "float64":
		p.Type = manifest.Number
	case "duration":
		p.Help = strings.TrimSpace(p.Help + " (such as 90s or 1h30m)")
	case "stringToString", "stringToInt", "stringToInt64":
		p.List, p.Split = true, kind == "stringToString"
		p.SplitsAlways = !p.Split
		p.Help = strings.TrimSpace(p.Help + " (each as key=value)")
	default:
		if b, ok := value.(interface{ IsBoolFlag() bool }); ok && b.IsBoolFlag() {
			p.Type = manifest.Boolean
		}
	}
}

func bitsOf(kind string) float64 {
	bits, _ := strconv.Atoi(strings.TrimLeft(kind, "uint")) // Each caller's kind ends in digits.
	return float64(bits)
}

func unbracket(text string) string { return strings.TrimSuffix(strings.TrimPrefix(text, "["), "]") }

// valuesOf returns the values that would set f as it is now.
func (t *tree) valuesOf(f *pflag.Flag, list bool) []string {
	slice, isSlice := f.Value.(pflag.SliceValue)
	text := f.Value.String()
	switch {
	case isSlice:
		return append([]string(nil), slice.GetSlice()...)
	case strings.HasSuffix(f.Value.Type(), "func"):
		t.mistake("--%s keeps no value, so it cannot be passed on to each call; leave it out", f.Name)
		return nil
	case list:
		if values, err := csv.NewReader(strings.NewReader(unbracket(text))).Read(); err == nil {
			return values
		}
		return []string{unbracket(text)}
	default:
		return []string{text}
	}
}

// isDotted reports a value that can only be a path from the working directory.
func isDotted(value string) bool {
	first, _, found := strings.Cut(filepath.ToSlash(value), "/")
	return found && (first == "." || first == "..")
}

// absolute returns a path as the child, which runs elsewhere, must be given it. What
// the program reads in its own way, such as "-" or a URL, stays as it is.
func absolute(value string) string {
	first, _, _ := strings.Cut(value, "/")
	path, err := filepath.Abs(value)
	if err != nil || value == "" || value == "-" || strings.ContainsAny(first, ":~") {
		return value
	}
	return path
}

// grant lets the program reach a path that the author or the operator chose.
func (t *tree) grant(p *manifest.Param, writable, global bool) {
	if cmp.Or(p.Path, p.SuggestedPath) != manifest.WholePath {
		if writable {
			t.mistake("%s is Writable but is not a path; set its Path to IsPath", p.Name)
		}
		return
	}
	paths := p.Pin
	if paths == nil && filepath.IsAbs(p.Default) {
		paths = []string{p.Default}
	}
	for _, path := range paths {
		path = absolute(path)
		switch {
		case !filepath.IsAbs(path):
		case writable:
			t.manifest.Grant.Write = append(t.manifest.Grant.Write, path)
		case global && p.Pin == nil: // The runner lets it read a pinned one.
			t.manifest.Grant.Read = append(t.manifest.Grant.Read, path)
		}
	}
}
