package graph

import "context"

// Files keeps the files that pass between a caller and a source. The context
// must be that of [Executor.Execute], since it says whose files they are.
type Files interface {
	// Save keeps a file that a call with this effect replied with, and returns
	// its URI. It does not hold on to the file's Content.
	Save(ctx context.Context, file File, effect Effect) (uri string, err *Error)

	// Open returns a file that the same caller saved earlier.
	Open(ctx context.Context, uri string) (File, *Error)
}

// A File is content with the labels that came with it.
type File struct {
	// Name may be empty. It is only a label, and is never used as a path.
	Name string

	MediaType string
	Content   []byte
}

// A Workspace is the output directory, for a source that runs programs in it.
type Workspace interface {
	// Dir returns the absolute path of the directory, which it creates if it must.
	// The folder .skein in it is Skein's own, and holds no result that a program can
	// read once Dir has returned.
	Dir() (string, *Error)

	// Link offers the caller a file that a call has made, and returns its URI. name
	// is relative to Dir, and ctx is that of [Executor.Execute].
	Link(ctx context.Context, name string) (uri string, err *Error)

	// For returns the workspace of one call. A verified caller has one of their own.
	For(ctx context.Context) Workspace

	// Private returns the files and folders outside Dir that a program must be kept
	// from, whatever it is granted. Their paths are absolute, with no symbolic links.
	Private() []string
}
