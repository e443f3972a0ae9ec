package skein

// A ScopeRule keeps a part of the graph from callers who lack a scope.
type ScopeRule struct {
	// Match is a glob, as in [Options], or a type's field such as "User.email".
	Match string

	// Scopes must all be among the caller's.
	Scopes []string
}
