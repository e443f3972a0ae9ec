//go:build unix

package programs

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

// A Home is a new folder for a program that refuses to run as root, as Gitea and
// PostgreSQL do. For root, the folder and what runs in it are the user nobody's.
type Home struct {
	Dir string

	// Owner is nil unless this process is root.
	Owner *syscall.Credential

	// bin holds the programs of the part that was installed.
	bin string
}

// NewHome installs a part and makes a folder beside it, which nobody can reach.
func NewHome(ctx context.Context, part string) (*Home, error) {
	installed, err := Install(ctx, part)
	if err != nil {
		return nil, err
	}
	h := &Home{bin: filepath.Join(installed, part, "bin")}
	if h.Owner, err = unprivileged(); err != nil {
		return nil, err
	}
	if h.Dir, err = os.MkdirTemp(installed, "run-"); err != nil {
		return nil, err
	}
	return h, h.handOver(h.Dir)
}

func unprivileged() (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, uidErr := strconv.ParseUint(nobody.Uid, 10, 32)
	gid, gidErr := strconv.ParseUint(nobody.Gid, 10, 32)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
}

func (h *Home) handOver(path string) error {
	if h.Owner == nil {
		return nil
	}
	return os.Chown(path, int(h.Owner.Uid), int(h.Owner.Gid))
}

func (h *Home) write(name, content string) error {
	path := filepath.Join(h.Dir, name)
	return errors.Join(os.WriteFile(path, []byte(content), 0o600), h.handOver(path))
}

// command inherits none of the developer's settings, proxies or credentials.
func (h *Home) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(h.bin, program), args...)
	cmd.Dir, cmd.SysProcAttr = h.Dir, &syscall.SysProcAttr{Credential: h.Owner}
	cmd.Env = []string{"HOME=" + h.Dir, "USER=" + program, "PATH=" + h.bin + ":/usr/bin:/bin"}
	cmd.WaitDelay = 15 * time.Second
	return cmd
}

// Remove removes the folder, with all that is in it.
func (h *Home) Remove() { _ = os.RemoveAll(h.Dir) }
