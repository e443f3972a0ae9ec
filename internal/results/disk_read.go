package results

import (
	"context"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

func (d *disk) read(_ context.Context, who owner, uri string) (*Item, []byte, error) {
	root, err := d.open(false)
	if err != nil {
		return nil, nil, err
	}
	defer release(root)
	id, err := idOf(root, who, uri)
	if err != nil {
		return nil, nil, err
	}
	item, err := readRecord(root, who, id)
	if err != nil {
		return nil, nil, err
	}
	content, err := readFile(root, item.contentPath())
	if err == nil && !item.Named && int64(len(content)) != item.Size {
		err = errNotOurs // its writer has not finished, or never will
	}
	return item, content, err
}

func idOf(root *os.Root, who owner, uri string) (string, error) {
	if id, ok := idIn(uri); ok {
		return id, nil
	}
	if who != local {
		return "", errNotOurs
	}
	name, err := relative(root, uri)
	if err != nil {
		return "", err
	}
	if file, ok := strings.CutPrefix(name, path.Join(home, string(local))+"/"); ok {
		if id, _, _ := strings.Cut(file, "."); idPattern().MatchString(id) {
			return id, nil
		}
	}
	name, err = cleanName(name)
	return idOfName(name), err
}

// relative returns the path that a file URI has inside the root, and any other
// text as it is.
func relative(root *os.Root, uri string) (string, error) {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" {
		return uri, nil //nolint:nilerr // A file's name need not parse as a URI.
	}
	if u.Host != "" && !strings.EqualFold(u.Host, "localhost") {
		return "", errOtherHost
	}
	resolved, _ := filepath.EvalSymlinks(root.Name())
	for _, dir := range []string{root.Name(), resolved} {
		prefix := strings.TrimSuffix(path.Join("/", filepath.ToSlash(dir)), "/") + "/"
		if name, ok := strings.CutPrefix(u.Path, prefix); ok && dir != "" && !slices.Contains(strings.Split(name, "/"), "..") {
			return name, nil
		}
	}
	return "", errNotOurs
}
