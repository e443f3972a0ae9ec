// Soak sends many callers through the binary, over MCP, to an upstream that
// stalls, resets connections and fails.
//
//	go run ./soak [-for 2m] [-callers 200] [-store FILE|URL]
//
// Each caller has an identity of its own. The exit status is 1 if an answer came
// under another identity, the upstream saw a write twice, the server's memory or
// goroutines grew, or some kind of call or fault never happened.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

type settings struct {
	length  time.Duration
	callers int
	store   string
}

func main() {
	var s settings
	flag.DurationVar(&s.length, "for", 2*time.Minute, "how long the callers call")
	flag.IntVar(&s.callers, "callers", 200, "how many call at once")
	flag.StringVar(&s.store, "store", "", "the server's --store; the default is a temporary file")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	j := newJudge()
	err := run(ctx, s, j)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(2)
	}
	if !j.report(os.Stdout) {
		os.Exit(1)
	}
}

func run(ctx context.Context, s settings, j *judge) error {
	if s.callers < 2 || s.length < 5*time.Second {
		return errors.New("give at least 2 callers and 5s")
	}
	api := startUpstream(j, randomFault)
	defer api.Close()
	server, err := startServer(ctx, api.URL, s.store)
	if err != nil {
		return err
	}
	defer server.stop()
	before, err := server.sample(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("%d callers for %s\n", s.callers, s.length)

	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: s.callers}}
	during, err := load(ctx, s, server, newCallers(s.callers, server.url, client, j))
	if err != nil {
		return err
	}
	// With no connection left open, nothing should be left running.
	client.CloseIdleConnections()
	var after sample
	for range 15 {
		api.CloseClientConnections()
		time.Sleep(time.Second)
		if after, err = server.sample(ctx); err != nil || settled(before, after) {
			break
		}
	}
	j.weigh(before, during, after)
	j.requireAll()
	return err
}

// load runs the callers, and samples the server meanwhile.
func load(ctx context.Context, s settings, server *server, callers []*caller) (samples []sample, err error) {
	calling, stop := context.WithCancel(ctx)
	var wg sync.WaitGroup
	defer wg.Wait()
	defer stop()
	for _, c := range callers {
		wg.Go(func() {
			for calling.Err() == nil {
				c.step(ctx)
			}
		})
	}
	for start := time.Now(); time.Since(start) < s.length && err == nil; time.Sleep(s.length / 120) {
		var next sample
		next, err = server.sample(ctx)
		samples = append(samples, next)
	}
	return samples, err
}
