package source

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"
)

// Events are old by the time they are read, so a directory may be found at its
// new path while it is still watched under a former one. fsnotify takes the two
// for one watch, and ends it with the former. So mendDirs follows any change of
// a known directory; the delay lets a burst of them share its cost.
const fileMendDelay = 10 * time.Millisecond

// watchDirs watches root if it is a directory, and for a tree those below it. It
// reads each only once it is watched, calls found with the entries, and returns
// the first failure. None may be watched yet: fsnotify's tables go wrong if a
// path that it knows has come to name another directory that it knows.
func (w *fileWatcher) watchDirs(root string, found func(path string)) (failure error) {
	filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != root {
			found(path)
		}
		if err == nil && entry.IsDir() {
			if path != root && !w.kind.recursive {
				return fs.SkipDir
			}
			if err = w.watch(path); err == nil {
				w.dirs[path] = true
			}
		}
		if err == nil {
			return nil
		}
		if failure == nil && !fileIsGone(err) {
			failure = err
		}
		return fs.SkipDir
	})
	return failure
}

// updateDirs follows the arrival or departure of path in a tree.
func (w *fileWatcher) updateDirs(path string, op FileOp) {
	if w.dirs[path] && w.mending == nil {
		w.mending = time.After(fileMendDelay)
	}
	if op == FileRemoved || !w.dirs[filepath.Dir(path)] {
		return
	}
	if w.dirs[path] {
		w.unwatchDirs(func(dir string) bool {
			_, ok := fileWithin(path, dir)
			return ok
		})
	}
	w.check(w.watchDirs(path, w.postCreated))
}

func (w *fileWatcher) unwatchDirs(match func(dir string) bool) {
	for dir := range w.dirs {
		if match(dir) {
			w.notify.Remove(dir) // fails only if the watch has gone by itself
			delete(w.dirs, dir)
		}
	}
}

// mendDirs forgets the directories that have lost their watch, and those below
// them, and takes the ones that still exist for new.
func (w *fileWatcher) mendDirs() {
	w.mending = nil
	lost := maps.Clone(w.dirs)
	for _, dir := range w.notify.WatchList() {
		delete(lost, dir)
	}
	delete(lost, w.target) // which is the route's business
	w.unwatchDirs(func(dir string) bool {
		for !lost[dir] && len(dir) > len(w.target) {
			dir = filepath.Dir(dir)
		}
		return lost[dir]
	})
	for dir := range lost {
		if !w.dirs[dir] && w.dirs[filepath.Dir(dir)] && isFileDir(dir) {
			w.check(w.watchDirs(dir, w.postCreated))
			w.postCreated(dir)
		}
	}
}

func isFileDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
