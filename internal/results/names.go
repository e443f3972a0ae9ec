package results

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/skein-mcp/skein/graph"
	"github.com/skein-mcp/skein/graph/code"
	"github.com/skein-mcp/skein/internal/text/clip"
)

var errSymlink = errors.New("the path has a symbolic link in it")

const nameTaken = "Choose another name, or have the user delete the file."

// CheckName says why the caller cannot save a file under a name, so that a
// request can be refused before it runs.
func (s *Store) CheckName(ctx context.Context, given string) *graph.Error {
	name, err := cleanName(given)
	if err != nil {
		return badName(given, err)
	}
	who := ownerOf(ctx)
	if s.shelfOf(who) != &s.disk {
		if err := s.shared.ping(ctx); err != nil {
			return s.unavailable(err)
		}
		return nil
	}
	root, err := s.disk.open(true)
	if err != nil {
		return s.notSaved(who, err)
	}
	defer release(root)
	if who != local { // each of their files has a folder of its own
		return nil
	}
	_, err = inspect(root, path.Join(s.ownFolder(), name))
	switch {
	case err == nil:
		refusal := badName(given, errors.New("it exists already, and is never overwritten"))
		refusal.Hint = nameTaken
		return refusal
	case errors.Is(err, fs.ErrNotExist):
		return nil
	default:
		return badName(given, err)
	}
}

func badName(name string, cause error) *graph.Error {
	return &graph.Error{
		Code:    code.BadArgument,
		Message: fmt.Sprintf("output_file cannot be %q: %v", clip.Excerpt(name), cause),
		Hint:    "Give a new file's path inside the output directory, such as reports/issues.json.",
	}
}

// cleanName accepts a relative path that means the same on every system. Hidden
// names are refused, which keeps out both our own folder and those of tools
// that run what they find there.
func cleanName(name string) (string, error) {
	const longest = 200
	parts := strings.Split(name, "/")
	switch {
	case len(name) > longest:
		return "", fmt.Errorf("it is longer than %d bytes", longest)
	case parts[0] == "" || strings.HasPrefix(name, "~") || strings.Contains(name, "://"):
		return "", errors.New("it is not a relative path")
	case slices.Contains(parts, ".."):
		return "", errors.New("it has .. in it")
	case strings.ContainsFunc(name, isUnsafe):
		return "", errors.New(`it has a control character or one of \ : * ? " < > | ~`)
	case strings.HasSuffix(name, "/"):
		return "", errors.New("it names a folder")
	}
	name = path.Clean(name)
	for part := range strings.SplitSeq(name, "/") {
		if strings.Trim(part, ". ") != part {
			return "", errors.New("a part of it starts or ends with a dot or a space")
		}
	}
	if !filepath.IsLocal(name) {
		return "", errors.New("the system reserves that name")
	}
	return name, nil
}

// isUnsafe includes the tilde, with which Windows gives a folder a second name.
func isUnsafe(r rune) bool {
	return !unicode.IsGraphic(r) || r == unicode.ReplacementChar || strings.ContainsRune(`\:*?"<>|~`, r)
}

// cleanLabel returns the harmless end of a name that an upstream chose, since a
// client or another API may yet use it as a path.
func cleanLabel(name string) string {
	const longest = 100
	runes := slices.DeleteFunc([]rune(name[strings.LastIndexAny(name, `/\`)+1:]), isUnsafe)
	return strings.Trim(string(runes[max(0, len(runes)-longest):]), ". ")
}

// inspect describes a file. It refuses even a link that stays inside the root,
// which could lead to another caller's folder.
func inspect(root *os.Root, name string) (info fs.FileInfo, err error) {
	at := ""
	for part := range strings.SplitSeq(name, "/") {
		at = path.Join(at, part)
		if info, err = root.Lstat(at); err != nil {
			return nil, err
		}
		if info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
			return nil, errSymlink
		}
	}
	return info, nil
}
