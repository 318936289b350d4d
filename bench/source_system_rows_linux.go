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
	trips := []int{10}
	widerRows = append(widerRows,
		versus("source-signal", trips, "notify", roundTrips(watchSignal), roundTrips(notifyOfSignal)),
		versus("source-readable", trips, "read", roundTrips(watchPipe), roundTrips(readPipe)),
		versus("source-writable", trips, "write", roundTrips(watchRoom), roundTrips(writePipe)),
		versus("source-file", trips, "fsnotify", roundTrips(watchFile), roundTrips(notifyOfFile)),
		versus("source-file-tree", trips, "fsnotify", roundTrips(watchTree), roundTrips(notifyOfFile)),
		versus("source-process", trips, "wait", roundTrips(watchChildren), roundTrips(waitForChildren)),
	)
}

// A watching sends on seen for each event that cause brings about.
type watching func(seen chan<- struct{}) (cause, stop func())

func roundTrips(watch watching) workload {
	return func(m *meter, size int) {
		seen := make(chan struct{}, 1)
		cause, stop := watch(seen)
		defer stop()
		calling(func() { cause(); <-seen })(m, size)
	}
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

func readingFrom(f *os.File) func() {
	buffer := make([]byte, 1)
	return func() { _, err := f.Read(buffer); exitOn(err) }
}

func watchPipe(seen chan<- struct{}) (cause, stop func()) {
	r, w, err := os.Pipe()
	exitOn(err)
	read := readingFrom(r)
	cancel := activated(source.NewReadable(dispatch.NewSerial("bench"), r, func(int, error) {
		read()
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

// watchRoom has a source that is resumed whenever there is a byte to write.
func watchRoom(seen chan<- struct{}) (cause, stop func()) {
	r, w, err := os.Pipe()
	exitOn(err)
	read, write := readingFrom(r), writingTo(w)
	var s *source.Source[int]
	s = source.NewWritable(dispatch.NewSerial("bench"), w, func(int, error) { s.Suspend(); write(); seen <- struct{}{} })
	s.Suspend()
	cancel := activated(s)
	return func() { s.Resume(); read() }, func() { s.Cancel(); s.Resume(); cancel(); r.Close(); w.Close() }
}

func writePipe(seen chan<- struct{}) (cause, stop func()) {
	r, w, err := os.Pipe()
	exitOn(err)
	read, write, writer := readingFrom(r), writingTo(w), newChannelExecutor(1, 1)
	task := func() { write(); seen <- struct{}{} }
	return func() { writer <- task; read() }, func() { writer.stop(); r.Close(); w.Close() }
}

// onScratchFile gives watch the directory of a file, to which cause writes. Its parent holds nothing else.
func onScratchFile(watch func(dir string) (stop func())) (cause, stop func()) {
	parent, err := os.MkdirTemp("", "bench")
	exitOn(err)
	dir := filepath.Join(parent, "dir")
	exitOn(os.Mkdir(dir, 0o700))
	f, err := os.Create(filepath.Join(dir, "file"))
	exitOn(err)
	cancel := watch(dir)
	return writingTo(f), func() { cancel(); f.Close(); os.RemoveAll(parent) }
}

func watchFile(seen chan<- struct{}) (cause, stop func()) {
	return onScratchFile(func(dir string) func() {
		return activated(source.NewFile(dispatch.NewSerial("bench"), dir, func(source.FileChanges, error) { seen <- struct{}{} }))
	})
}

func watchTree(seen chan<- struct{}) (cause, stop func()) {
	return onScratchFile(func(dir string) func() {
		return activated(source.NewFileTree(dispatch.NewSerial("bench"), filepath.Dir(dir), func(source.FileChanges, error) { seen <- struct{}{} }))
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
