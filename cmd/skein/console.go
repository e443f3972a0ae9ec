package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"sync/atomic"

	"github.com/spf13/pflag"

	"github.com/skein-mcp/skein/internal/cmdline"
)

// A console is stderr, on which the command's own lines take the form of the log.
type console struct {
	io.Writer
	json atomic.Bool
}

// Write names flags where the library's errors and log name options.
func (c *console) Write(line []byte) (int, error) {
	_, err := io.WriteString(c.Writer, cmdline.Flags.In(string(line)))
	return len(line), err
}

// say writes a line on stderr.
func (p process) say(format string, args ...any) { p.sayAt(slog.LevelInfo, format, args...) }

// sayAt shows the level only in JSON. There is nowhere to report a failure to.
func (p process) sayAt(level slog.Level, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if c, ok := p.stderr.(*console); ok && c.json.Load() {
		slog.New(slog.NewJSONHandler(c, nil)).Log(context.Background(), level, text)
		return
	}
	_, _ = io.WriteString(p.stderr, "skein: "+text+"\n")
}

// logFormat is the flag that tells a console its form.
type logFormat struct {
	pflag.Value
	stderr io.Writer
}

// Set never goes back to text, since a reload leaves the log as it is.
func (f logFormat) Set(text string) error {
	err := f.Value.Set(text)
	if c, ok := f.stderr.(*console); ok && f.String() == "json" {
		c.json.Store(true)
	}
	return err
}
