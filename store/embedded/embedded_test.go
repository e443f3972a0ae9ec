package embedded

import (
	"bufio"
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/skein-mcp/skein/internal/testkit/storetest"
	"github.com/skein-mcp/skein/store"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, path string) store.Store {
	s := Open(path)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func query(t *testing.T, path, statement string) (answer string) {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	must(t, err)
	must(t, db.QueryRow(statement).Scan(&answer))
	must(t, db.Close())
	return answer
}

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) (a, b store.Store) {
		path := filepath.Join(t.TempDir(), "odd #%41 name.db")
		return Open(path), Open(path)
	})
}

func TestCreatedByTheFirstChangeAndPrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	s := open(t, filepath.Join(dir, "store.db"))
	_, err := s.Get(t.Context(), "k")
	must(t, err)
	if _, err := os.Stat(dir); err == nil {
		t.Fatal("reading created the folder")
	}
	must(t, s.Set(t.Context(), "k", []byte("v"), 0))
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, name := range append(files, dir) {
		info, err := os.Stat(name)
		if must(t, err); info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %s", name, info.Mode())
		}
	}
}

func TestExpiredKeysLeaveTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	must(t, open(t, path).Set(t.Context(), "old", []byte("v"), time.Millisecond))
	time.Sleep(5 * time.Millisecond)
	must(t, open(t, path).Set(t.Context(), "new", []byte("v"), 0))
	if got := query(t, path, `SELECT group_concat(key) FROM entry`); got != "new" {
		t.Errorf("the file holds %s", got)
	}
}

func copyOfVersion1(t *testing.T) string {
	content, err := os.ReadFile("testdata/version1.db")
	must(t, err)
	path := filepath.Join(t.TempDir(), "store.db")
	must(t, os.WriteFile(path, content, 0o600))
	return path
}

func TestVersion1(t *testing.T) {
	s := open(t, copyOfVersion1(t))
	for key, want := range map[string]string{"for good": "\x00\xff", "for a century": "v", "expired": ""} {
		if got, err := s.Get(t.Context(), key); string(got) != want || err != nil {
			t.Errorf("%s holds %q, %v", key, got, err)
		}
	}
	if sum, _, err := s.Add(t.Context(), "counter", 1, time.Hour); sum != 42 || err != nil {
		t.Errorf("the counter came to %d, %v", sum, err)
	}
}

func TestRefusesAndLeavesAlone(t *testing.T) {
	dir, newer := t.TempDir(), copyOfVersion1(t)
	text, other := filepath.Join(dir, "notes.txt"), filepath.Join(dir, "shop.db")
	must(t, os.WriteFile(text, bytes.Repeat([]byte("my notes\n"), 99), 0o600))
	query(t, newer, `PRAGMA user_version = 2; SELECT 1`)
	query(t, other, `CREATE TABLE book (title); SELECT 1`)
	for path, want := range map[string]string{
		newer: "version 2, and this Skein reads version 1; upgrade", text: "not a Skein store", other: "not a Skein store",
		dir: "not a file", filepath.Join(text, "store.db"): "mkdir",
	} {
		before, _ := os.ReadFile(path)
		err := open(t, path).Set(t.Context(), "k", []byte("v"), 0)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s gave %v, want %q", path, err, want)
		}
		if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
			t.Errorf("%s was changed", path)
		}
	}
}

// TestMain is also the process that TestKilledProcesses kills. It prints each sum
// that it has counted and then claimed.
func TestMain(m *testing.M) {
	path := os.Getenv("COUNT_IN_STORE")
	if path == "" {
		os.Exit(m.Run())
	}
	for s := Open(path); ; time.Sleep(time.Millisecond) {
		sum, _, err := s.Add(context.Background(), "n", 1, time.Hour)
		claimed := false
		if err == nil {
			claimed, err = s.Swap(context.Background(), strconv.FormatInt(sum, 10), nil, []byte("mine"), 0)
		}
		if !claimed {
			fmt.Println("not claimed:", sum, err)
			os.Exit(1)
		}
		fmt.Println(sum)
	}
}

func TestKilledProcesses(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	outputs := map[*exec.Cmd]*bufio.Scanner{}
	for range 3 {
		cmd := exec.CommandContext(t.Context(), os.Args[0])
		cmd.Env = append(os.Environ(), "COUNT_IN_STORE="+path)
		out, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		outputs[cmd] = bufio.NewScanner(out)
	}
	var claims []string
	for cmd, lines := range outputs {
		for n := 0; lines.Scan(); n++ {
			if claims = append(claims, lines.Text()); n == 20 {
				must(t, cmd.Process.Kill())
			}
		}
		_ = cmd.Wait() // It was killed.
	}
	s := open(t, path)
	for _, key := range claims {
		if value, err := s.Get(t.Context(), key); value == nil {
			t.Errorf("%q was lost: %v", key, err)
		}
	}
	if sum, _, err := s.Add(t.Context(), "n", 0, time.Hour); len(claims) < 60 || sum < int64(len(claims)) {
		t.Errorf("%d claims were counted as %d, %v", len(claims), sum, err)
	}
}

// BenchmarkRequest times what a request may ask of a store, beside memory.
func BenchmarkRequest(b *testing.B) {
	for _, kind := range []string{"memory", "embedded"} {
		s, ctx := store.Memory(), b.Context()
		if kind == "embedded" {
			s = open(b, filepath.Join(b.TempDir(), "store.db"))
		}
		must(b, s.Set(ctx, "token", make([]byte, 500), 0))
		b.Run(kind+"/Get", func(b *testing.B) {
			for b.Loop() {
				_, err := s.Get(ctx, "token")
				must(b, err)
			}
		})
		b.Run(kind+"/Add", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				_, _, err := s.Add(ctx, "caller"+strconv.Itoa(i%200), 1, time.Minute)
				must(b, err)
			}
		})
	}
}
