//go:build linux || darwin || freebsd || netbsd || openbsd

package results

import (
	"errors"
	"os"
	"syscall"
)

// lock marks a folder as in use until unlock is called or the process dies. unlock is
// never nil.
func lock(root *os.Root, dir string) (unlock func(), err error) {
	f, err := root.Open(dir)
	if err != nil {
		return func() {}, err
	}
	err = syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = errLocked
	}
	return func() { release(f) }, err
}
