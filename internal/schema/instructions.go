package schema

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/skein-mcp/skein/internal/text/suggest"
)

// LongestInstructions bounds the operator's words for the server, and those for one
// operation with its domains'. Clients allow 2,048 characters in the server's instructions
// and in a tool's description, and Skein's own words need the rest.
const LongestInstructions = 1700

// Characters returns the length of a text as clients written in JavaScript count it.
func Characters(text string) int { return len(utf16.Encode([]rune(text))) }

// AllInstructions returns those of the operation's domains, outermost first, and its own.
func (o *Operation) AllInstructions() string {
	return joinParagraphs(o.Domain.AllInstructions(), o.Instructions)
}

// AllInstructions returns those of the domains around d and its own, but not the server's.
// d is nil for a resolver.
func (d *Domain) AllInstructions() string {
	if d == nil || d.Parent == nil {
		return ""
	}
	return joinParagraphs(d.Parent.AllInstructions(), d.Instructions)
}

// placeInstructions gives domains and operations the operator's words. It ignores the
// filters, so a key is no less valid for being withheld.
func (l *layout) placeInstructions() error {
	var errs []error
	byAddress := map[string]string{}
	add := func(address, text string) {
		byAddress[address] = joinParagraphs(byAddress[address], strings.TrimSpace(text))
	}
	for _, p := range l.policies {
		within := l.root
		if p.mount.prefix() != "" {
			within = &Domain{Address: domainName(l.root, p.mount.Name)}
		}
		add(within.Address, p.Instructions)
		for _, key := range slices.Sorted(maps.Keys(p.InstructionsFor)) {
			if err := p.requireAddress(key); err != nil {
				errs = append(errs, err)
				continue
			}
			add(within.AddressOf(key), p.InstructionsFor[key])
		}
	}
	errs = append(errs, checkLength("Options.Instructions has", byAddress[""]))
	for _, d := range l.domains[1:] {
		d.Instructions = byAddress[d.Address]
		errs = append(errs, checkAddedLength(d.Address, d.Parent, d.Instructions))
	}
	for _, op := range l.ops {
		op.instructions = byAddress[op.address]
		errs = append(errs, checkAddedLength(op.address, op.domain, op.instructions))
	}
	return errors.Join(errs...)
}

// requireAddress requires a key to be the address of a domain or an operation.
func (p *appliedPolicy) requireAddress(key string) error {
	isOrHolds := func(op view) bool { return op.address == key || strings.HasPrefix(op.address, key+".") }
	isInAbsentSource := !strings.ContainsAny(key, "*/") && p.absent.mayMatch(key+".")
	if isInAbsentSource || slices.ContainsFunc(p.ops, isOrHolds) {
		return nil
	}
	var addresses []string
	for _, op := range p.ops {
		for i, c := range op.address + "." {
			if c == '.' {
				addresses = append(addresses, op.address[:i])
			}
		}
	}
	remedy := `give an address such as "domain" or "domain.operation" (skein check lists them)`
	if near := suggest.Near(strings.TrimSuffix(key, ".*"), addresses); len(near) > 0 {
		remedy = fmt.Sprintf("did you mean %q?", near[0])
	}
	return fmt.Errorf("%s %q matches no domain or operation; %s", p.mount.label("Options.InstructionsFor"), key, remedy)
}

// checkAddedLength checks what is at an address, if that adds to the instructions of its domain.
func checkAddedLength(address string, within *Domain, own string) error {
	if own == "" {
		return nil
	}
	inherited, subject := within.AllInstructions(), "the instructions for "+address
	if inherited != "" {
		subject += ", with those for its domains,"
	}
	return checkLength(subject+" have", joinParagraphs(inherited, own))
}

func checkLength(subject, text string) error {
	if n := Characters(text); n > LongestInstructions {
		return fmt.Errorf("%s %d characters, and clients cut at 2048 with Skein's own; shorten the text to %d", subject, n, LongestInstructions)
	}
	return nil
}

// instructRoot gives the root the server's instructions. A source at the root has no domain
// for its own, so they join these, unless all its operations are withheld.
func (c *compiler) instructRoot() {
	text := strings.TrimSpace(c.policy.Instructions)
	for _, g := range c.layout.graphs {
		m := c.mounts[g]
		if m != nil && m.Root && slices.ContainsFunc(c.Operations, func(op *Operation) bool { return op.Graph == g }) {
			text = joinParagraphs(text, strings.TrimSpace(m.Policy.Instructions))
		}
	}
	c.Root.Instructions, c.Root.Query.Description = text, text
}
