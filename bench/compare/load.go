package main

import (
	"context"
	"fmt"
	"net"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"
)

// A listener is a server on loopback, with the way to ask it for the notes.
type listener struct {
	label, path, params string
	cmd                 func(port string) *exec.Cmd

	url     string
	running *exec.Cmd
	stderr  tail
}

// start returns once the server accepts connections. Call stop even if it fails.
func (l *listener) start() error {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	addr := free.Addr().(*net.TCPAddr) //nolint:errcheck // It is TCP.
	if err := free.Close(); err != nil {
		return err
	}
	cmd := l.cmd(strconv.Itoa(addr.Port))
	cmd.Stderr = &l.stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	l.running, l.url = cmd, "http://"+addr.String()+l.path
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("tcp", addr.String()); err == nil {
			return conn.Close()
		}
	}
	return fmt.Errorf("%s never listened\n%s", l.label, &l.stderr)
}

func (l *listener) stop() {
	if l.running != nil {
		_ = l.running.Process.Kill() // How a server exits is not measured.
		_ = l.running.Wait()
	}
}

// A load is what callers saw who each made one call after another.
type load struct{ p50, perSecond float64 }

func (l *listener) load(ctx context.Context, callers int, lasting time.Duration) (load, error) {
	ctx, cancel := context.WithTimeout(ctx, lasting+time.Minute)
	defer cancel()
	all := make([]*caller, callers)
	for i := range all {
		if all[i] = newCaller(ctx, l.url); l.params != "" {
			if err := all[i].greet(); err != nil {
				return load{}, fmt.Errorf("%s: %w", l.label, err)
			}
		}
	}
	if all[0].events != nil {
		time.Sleep(200 * time.Millisecond) // Nothing says when a stream is open.
	}
	var group errgroup.Group
	times, start := make([][]float64, callers), time.Now()
	for i, c := range all {
		group.Go(func() (err error) {
			for sent := time.Now(); err == nil && (times[i] == nil || sent.Sub(start) < lasting); sent = time.Now() {
				err = c.listNotes(l.params)
				times[i] = append(times[i], ms(time.Since(sent)))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return load{}, fmt.Errorf("%s: %w\n%s", l.label, err, &l.stderr)
	}
	elapsed, calls := time.Since(start), slices.Concat(times...)
	return load{median(calls), float64(len(calls)) / elapsed.Seconds()}, nil
}
