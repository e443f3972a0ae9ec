package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"time"
)

func ms(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// cpu returns the user and system time that the server has used.
func (c *client) cpu() time.Duration {
	const userField, tick = 11, 10 * time.Millisecond // counted from after the command's name
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", c.cmd.Process.Pid))
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if err != nil || len(fields) < userField+2 {
		c.fail("reading CPU time: %v", err)
		return 0
	}
	user, userErr := strconv.Atoi(string(fields[userField]))
	system, systemErr := strconv.Atoi(string(fields[userField+1]))
	if err := errors.Join(userErr, systemErr); err != nil {
		c.fail("reading CPU time: %w", err)
	}
	return time.Duration(user+system) * tick
}

func (c *client) peakMB() float64 {
	mb, err := peakMB(c.cmd)
	if err != nil {
		c.fail("%w", err)
	}
	return mb
}

// peakMB returns the most memory that a running process has had resident.
func peakMB(cmd *exec.Cmd) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	match := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if match == nil {
		return 0, errors.Join(errors.New("reading peak memory failed"), err)
	}
	kb, err := strconv.ParseFloat(string(match[1]), 64)
	return kb * 1024 / 1e6, err
}
