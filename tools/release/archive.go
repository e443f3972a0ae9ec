package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"time"
)

// epoch dates every file, so that an archive depends on its contents alone.
var epoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

type file struct {
	name       string
	data       []byte
	executable bool
}

func (f file) mode() fs.FileMode {
	if f.executable {
		return 0o755
	}
	return 0o644
}

func (t target) archive(version string, contents []file) (file, error) {
	name := fmt.Sprintf("skein_%s_%s_%s", version, t.os, t.arch)
	if t.os == "windows" {
		return zipped(name+".zip", contents)
	}
	return tarred(name+".tar.gz", "", contents)
}

func tarred(name, prefix string, contents []file) (file, error) {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	w := tar.NewWriter(compressed)
	for _, f := range contents {
		if err := w.WriteHeader(&tar.Header{Name: prefix + f.name, Mode: int64(f.mode()), Size: int64(len(f.data)), ModTime: epoch}); err != nil {
			return file{}, err
		}
		if _, err := w.Write(f.data); err != nil {
			return file{}, err
		}
	}
	err := errors.Join(w.Close(), compressed.Close())
	return file{name: name, data: out.Bytes()}, err
}

func zipped(name string, contents []file) (file, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, f := range contents {
		header := &zip.FileHeader{Name: f.name, Method: zip.Deflate, Modified: epoch}
		header.SetMode(f.mode())
		entry, err := w.CreateHeader(header)
		if err != nil {
			return file{}, err
		}
		if _, err := entry.Write(f.data); err != nil {
			return file{}, err
		}
	}
	err := w.Close()
	return file{name: name, data: out.Bytes()}, err
}
