// Package files has what the packages that work with the file system share.
package files

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// URL returns the file: URL of an absolute path.
func URL(path string) *url.URL {
	return &url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
}

// Path is the reverse of [URL].
func Path(u *url.URL) string {
	if drive := filepath.FromSlash(strings.TrimPrefix(u.Path, "/")); filepath.VolumeName(drive) != "" {
		return drive
	}
	return filepath.FromSlash(u.Path)
}

// Cause returns an error without the system call and the paths that it names.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}

// Publish writes content to a draft beside path, and has put move or link that to path.
// So no reader ever sees a part of it.
func Publish(path string, content []byte, mode fs.FileMode, put func(draft, path string) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".skein-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name()) //nolint:errcheck // It is gone if it was moved.
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return put(draft.Name(), path)
}
