package clientconfig

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/skein-mcp/skein/internal/diag"
	"github.com/skein-mcp/skein/internal/system/files"
	"github.com/skein-mcp/skein/internal/text/textfile"
)

// A Server is the command that a client starts, and the name that it has there.
type Server struct {
	Name, Command string
	Args          []string
}

// Snippet returns a whole config that has only the server.
func (c Client) Snippet(s Server) ([]byte, error) { return c.add(nil, s) }

// Install adds the server to the file at path, which it creates if need be. An
// earlier entry of Skein's by that name gets the new command and keeps its
// other keys, and replaced is then true. On any error the file is as it was.
func (c Client) Install(path string, s Server) (replaced bool, err error) {
	before, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, fmt.Errorf("%w; use --print and add the server yourself", err)
	}
	after, replaced, err := c.edit(before, s)
	if err != nil {
		return false, fmt.Errorf("%s is left as it is: %w", path, err)
	}
	if !bytes.Equal(before, after) {
		if err := ReplaceFile(path, after); err != nil {
			return false, fmt.Errorf("%s is left as it is: %w; use --print and add the server yourself", path, err)
		}
	}
	return replaced, nil
}

// edit keeps a byte-order mark, which is all that may lie before the text.
func (c Client) edit(content []byte, s Server) (edited []byte, replaced bool, err error) {
	text, err := textfile.Decode("", content)
	mark, isUTF8 := bytes.CutSuffix(content, text)
	if err != nil || !isUTF8 {
		return nil, false, errors.New("it is not in UTF-8; save it so, or use --print")
	}
	if replaced, err = c.has(text, s); err != nil {
		return nil, false, err
	}
	text, err = c.add(text, s)
	return slices.Concat(mark, text), replaced, err
}

// has reports whether the config has the server, and fails if the name is another's.
func (c Client) has(text []byte, s Server) (bool, error) {
	doc, err := parse(text)
	if err != nil {
		return false, err
	}
	entry := member(member(&doc.root, c.key), s.Name)
	if entry == nil {
		return false, nil
	}
	if command := member(entry, "command"); command != nil {
		program, _ := command.Value.(hujson.Literal)
		if program.String() == s.Command || strings.HasPrefix(filepath.Base(program.String()), "skein") {
			return true, nil
		}
	}
	return false, fmt.Errorf("another server is named %q; choose a name with --name", s.Name)
}

func (c Client) add(text []byte, s Server) (_ []byte, err error) {
	entries := []struct {
		key   string
		value []byte
	}{{"type", diag.AppendString(nil, "stdio")}, {"command", diag.AppendString(nil, s.Command)}, {"args", quoteList(s.Args)}}
	if !c.typed {
		entries = entries[1:]
	}
	for _, e := range entries {
		if text, err = set(text, []string{c.key, s.Name, e.key}, e.value); err != nil {
			return nil, err
		}
	}
	return text, nil
}

// ReplaceFile gives the file, or the one that it links to, its new content all
// at once. A new file is private, since arguments may hold a credential.
func ReplaceFile(path string, content []byte) error {
	path, err := linkTarget(path)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if mode&0o200 == 0 {
		return errors.New("it is read-only")
	}
	return files.Publish(path, content, mode, os.Rename)
}

// linkTarget follows symbolic links, also to a file that does not exist yet.
func linkTarget(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(dir, filepath.Base(path))
		}
		if info, _ := os.Lstat(path); info == nil || info.Mode()&fs.ModeSymlink == 0 {
			return path, nil
		}
		target, err := os.Readlink(path)
		if err != nil {
			return "", err
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	return "", errors.New("its symbolic links form a loop")
}
