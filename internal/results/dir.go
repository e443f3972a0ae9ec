package results

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/skein-mcp/skein/internal/system/userdir"
)

// A lazyDir is made when it is first needed.
type lazyDir struct {
	// given is its path. If that is empty, it is this folder of the user's cache.
	given, cacheFolder string

	mu  sync.Mutex
	dir string // absolute, once it is known to exist
}

// open opens the directory, which the caller must release.
func (p *lazyDir) open(create bool) (*os.Root, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	dir, err := p.locate()
	if err == nil && create {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil && create && p.given == "" {
		dir, err = os.MkdirTemp("", "skein-"+p.cacheFolder+"-")
	}
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err == nil {
		p.dir = dir
	}
	return root, err
}

// release closes a directory, which has nothing to flush.
func release(dir io.Closer) { _ = dir.Close() }

func (p *lazyDir) locate() (string, error) {
	switch {
	case p.dir != "":
		return p.dir, nil
	case p.given != "":
		return filepath.Abs(p.given)
	}
	return userdir.Cache(p.cacheFolder)
}

// opened returns the directory's path, or "" if it has not been opened yet.
func (p *lazyDir) opened() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.dir
}

// visit does nothing if there is no directory.
func (p *lazyDir) visit(work func(*os.Root)) {
	if root, err := p.open(false); err == nil {
		defer release(root)
		work(root)
	}
}

// relative returns the name that the path of a file URI has in the directory.
func (p *lazyDir) relative(uriPath string) (name string, inside bool) {
	p.visit(func(root *os.Root) {
		resolved, _ := filepath.EvalSymlinks(root.Name())
		for _, dir := range []string{root.Name(), resolved} {
			prefix := strings.TrimSuffix(path.Join("/", filepath.ToSlash(dir)), "/") + "/"
			rest, ok := strings.CutPrefix(uriPath, prefix)
			if ok && dir != "" && !slices.Contains(strings.Split(rest, "/"), "..") {
				name, inside = path.Clean(rest), true
				return
			}
		}
	})
	return name, inside
}
