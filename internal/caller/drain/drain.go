// Package drain lets a face that is stopping wait for the writes that it has begun.
package drain

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

// Writes counts the mutations that are running under one context.
type Writes struct {
	mu      sync.Mutex
	running sync.WaitGroup
	ended   time.Time // when the last did
	stopped bool
}

type key struct{}

// With returns a context whose mutations are counted.
func With(ctx context.Context) (context.Context, *Writes) {
	w := &Writes{}
	return context.WithValue(ctx, key{}, w), w
}

// Begin counts a mutation until end is called. It returns nil if the face is
// stopping, and the mutation must then not start.
func Begin(ctx context.Context) (end func()) {
	w, counted := ctx.Value(key{}).(*Writes)
	if !counted {
		return func() {}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stopped {
		return nil
	}
	w.running.Add(1)
	return w.end
}

func (w *Writes) end() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ended = time.Now()
	w.running.Done()
}

// Stop refuses new mutations and waits for those that are running, which their
// own time limits bound. It reports whether one has ended so lately that its answer
// may not have left.
func (w *Writes) Stop() (unanswered bool) {
	w.mu.Lock()
	w.stopped = true
	w.mu.Unlock()
	w.running.Wait()
	return time.Since(w.ended) < answerGrace
}

// answerGrace is how long a stream has to answer the last write.
const answerGrace = 2 * time.Second

// Stream is for a face that reads requests from in, and answers those that it has
// when in ends. Once ctx is done, the returned reader ends; the returned context
// ends too, but not before the writes in progress. stop releases both.
func Stream(ctx context.Context, in io.Reader) (_ context.Context, _ io.Reader, stop func()) {
	calls, cancel := context.WithCancel(context.WithoutCancel(ctx))
	calls, writes := With(calls)
	r, w := io.Pipe()
	go func() {
		_, err := io.Copy(w, in) // A blocked read cannot be interrupted, so this may outlive stop.
		w.CloseWithError(err)
	}()
	forget := context.AfterFunc(ctx, func() {
		if !writes.Stop() {
			cancel()
			return
		}
		w.CloseWithError(nil)
		time.AfterFunc(answerGrace, cancel)
	})
	return calls, r, func() { forget(); cancel(); w.CloseWithError(nil) }
}

// An Output takes a failure to write as a reason to stop, and hides it from the face,
// which would cancel the writes in progress.
type Output struct {
	out     io.Writer
	stop    context.CancelFunc
	failure atomic.Pointer[error]
}

// NewOutput returns a context that ends once out has failed.
func NewOutput(ctx context.Context, out io.Writer) (context.Context, *Output) {
	o := &Output{out: out}
	ctx, o.stop = context.WithCancel(ctx)
	return ctx, o
}

func (o *Output) Write(p []byte) (int, error) {
	if o.failure.Load() == nil {
		if _, err := o.out.Write(p); err != nil {
			o.failure.Store(&err)
			o.stop()
		}
	}
	return len(p), nil
}

// Close returns the failure, if there was one.
func (o *Output) Close() error {
	o.stop()
	if err := o.failure.Load(); err != nil {
		return *err
	}
	return nil
}
