package main

import (
	"fmt"
	"io"
	"log/slog"
	"os"
)

func (p process) openAudit(path string) (*slog.Logger, error) {
	switch path {
	case "":
		return nil, nil
	case "-":
		return slog.New(slog.NewJSONHandler(p.stderr, nil)), nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("--audit-log: %w; give a file in a folder that exists and can be written to", err)
	}
	return slog.New(slog.NewJSONHandler(&auditFile{file: file, process: p}, nil)), nil
}

// An auditFile says when it begins to lose lines. Its handler writes one at a time.
type auditFile struct {
	process
	file    io.Writer
	failing bool
}

func (a *auditFile) Write(line []byte) (int, error) {
	n, err := a.file.Write(line)
	if err != nil && !a.failing {
		a.sayAt(slog.LevelError, "--audit-log: %v; calls go on, and are not recorded until it can be written to", err)
	}
	a.failing = err != nil
	return n, err
}
