package main

import (
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/fsnotify/fsnotify"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/dispatch/source"
)

func init() {
	roundTrips := func(name string, own watching, peerName string, peer watching) row {
		contenders := []contender{{"nibs", ours, own.run}, {peerName, expert, peer.run}}
		return row{name: "source-" + name, sizes: []int{10}, unit: wallTime, contenders: contenders, targets: []target{timesBest(1)}}
	}
	widerRows = append(widerRows,
		roundTrips("signal", watchSignal, "notify", notifyOfSignal),
		roundTrips("readable", watchPipe, "read", readPipe),
		roundTrips("file", watchFile, "fsnotify", notifyOfFile),
		roundTrips("process", watchChildren, "wait", waitForChildren),
	)
}

// A watching sends on seen for each event that cause brings about.
type watching func(seen chan<- struct{}) (cause, stop func())

func (w watching) run(m *meter, size int) {
	seen := make(chan struct{}, 1)
	cause, stop := w(seen)
	defer stop()
	routine(func(size int) func() { return repeating(size, func() { cause(); <-seen }) }).run(m, size)
}

func activated[E any](s *source.Source[E]) (stop func()) {
	s.Activate()
	exitOn(s.Err())
	return func() { s.Cancel(); <-s.Done() }
}

func relayEach[E any](events <-chan E, seen chan<- struct{}) {
	for range events {
		seen <- struct{}{}
	}
}

func signalSelf() { exitOn(syscall.Kill(os.Getpid(), syscall.SIGUSR1)) }

func watchSignal(seen chan<- struct{}) (cause, stop func()) {
	return signalSelf, activated(source.NewSignal(dispatch.NewSerial("bench"), syscall.SIGUSR1, func(int, error) { seen <- struct{}{} }))
}

func notifyOfSignal(seen chan<- struct{}) (cause, stop func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGUSR1)
	go relayEach(signals, seen)
	return signalSelf, func() { signal.Stop(signals); close(signals) }
}

var oneByte = []byte{1}

func writingTo(f *os.File) func() {
	return func() { _, err := f.Write(oneByte); exitOn(err) }
}

func watchPipe(seen chan<- struct{}) (cause, stop func()) {
	r, w, err := os.Pipe()
	exitOn(err)
	buffer := make([]byte, 1)
	cancel := activated(source.NewReadable(dispatch.NewSerial("bench"), r, func(int, error) {
		_, err := r.Read(buffer)
		exitOn(err)
		seen <- struct{}{}
	}))
	return writingTo(w), func() { cancel(); r.Close(); w.Close() }
}

func readPipe(seen chan<- struct{}) (cause, stop func()) {
	r, w, err := os.Pipe()
	exitOn(err)
	go func() {
		defer r.Close()
		for buffer := make([]byte, 1); ; seen <- struct{}{} {
			if _, err := r.Read(buffer); err != nil {
				return
			}
		}
	}()
	return writingTo(w), func() { w.Close() }
}

// onScratchFile gives watch the directory of a file, to which cause writes.
func onScratchFile(watch func(dir string) (stop func())) (cause, stop func()) {
	dir, err := os.MkdirTemp("", "bench")
	exitOn(err)
	f, err := os.Create(filepath.Join(dir, "file"))
	exitOn(err)
	cancel := watch(dir)
	return writingTo(f), func() { cancel(); f.Close(); os.RemoveAll(dir) }
}

func watchFile(seen chan<- struct{}) (cause, stop func()) {
	return onScratchFile(func(dir string) func() {
		return activated(source.NewFile(dispatch.NewSerial("bench"), dir, func(source.FileChanges, error) { seen <- struct{}{} }))
	})
}

func notifyOfFile(seen chan<- struct{}) (cause, stop func()) {
	return onScratchFile(func(dir string) func() {
		w, err := fsnotify.NewWatcher()
		exitOn(err)
		exitOn(w.Add(dir))
		go relayEach(w.Events, seen)
		return func() { w.Close() }
	})
}

func startChild() *exec.Cmd {
	child := exec.Command("true")
	exitOn(child.Start())
	return child
}

func watchChildren(seen chan<- struct{}) (cause, stop func()) {
	q := dispatch.NewSerial("bench")
	return func() {
		child := startChild()
		source.NewProcessExit(q, child.Process.Pid, func(int, error) { exitOn(child.Wait()); seen <- struct{}{} }).Activate()
	}, doNothing
}

func waitForChildren(seen chan<- struct{}) (cause, stop func()) {
	return func() {
		child := startChild()
		go func() { exitOn(child.Wait()); seen <- struct{}{} }()
	}, doNothing
}
