//go:build !(linux || darwin || freebsd || netbsd || openbsd)

package results

import (
	"errors"
	"os"
)

func lock(*os.Root, string) (unlock func(), err error) { return func() {}, errors.ErrUnsupported }
