package main

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/skein-mcp/skein/bench/corpus/relations"
)

// The values of -relations. A description is held out unless it has a tuning verdict.
const (
	tuningPart   = "tuning"
	heldOutPart  = "held-out"
	allRelations = "all"
)

var (
	//go:embed verdicts/tuning.tsv
	tuningVerdicts string

	//go:embed verdicts/held-out.tsv
	heldOutVerdicts string
)

// reviewRelations lists the relations of openapi-directory, or scores one part of them.
// It only loads the descriptions, and calls nothing.
func reviewRelations(ctx context.Context, modules string, jobs []job, part string, sample *relations.Sample) (lacksVerdicts bool, err error) {
	tuning, inferred := relations.ParseVerdicts(tuningVerdicts), map[string]bool{}
	tuned := tuning.Descriptions()
	for _, j := range jobs {
		name, isPublic := strings.CutPrefix(j.name, publicFolder+"/")
		if !isPublic || part == tuningPart && !tuned[name] || part == heldOutPart && tuned[name] {
			continue
		}
		g, err := j.load(ctx, modules)
		if err != nil {
			return false, err
		}
		if part == heldOutPart {
			sample.Add(name, g)
			continue
		}
		for _, r := range g.Relations {
			inferred[relations.Claim(name, r)] = true
		}
	}
	switch part {
	case heldOutPart:
		isLabelled, err := sample.Report(os.Stdout, relations.ParseVerdicts(heldOutVerdicts))
		return !isLabelled, err
	case tuningPart:
		_, err = fmt.Print(tuning.Recheck(inferred))
	default:
		_, err = fmt.Println(strings.Join(slices.Sorted(maps.Keys(inferred)), "\n"))
	}
	return false, err
}
