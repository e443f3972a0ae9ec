package schema

import (
	"cmp"
	"slices"

	"github.com/skein-mcp/skein/internal/text/names"
)

// A claim is one thing's bid for a name in a scope.
type claim struct {
	// name is the legal name wanted and, after settleClaims, the name given.
	name string

	// rank orders the claims on one name: the lowest keeps it.
	rank int

	// key identifies the claimant. It breaks ties and gives the suffix, so
	// neither depends on the order of the description.
	key string
}

// The ranks of a claim.
const (
	rankFixed   = iota // cannot be renamed
	rankLegal          // spelled so by the source
	rankAltered        // made legal
	rankDerived        // made up
)

// claimFor bids for the legal form of a source's name.
func claimFor(raw, key string) claim {
	c := claim{name: names.Legal(raw), rank: rankLegal, key: key}
	if c.name != raw {
		c.rank = rankAltered
	}
	return c
}

// A clash records that claims[loser] wanted the name of claims[winner].
type clash struct{ winner, loser int }

// settleClaims makes the names of the claims unique.
func settleClaims(claims []claim) []clash {
	owner := make(map[string]int, len(claims))
	var losers []int
	for i, c := range claims {
		rival, taken := owner[c.name]
		switch {
		case !taken:
			owner[c.name] = i
		case compareClaims(c, claims[rival]) < 0:
			owner[c.name], losers = i, append(losers, rival)
		default:
			losers = append(losers, i)
		}
	}
	slices.SortStableFunc(losers, func(a, b int) int { return compareClaims(claims[a], claims[b]) })
	var clashes []clash
	for _, i := range losers {
		c := &claims[i]
		clashes = append(clashes, clash{winner: owner[c.name], loser: i})
		for taken := true; taken; _, taken = owner[c.name] {
			c.name = names.Legal(c.name + "_" + names.Suffix(c.key))
		}
		owner[c.name] = i
	}
	return clashes
}

func compareClaims(a, b claim) int {
	return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.key, b.key))
}
