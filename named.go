package skein

// NamedOperations are documents that the operator has written.
type NamedOperations struct {
	// Files are .graphql files, or folders of them.
	Files []string

	// Only refuses every other document, on every face.
	Only bool
}

func (g *snapshot) nameOperations(*Options) error { return nil }

type namedOperations struct{}
