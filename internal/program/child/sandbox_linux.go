package child

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The system calls are made here, since go-landlock restricts every thread of the
// process, and links C to do so.

const (
	runRight   = unix.LANDLOCK_ACCESS_FS_EXECUTE
	readRights = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR

	// fileRights are those that apply to what is not a folder.
	fileRights = runRight | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE

	// deviceRights are never granted, since a new device would be a way around.
	deviceRights = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
)

// enforceableRights returns the rights over files that this kernel can withhold.
var enforceableRights = sync.OnceValues(func() (uint64, error) {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	switch {
	case errno == unix.EOPNOTSUPP:
		return 0, errors.New("the kernel was started without it; add landlock to its lsm= parameter")
	case errno != 0:
		return 0, fmt.Errorf("the kernel is older than 5.13, or a container withholds it (%w)", errno)
	case version == 1:
		return unix.LANDLOCK_ACCESS_FS_REFER - 1, nil
	case version == 2:
		return unix.LANDLOCK_ACCESS_FS_TRUNCATE - 1, nil
	}
	return unix.LANDLOCK_ACCESS_FS_TRUNCATE<<1 - 1, nil
})

// CheckSandbox returns why a [Sandbox] cannot be used here, or nil.
func CheckSandbox() error {
	_, err := enforceableRights()
	return err
}

// start forks from a thread that has entered the sandbox. The child inherits it, and
// the rest of this process is as free as before.
func start(cmd *exec.Cmd, sandbox *Sandbox) error {
	if sandbox == nil {
		return cmd.Start()
	}
	ruleset, err := sandbox.ruleset()
	if err != nil {
		return fmt.Errorf("making the Landlock rules: %w", err)
	}
	defer unix.Close(ruleset) //nolint:errcheck // It has nothing to flush.
	return onSpareThread(func() error {
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			return fmt.Errorf("giving up privileges: %w", err)
		}
		if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(ruleset), 0, 0); errno != 0 {
			return fmt.Errorf("applying the Landlock rules: %w", errno)
		}
		return cmd.Start()
	})
}

// onSpareThread runs f on a thread that ends with it. The runtime starts no other
// thread from one that is locked.
func onSpareThread(f func() error) error {
	done := make(chan error, 1)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() != os.Getpid() {
			done <- f()
			return
		}
		// The main thread cannot end. While it is held, the next try gets another.
		defer runtime.UnlockOSThread()
		done <- onSpareThread(f)
	}()
	return <-done
}

// ruleset is made for each run, since a rule follows a file and not its name.
func (s *Sandbox) ruleset() (int, error) {
	all, err := enforceableRights()
	if err != nil {
		return 0, err
	}
	// The attributes may end after their first field, which is the rights over files.
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&all)), unsafe.Sizeof(all), 0)
	if errno != 0 {
		return 0, errno
	}
	write := all &^ deviceRights
	allow(fd, s.Read, readRights|runRight)
	allow(fd, s.Data, write&^runRight)
	allow(fd, s.Write, write)
	return int(fd), nil
}

// allow adds the rules that it can. One that fails only leaves a path out of reach.
func allow(ruleset uintptr, paths []string, rights uint64) {
	for _, path := range paths {
		fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			continue
		}
		for _, rights := range [...]uint64{rights, rights & fileRights} {
			rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
			_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
			if errno != unix.EINVAL {
				break
			}
		}
		_ = unix.Close(fd)
	}
}
