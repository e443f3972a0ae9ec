package command_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// BenchmarkOverhead runs one program directly and through a server by turns, and
// reports how much longer the median call takes.
func BenchmarkOverhead(b *testing.B) {
	for _, files := range []int{0, 10_000} {
		b.Run(fmt.Sprint(files, "files"), func(b *testing.B) {
			p := serve(b, doer, setup{})
			for i := range files {
				write(b, filepath.Join(p.dir, fmt.Sprint(i)), "")
			}
			var direct, served []time.Duration
			for b.Loop() {
				start := time.Now()
				cmd := exec.Command(filepath.Join(p.home, "tool"), "do", "--", "say:hello")
				cmd.Env = []string{"BE_CHILD=yes"}
				out, err := cmd.Output()
				middle := time.Now()
				if a := p.do("say:hello"); err != nil || a.text() != string(out) {
					b.Fatal(err, a.raw)
				}
				direct, served = append(direct, middle.Sub(start)), append(served, time.Since(middle))
			}
			slices.Sort(direct)
			slices.Sort(served)
			base, extra := direct[len(direct)/2].Seconds(), (served[len(served)/2] - direct[len(direct)/2]).Seconds()
			b.ReportMetric(base*1e3, "direct-ms")
			b.ReportMetric(extra*1e3, "extra-ms")
			b.ReportMetric(100*extra/base, "overhead-%")
		})
	}
}
