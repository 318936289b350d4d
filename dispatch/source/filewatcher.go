package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
)

// A fileWatcher makes fsnotify, which follows files, follow a path. It watches
// only directories, under their names without links: those on the route to the
// target, for the one entry in each that leads there, and those of the target
// itself. A change on the route has the path resolved again.
//
// Watches are brought up to date before a change is posted, so a handler that
// looks at the files then misses nothing. After opening, all but the channels
// belongs to the goroutine in run.
type fileWatcher struct {
	kind   *fileKind
	notify *fsnotify.Watcher
	path   string // absolute, with its links

	target string          // where path leads; empty while that is nowhere
	route  map[string]bool // the entries that lead there
	dirs   map[string]bool // the target's directories; each one's parent is here too

	absence    *time.Timer      // runs from when the target is lost
	mending    <-chan time.Time // not nil while mendDirs is due
	overflowed chan struct{}    // holds at most one signal
	drained    chan struct{}    // closed when drainErrors is done
}

// fileAbsenceGrace covers an editor that moves a file aside before it writes anew.
const fileAbsenceGrace = 100 * time.Millisecond

func openFileWatcher(k *fileKind) (*fileWatcher, error) {
	switch runtime.GOOS {
	case "aix", "js", "plan9", "wasip1", "zos":
		return nil, errors.ErrUnsupported
	}
	path, err := absoluteFilePath(k.path)
	if err != nil {
		return nil, err
	}
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &fileWatcher{
		kind: k, notify: notify, path: path,
		dirs:       map[string]bool{},
		absence:    time.NewTimer(fileAbsenceGrace),
		overflowed: make(chan struct{}, 1),
		drained:    make(chan struct{}),
	}
	w.absence.Stop()
	go w.drainErrors()
	if w.target, err = w.watchRoute(); err == nil {
		err = w.watchDirs(w.target, func(string) {})
	}
	if err != nil {
		w.close()
		return nil, err
	}
	return w, nil
}

func (w *fileWatcher) close() {
	w.absence.Stop()
	w.notify.Close()
	<-w.drained
}

// drainErrors needs its own goroutine, because fsnotify may send an error while
// it holds the lock that Add, Remove and Close take.
func (w *fileWatcher) drainErrors() {
	defer close(w.drained)
	for err := range w.notify.Errors {
		switch {
		case errors.Is(err, fsnotify.ErrEventOverflow):
			select {
			case w.overflowed <- struct{}{}:
			default:
			}
		case errors.Is(err, syscall.EINVAL):
			// It tried to stop watching a directory that was moved and then deleted.
		default:
			w.check(err)
		}
	}
}

func (w *fileWatcher) run(ctx context.Context) {
	missing := fileError(w.kind.path, fs.ErrNotExist) // one value, which merges with itself
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-w.notify.Events:
			w.handle(filepath.Clean(event.Name), fileOpOf(event.Op))
		case <-w.absence.C:
			if _, err := os.Stat(w.path); err != nil {
				w.kind.source.report(missing)
			} else if w.target == "" { // it may go again before we hear that it is back
				w.absence.Reset(fileAbsenceGrace)
			}
		case <-w.mending:
			w.mendDirs()
		case <-w.overflowed:
			w.retarget()
			w.kind.missed(ErrFileOverflow)
		}
	}
}

func fileOpOf(op fsnotify.Op) (ours FileOp) {
	for bit, theirs := range [...]fsnotify.Op{fsnotify.Create, fsnotify.Write, fsnotify.Remove, fsnotify.Rename, fsnotify.Chmod} {
		if op.Has(theirs) {
			ours |= 1 << bit
		}
	}
	return ours
}

func (w *fileWatcher) handle(path string, op FileOp) {
	_, inTarget := fileWithin(w.target, path)
	switch {
	case op&(FileCreated|FileRemoved|FileRenamed) == 0:
	case w.route[path]:
		had := w.target != ""
		w.retarget()
		if has := w.target != ""; had || has {
			if has {
				op |= FileCreated
			}
			w.kind.changed(filepath.Clean(w.kind.path), op)
		}
		return
	case inTarget && w.kind.recursive:
		w.updateDirs(path, op)
	}
	if inTarget {
		w.post(path, op)
	}
}

// post reports a change within the target, under the name that the user knows.
func (w *fileWatcher) post(path string, op FileOp) {
	rest, _ := fileWithin(w.target, path)
	w.kind.changed(filepath.Join(w.kind.path, rest), op)
}

func (w *fileWatcher) postCreated(path string) { w.post(path, FileCreated) }

// check reports err, unless it only says that something has gone: an event
// tells of that.
func (w *fileWatcher) check(err error) {
	if err != nil && !fileIsGone(err) {
		w.kind.missed(fileError(w.kind.path, err))
	}
}

// retarget starts over, since any watch may be on a directory that has moved.
func (w *fileWatcher) retarget() {
	for _, dir := range w.notify.WatchList() {
		w.notify.Remove(dir) // fails only if the watch has gone by itself
	}
	clear(w.dirs)
	had := w.target != ""
	var err error
	if w.target, err = w.watchRoute(); err != nil {
		if had {
			w.absence.Reset(fileAbsenceGrace)
		}
		w.check(err)
		return
	}
	w.absence.Stop()
	w.check(w.watchDirs(w.target, w.postCreated))
}

// watchRoute returns the target. Watching a directory costs a descriptor for each
// of its entries on some systems, so only Linux watches all along the route.
func (w *fileWatcher) watchRoute() (string, error) {
	w.route = map[string]bool{}
	var parentErr error
	target, err := resolveFilePath(w.path, func(entry string, turn bool) {
		w.route[entry] = true
		if turn || runtime.GOOS == "linux" {
			if parentErr = w.watch(filepath.Dir(entry)); !errors.Is(parentErr, fs.ErrPermission) {
				w.check(parentErr)
			}
		}
	})
	if err != nil {
		return "", err
	}
	// The way may lead through directories that we can't read. Only a file is lost
	// without its parent.
	if parentErr != nil && !isFileDir(target) {
		return "", parentErr
	}
	return target, nil
}

func (w *fileWatcher) watch(dir string) error {
	err := w.notify.Add(dir)
	if errors.Is(err, syscall.ENOSPC) {
		err = fmt.Errorf("%w (the limit on watches is reached; on Linux, raise fs.inotify.max_user_watches)", err)
	}
	if err != nil {
		return fileError(dir, err)
	}
	return nil
}
