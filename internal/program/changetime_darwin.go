package program

import (
	"io/fs"
	"syscall"
	"time"
)

// changeTime is not the time of modification, which a program that copies or
// restores a file sets back.
func changeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctimespec.Unix())
}
