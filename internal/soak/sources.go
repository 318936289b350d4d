package main

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/dispatch/source"
)

var (
	timerHook        = newHook("timer handler", 5)
	dataHook         = newHook("data handler", 5)
	channelHook      = newHook("channel handler", 5)
	fileHook         = newHook("file handler", 5)
	pipeHook         = newHook("pipe handler", 5)
	registrationHook = newHook("registration handler", 10)
	cancelHook       = newHook("cancel handler", 10)

	activeSources = newBalance("source activated, cancel handler")
)

func sources(dir string) []scenario {
	q := dispatch.NewConcurrent("sources", dispatch.WithPanicHandler(absorb))
	with := func(step func(*rand.Rand, *watch)) func(*rand.Rand) {
		return func(r *rand.Rand) { step(r, &watch{q: q, dir: dir, complete: make(chan struct{})}) }
	}
	return []scenario{
		{name: "timers", step: with(tick)},
		{name: "data sources", step: with(merge)},
		{name: "channel sources", step: with(send)},
		{name: "file sources", step: with(touch)},
		{name: "pipe sources", step: with(pipe)},
	}
}

// A watch follows one source, which has to deliver so many events whatever its
// handlers do.
type watch struct {
	q        *dispatch.Queue
	dir      string
	missing  atomic.Int64
	complete chan struct{}
	handling exclusion
}

func (w *watch) options() []source.Option {
	return []source.Option{
		source.WithRegistrationHandler(registrationHook.strike),
		source.WithCancelHandler(activeSources.ending(cancelHook)),
	}
}

// got is the body of a handler.
func (w *watch) got(events int, h *hook) {
	defer w.handling.alone("a source's handler overlapped itself")()
	if missing := w.missing.Add(int64(-events)); missing <= 0 && missing+int64(events) > 0 {
		close(w.complete)
	}
	h.strike()
}

// follow takes s through its life. If an event is lost, the run stalls.
func follow[E any](w *watch, s *source.Source[E], h *hook, events int, cause func()) {
	w.missing.Store(int64(events))
	activeSources.begin()
	s.Activate()
	s.Suspend()
	s.Resume()
	cause()
	select {
	case <-w.complete:
	case <-s.Done():
	}
	s.Cancel()
	<-s.Done()
	switch err := s.Err(); {
	case errors.Is(err, errors.ErrUnsupported):
		h.unsupported.Store(true)
	case err != nil && err != io.EOF || w.missing.Load() > 0:
		fail("the source with the %s ended with %d events missing, and the error %v", h.name, w.missing.Load(), err)
	}
}

func tick(r *rand.Rand, w *watch) {
	t := source.NewTimer(w.q, func(ticks uint64) { w.got(int(ticks), timerHook) }, w.options()...)
	follow(w, &t.Source, timerHook, 3, func() {
		t.Reset(time.Hour)
		t.Set(soon(r), time.Millisecond, soon(r))
	})
}

func merge(r *rand.Rand, w *watch) {
	n := 1 + r.IntN(20)
	d := source.NewAdd(w.q, func(sum int) { w.got(sum, dataHook) }, w.options()...)
	follow(w, &d.Source, dataHook, n, func() {
		for range n {
			d.Merge(1)
		}
	})
}

func send(r *rand.Rand, w *watch) {
	n, ch := 1+r.IntN(5), make(chan *node, r.IntN(3))
	s := source.NewChannel(w.q, ch, func(values []*node) { w.got(len(values), channelHook) }, w.options()...)
	follow(w, s, channelHook, n, func() {
		for range n {
			ch <- sharedNode(r)
		}
		close(ch)
	})
}

func touch(_ *rand.Rand, w *watch) {
	dir, err := os.MkdirTemp(w.dir, "")
	if failed(err) {
		return
	}
	defer func() { failed(os.RemoveAll(dir)) }()
	s := source.NewFileTree(w.q, dir, func(changes source.FileChanges, _ error) { w.got(len(changes.Paths), fileHook) }, w.options()...)
	follow(w, s, fileHook, 1, func() { failed(os.WriteFile(filepath.Join(dir, "file"), nil, 0o600)) })
}

func pipe(r *rand.Rand, w *watch) {
	reader, writer, err := os.Pipe()
	if failed(err) {
		return
	}
	defer reader.Close()
	n := 1 + r.IntN(40)
	s := source.NewReadable(w.q, reader, func(_ int, err error) {
		var read int
		if err == nil {
			read, _ = reader.Read(make([]byte, 16)) // a failure shows as missing events
		}
		w.got(read, pipeHook)
	}, w.options()...)
	follow(w, s, pipeHook, n, func() {
		_, err := writer.Write(make([]byte, n))
		failed(errors.Join(err, writer.Close()))
	})
}

func failed(err error) bool {
	if err != nil {
		fail("%w", err)
	}
	return err != nil
}
