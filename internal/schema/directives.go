package schema

// A Directive is one that a document may use or a schema may show.
type Directive struct {
	Name, Description string
	Locations         []string
	Args              []*Field

	// Specified reports that the GraphQL specification defines the directive.
	Specified bool
}

var (
	onSelections = []string{"FIELD", "FRAGMENT_SPREAD", "INLINE_FRAGMENT"}
	onFields     = []string{"FIELD"}
	dottedPaths  = ListOf(NonNullOf(String))
)

// DefaultAll is how many items @all gathers unless it is told.
const DefaultAll = 1000

// The directives that the engine acts on.
var (
	Skip = &Directive{
		Name: "skip", Description: "Leaves this out if the argument is true.",
		Locations: onSelections, Args: []*Field{{Name: "if", Type: NonNullOf(Boolean)}}, Specified: true,
	}
	Include = &Directive{
		Name: "include", Description: "Leaves this out unless the argument is true.",
		Locations: onSelections, Args: []*Field{{Name: "if", Type: NonNullOf(Boolean)}}, Specified: true,
	}
	All = &Directive{
		Name: "all", Description: "On an operation or relation: follows its pages, up to max items. extensions.more says if any are left.",
		Locations: onFields, Args: []*Field{{Name: "max", Type: Int, Default: "1000"}},
	}
	Filter = &Directive{
		Name: "filter", Description: "On a list: keeps the items that match, as in {state: open, user: {age: {gt: 17}}}. " +
			"Operators: eq ne gt gte lt lte in like (with %, any case) is_null; and or not; on lists some none every count. " +
			"{field: \"a.b\"} in place of a value is another field of the item. " +
			"This, @sort and @count may use unselected fields and relations.",
		Locations: onFields, Args: []*Field{{Name: "where", Type: NonNullOf(JSON)}},
	}
	Sort = &Directive{
		Name: "sort", Description: "On a list: orders it by paths such as user.name. A leading - descends, and a list counts as its length.",
		Locations: onFields, Args: []*Field{{Name: "by", Type: NonNullOf(dottedPaths)}},
	}
	First = &Directive{
		Name: "first", Description: "On a list: keeps the first n, after filtering, counting and sorting.",
		Locations: onFields, Args: []*Field{{Name: "n", Type: NonNullOf(Int)}},
	}
	Count = &Directive{
		Name: "count", Description: "On a list: puts its length in extensions.counts, with by also for each group. Add @first(n: 0) for counts alone.",
		Locations: onFields, Args: []*Field{{Name: "by", Type: dottedPaths}},
	}
	Pick = &Directive{
		Name: "pick", Description: "On JSON: keeps only these paths, such as a.b.",
		Locations: onFields, Args: []*Field{{Name: "paths", Type: NonNullOf(dottedPaths)}},
	}
	Decode = &Directive{Name: "decode", Description: "On a base64 string: gives its text.", Locations: onFields}
	Encode = &Directive{
		Name: "encode", Description: "On an operation: sends these text arguments, such as input.content, as base64.",
		Locations: onFields, Args: []*Field{{Name: "paths", Type: NonNullOf(dottedPaths)}},
	}
	Headers = &Directive{
		Name: "headers", Description: "On an operation: puts its reply's Location, ETag, rate limits and the like in extensions.headers.",
		Locations: onFields,
	}
)

// Directives are those of every schema.
var Directives = []*Directive{Skip, Include, All, Filter, Sort, First, Count, Pick, Decode, Encode, Headers, {
	Name: "deprecated", Description: "Marks what should no longer be used.",
	Locations: []string{"FIELD_DEFINITION", "ARGUMENT_DEFINITION", "INPUT_FIELD_DEFINITION", "ENUM_VALUE"},
	Args:      []*Field{{Name: "reason", Type: String, Default: `"No longer supported"`}}, Specified: true,
}, {
	Name: "specifiedBy", Description: "Links a scalar to its specification.",
	Locations: []string{"SCALAR"}, Args: []*Field{{Name: "url", Type: NonNullOf(String)}}, Specified: true,
}}

// DirectiveNamed returns the directive with the given name, or nil.
func DirectiveNamed(name string) *Directive {
	for _, d := range Directives {
		if d.Name == name {
			return d
		}
	}
	return nil
}
