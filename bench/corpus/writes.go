package main

import (
	"context"
	"fmt"
	"strings"
)

// listWrites prints each GET and HEAD that is taken for a write, and then their number.
// It only loads the descriptions, and calls nothing.
func listWrites(ctx context.Context, modules string, jobs []job) error {
	var gets, writes, descriptions int
	for _, j := range jobs {
		g, err := j.load(ctx, modules)
		if err != nil {
			return err
		}
		before := writes
		for _, op := range g.Operations {
			if strings.HasPrefix(op.Origin, "GET ") || strings.HasPrefix(op.Origin, "HEAD ") {
				gets++
			}
			if op.WriteSign != "" {
				writes++
				fmt.Printf("%s\t%s\t%s\n", j.name, op.Origin, op.WriteSign)
			}
		}
		if writes > before {
			descriptions++
		}
	}
	fmt.Printf("%d of %d GETs and HEADs are writes, in %d of %d descriptions.\n", writes, gets, descriptions, len(jobs))
	return nil
}
