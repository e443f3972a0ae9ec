package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// BenchmarkStart runs one command in turn with and without the noun linked, and
// compares the processor time of each.
func BenchmarkStart(b *testing.B) {
	dir := b.TempDir()
	bare, overlay := filepath.Join(dir, "main.go"), filepath.Join(dir, "overlay.json")
	replace, err := json.Marshal(map[string]map[string]string{"Replace": {"main.go": bare}})
	if err := errors.Join(err, os.WriteFile(overlay, replace, 0o600),
		os.WriteFile(bare, []byte("package main\nfunc main() { newRoot().Execute() }"), 0o600)); err != nil {
		b.Fatal(err)
	}
	programs := []string{filepath.Join(dir, "with.exe"), filepath.Join(dir, "without.exe")}
	for i, flag := range []string{"-overlay=", "-overlay=" + overlay} {
		if out, err := exec.CommandContext(b.Context(), "go", "build", flag, "-o", programs[i], ".").CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, out)
		}
	}
	var times [2][]time.Duration
	for b.Loop() {
		for i, program := range programs {
			cmd := exec.CommandContext(b.Context(), program, "note", "list")
			if err := cmd.Run(); err != nil {
				b.Fatal(err)
			}
			times[i] = append(times[i], cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
		}
	}
	median := func(all []time.Duration) float64 {
		slices.Sort(all)
		return all[len(all)/2].Seconds() * 1000
	}
	with, without := median(times[0]), median(times[1])
	b.ReportMetric(with, "ms-with")
	b.ReportMetric(without, "ms-without")
	b.ReportMetric(with/without, "ratio")
}
