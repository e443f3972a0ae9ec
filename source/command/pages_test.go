package command_test

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"slices"
	"testing"

	"github.com/skein-mcp/skein"
)

// printRuns is the child's verb that prints a list in pages.
func printRuns(args []string) error {
	flags := flag.NewFlagSet("runs", flag.ContinueOnError)
	length, most, limit := flags.Int("length", 75, ""), flags.Int("cut", 1e6, ""), flags.Int("limit", 30, "")
	page, wrap := flags.Int("page", 1, ""), flags.Bool("wrap", false, "")
	gather := flags.Bool("gather", false, "")
	flags.String("json", "", "")
	if err := flags.Parse(args[slices.IndexFunc(args, func(arg string) bool { return arg[0] == '-' }):]); err != nil {
		return err
	}
	if *limit > 5000 {
		return errors.New("--limit must be between 1 and 5000")
	}
	size, items := min(*limit, *most), []map[string]int{}
	for id := (*page - 1) * size; id < min(*page*size, *length); id++ {
		items = append(items, map[string]int{"id": id})
	}
	if *gather {
		return json.NewEncoder(os.Stdout).Encode(slices.Collect(slices.Chunk(items, 7)))
	}
	if *wrap {
		return json.NewEncoder(os.Stdout).Encode(map[string]any{"runs": items, "columns": []string{"id"}})
	}
	return json.NewEncoder(os.Stdout).Encode(items)
}

const listers = `
commands:
  - name: runs plain
    effect: read
    json: &list {args: [--json=id], shape: "[{id: Int}]"}
    flags: [&length {name: --length, type: integer}, &cut {name: --cut, type: integer}, &limit {name: --limit, help: "The most runs to list (default: 30)."}]
  - {name: runs paged, effect: read, json: *list, flags: [*length, *cut, *limit, {name: --page, type: integer}]}
  - {name: runs pinned, effect: read, json: *list, flags: [*length, {name: --limit, pin: ["37"]}]}
  - {name: runs fixed, effect: read, json: {args: [--limit, "37"]}, flags: [*length]}
  - {name: runs uncapped, effect: read, json: *list, flags: [*length, {name: --limit, type: integer, default: 30, max: 5000}]}
  - {name: runs unreviewed, json: *list, flags: [*length, *limit]}
  - {name: runs delete, effect: write, json: *list, flags: [*length, *limit]}
  - {name: runs wrapped, effect: read, json: {args: [--wrap], fields-flag: --json, shape: "{runs: [{id: Int}]}"}, flags: [*length, *limit]}
  - {name: runs gathered, effect: read, json: {args: [--gather], shape: "[{id: Int}]"}}
  - {name: runs undeclared, effect: read, json: {args: [--wrap], shape: "[{id: Int}]"}, flags: [*length, *limit]}
`

func TestDirectivesSeeTheWholeListOrGiveAnError(t *testing.T) {
	p := serve(t, listers, setup{Options: skein.Options{AllowWrite: true}})
	for document, want := range map[string]string{
		`{runs {plain @count {id}}}`: `"runs.plain":75`,
		`{runs {plain(length: 2345, limit: "5") @sort(by: ["-id"]) @first(n: 1) {id}}}`: `[{"id":2344}]`,
		`{runs {plain(length: 6000) @count {id}}}`:                                      "between 1 and 5000",
		`{runs {plain(length: 345, cut: 100) @count {id}}}`:                             "may be a cap of its own",
		`{runs {plain(length: 150) @count {id}}}`:                                       `"runs.plain":150`,
		`{runs {gathered @count {id}}}`:                                                 `"runs.gathered":30`,
		`{runs {plain @page @count {id}}}`:                                              `"runs.plain":30`,
		`{runs {plain @first(n: 32) {id}}}`:                                             `{"id":31}]`,
		`{runs {plain {id}}}`:                                                           `There may be more`,
		`{runs {paged(length: 120, cut: 37) @count {id}}}`:                              `"runs.paged":120`,
		`{runs {paged(page: 2) @count {id}}}`:                                           "BAD_ARGUMENT",
		`{runs {paged(page: 2) @all @count {id}}}`:                                      `"runs.paged":45`,
		`{runs {paged(page: 2) {id}}}`:                                                  `pass page: 3`,
		`{runs {pinned @count {id}}}`:                                                   "--limit cannot be raised",
		`{runs {pinned(length: 36) @count {id}}}`:                                       `"runs.pinned":36`,
		`{runs {fixed @count}}`:                                                         "--limit cannot be raised",
		`{runs {uncapped(length: 100) @count {id}}}`:                                    `"runs.uncapped":100`,
		`{runs {wrapped(length: 1001) {n: runs @count @first(n: 1) {id}}}}`:             `"runs.wrapped.n":1001`,
		`{runs {undeclared(length: 1001) @count @first(n: 1) {id}}}`:                    `"runs.undeclared":1001`,
		`mutation {runs {unreviewed @count {id}}}`:                                      "INCOMPLETE",
		`mutation {runs {delete @count {id}}}`:                                          `"runs.delete":30`,
	} {
		contains(t, document+p.ask(document).raw, want)
	}
	lacks(t, p.ask(`{runs {plain(length: 29) {id}}}`).raw, "more")
}
