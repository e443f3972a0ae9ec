package skein

// A ScopeRule keeps a part of the graph from callers who lack a scope. For them
// it is listed nowhere, and is null with the code FORBIDDEN if they select it.
//
// A caller's scopes are those of [graph.IdentityOf] the request's context, so a
// request with no identity has none. Every rule that matches applies.
type ScopeRule struct {
	// Match is a glob over addresses, paths, tables and columns, as in [Options].
	// If it has just one dot, it also matches the fields of types by their names
	// in the schema: "User.email", "*.email". One that matches nothing is an error.
	Match string

	// Scopes must all be among the caller's.
	Scopes []string
}
