//go:build linux

package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/nibs/nibs/dispatch"
)

type fileCall struct {
	FileChanges
	err error
}

// A fileLog is an active source, and the calls of its handler.
type fileLog struct {
	*Source[FileChanges]
	t     *testing.T
	calls chan fileCall
}

func fileWatch(t *testing.T, path string, recursive bool) *fileLog {
	l := &fileLog{t: t, calls: make(chan fileCall, 1<<14)}
	newKind := NewFile
	if recursive {
		newKind = NewFileTree
	}
	l.Source = newKind(dispatch.NewSerial("files"), path, func(c FileChanges, err error) { l.calls <- fileCall{c, err} })
	l.Activate()
	t.Cleanup(func() { l.Cancel(); <-l.Done() })
	return l
}

func (l *fileLog) next() fileCall {
	l.t.Helper()
	select {
	case call := <-l.calls:
		return call
	case <-time.After(10 * time.Second):
		l.t.Fatal("the handler was not called")
		return fileCall{}
	}
}

// await returns all that was seen until op happened to path. A path may be seen
// to be missing on the way, if the test is held up.
func (l *fileLog) await(path string, op FileOp) map[string]FileOp {
	l.t.Helper()
	return l.awaitAfter(path, op, func() {})
}

// awaitAfter makes change before each wait, since a watcher that is starting
// over reports it as a creation.
func (l *fileLog) awaitAfter(path string, op FileOp, change func()) map[string]FileOp {
	l.t.Helper()
	seen := map[string]FileOp{}
	for seen[path]&op != op {
		if len(l.calls) == 0 {
			change()
		}
		call := l.next()
		if !errors.Is(call.err, fs.ErrNotExist) {
			require.NoError(l.t, call.err)
		}
		for path, op := range call.Paths {
			seen[path] |= op
		}
	}
	return seen
}

func (l *fileLog) awaitError() fileCall {
	l.t.Helper()
	for {
		if call := l.next(); call.err != nil {
			return call
		}
	}
}

// expectLive shows that path is watched, with changes that no scan reports.
func (l *fileLog) expectLive(path string) map[string]FileOp {
	l.t.Helper()
	return l.awaitAfter(path, FileAttributes, func() { require.NoError(l.t, os.Chmod(path, 0o700)) })
}

// fileSetup moves to a new directory with the given files.
func fileSetup(t *testing.T, paths ...string) {
	t.Chdir(t.TempDir())
	for _, path := range paths {
		fileWrite(t, path)
	}
}

func fileWrite(t *testing.T, path string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte("text"), 0o600))
}

func fileMove(t *testing.T, from, to string) { require.NoError(t, os.Rename(from, to)) }

func TestFileSurvivesSavesByRename(t *testing.T) {
	fileSetup(t, "a")
	l := fileWatch(t, "a", false)
	for range 3 {
		fileWrite(t, "a.new")
		fileMove(t, "a.new", "a")
		assert.Equal(t, map[string]FileOp{"a": FileCreated}, l.await("a", FileCreated))
	}
	fileMove(t, "a", "a~")
	fileWrite(t, "a")
	assert.Len(t, l.await("a", FileRenamed|FileCreated), 1)
	l.expectLive("a")
}

func TestFileThatCannotBeWatchedEndsTheSource(t *testing.T) {
	fileSetup(t)
	require.NoError(t, os.Symlink("nowhere", "dangling"))
	require.NoError(t, os.Symlink("loop", "loop"))
	for path, want := range map[string]error{"": fs.ErrNotExist, "a": fs.ErrNotExist, "a/b": fs.ErrNotExist, "dangling": fs.ErrNotExist, "loop": errFileLinkLoop} {
		l := fileWatch(t, path, false)
		assert.ErrorIs(t, l.Err(), want, path)
		assert.ErrorIs(t, l.next().err, want, path)
		<-l.Done()
	}
}

func TestFileLossIsAnErrorAndItsReturnIsSeen(t *testing.T) {
	for name, lose := range map[string]func() error{
		"removed":        func() error { return os.RemoveAll("a/b/c") },
		"moved":          func() error { return os.Rename("a/b/c", "x") },
		"parent removed": func() error { return os.RemoveAll("a") },
		"ancestor moved": func() error { return os.Rename("a", "x") },
	} {
		for _, path := range []string{"a/b/c", "a/b/c/f"} {
			t.Run(name+" "+path, func(t *testing.T) {
				fileSetup(t, "a/b/c/f")
				l := fileWatch(t, path, true)
				require.NoError(t, lose())
				assert.ErrorIs(t, l.awaitError().err, fs.ErrNotExist)
				fileWrite(t, "a/b/c/f")
				l.await("a/b/c/f", FileCreated)
				l.expectLive("a/b/c/f")
			})
		}
	}
}

func TestFileFollowsLinks(t *testing.T) {
	fileSetup(t, "v1/f", "v2/f", "etc/other")
	require.NoError(t, os.Symlink("v1", "current"))
	require.NoError(t, os.Symlink("../current/f", "etc/f"))
	file, dir := fileWatch(t, "etc/f", false), fileWatch(t, "current", false)
	file.expectLive("etc/f")
	dir.await("current/f", FileAttributes)

	require.NoError(t, os.Symlink("v2", "next"))
	fileMove(t, "next", "current")
	file.await("etc/f", FileCreated)
	dir.await("current", FileCreated)
	fileWrite(t, "v1/f")
	assert.Equal(t, map[string]FileOp{"etc/f": FileAttributes}, file.expectLive("etc/f"))
	dir.await("current/f", FileAttributes)
}

func TestFileDirectoryLeavesOutNeighboursAndSubdirectories(t *testing.T) {
	fileSetup(t, "d/f", "d/sub/f")
	l := fileWatch(t, "d", false)
	fileWrite(t, "d/sub/f")
	fileWrite(t, "d2")
	assert.Len(t, l.expectLive("d/f"), 1)
}

// Whatever befalls a tree, the files that it ends up with are watched under their
// present names.
func TestFileTreeFollowsRandomChanges(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			fileSetup(t, "tree/mark", "outside/f")
			l := fileWatch(t, "tree", true)
			random := rand.New(rand.NewPCG(seed, 0))
			pick := func() string {
				path := []string{"tree", "tree", "tree", "outside"}[random.IntN(4)]
				for range 1 + random.IntN(3) {
					path = filepath.Join(path, strconv.Itoa(random.IntN(3)))
				}
				return path
			}
			for range 100 {
				switch path := pick(); random.IntN(6) {
				case 0:
					require.NoError(t, os.RemoveAll(path))
				case 1, 2:
					fileWrite(t, path+"/f")
				default:
					to := pick()
					require.NoError(t, os.MkdirAll(filepath.Dir(to), 0o700))
					os.Rename(path, to) // many of these are impossible
				}
			}
			l.expectLive("tree/mark")
			require.NoError(t, filepath.WalkDir("tree", func(path string, entry fs.DirEntry, err error) error {
				if err == nil && entry.Name() == "f" {
					l.expectLive(path)
				}
				return err
			}))
		})
	}
}

func TestFileTreeListsWhatArrivesInADirectory(t *testing.T) {
	fileSetup(t, "tree/f", "outside/a/b/f")
	l := fileWatch(t, "tree", true)
	fileMove(t, "outside/a", "tree/a")
	l.await("tree/a/b/f", FileCreated)
	fileMove(t, "tree/a", "outside/a")
	l.await("tree/a", FileRenamed)
	fileWrite(t, "outside/a/b/f")
	assert.NotContains(t, l.expectLive("tree/f"), "tree/a/b/f")
}

func TestFileChangesMergeInBoundedMemory(t *testing.T) {
	var k fileKind
	var merged FileChanges
	for i := range maxChangedPaths + 10 {
		assert.Equal(t, i > maxChangedPaths, merged.Incomplete)
		merged = k.merge(merged, FileChanges{Paths: map[string]FileOp{strconv.Itoa(i): FileCreated}})
	}
	merged = k.merge(merged, FileChanges{Paths: map[string]FileOp{"0": FileWritten}})
	assert.Len(t, merged.Paths, maxChangedPaths)
	assert.Equal(t, "created|written", merged.Paths["0"].String())
}

func TestFileOverflowIsAnErrorAndTheTreeIsWatchedAgain(t *testing.T) {
	text, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	queued, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || queued > 1<<17 {
		t.Skip("the system's queue is too long to fill, or of unknown length")
	}
	fileSetup(t, "d/0", "d/1")
	l := fileWatch(t, "d", true)
	func() {
		l.mu.Lock() // stalls the watcher
		defer l.mu.Unlock()
		for i := range queued + 5000 { // fsnotify may have read some
			require.NoError(t, os.Chmod("d/"+strconv.Itoa(i%2), 0o600))
		}
		fileWrite(t, "d/unseen/f")
	}()
	call := l.awaitError()
	assert.ErrorIs(t, call.err, ErrFileOverflow)
	assert.True(t, call.Incomplete)
	l.expectLive("d/unseen/f")
}

func TestFileSourceLeavesNothingBehind(t *testing.T) {
	fileSetup(t, "d/f")
	instances := func() (n int) {
		descriptors, _ := filepath.Glob("/proc/self/fd/*")
		for _, fd := range descriptors {
			if target, _ := os.Readlink(fd); strings.Contains(target, "inotify") {
				n++
			}
		}
		return n
	}
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	NewFileTree(dispatch.NewSerial("inactive"), "d", nil)
	<-fileWatch(t, "missing", true).Done()
	assert.Zero(t, instances())
	l := fileWatch(t, "d", true)
	assert.Equal(t, 1, instances())
	l.Cancel()
	<-l.Done()
	assert.Zero(t, instances())
}

// unwatchedKind returns a file kind whose source is active, but has no watcher.
func unwatchedKind(t *testing.T, path string) (*fileKind, *fileLog) {
	l := &fileLog{t: t, calls: make(chan fileCall, 16)}
	l.Source = newSource(dispatch.NewSerial("files"), defaults[FileChanges]{}, func(c FileChanges, err error) { l.calls <- fileCall{c, err} }, nil)
	l.Activate()
	return &fileKind{source: l.Source, path: path}, l
}

func TestFileWatchThatFailsOnTheRouteIsReported(t *testing.T) {
	k, l := unwatchedKind(t, t.TempDir())
	w, err := openFileWatcher(k)
	require.NoError(t, err)
	w.close() // so that every watch fails
	_, err = w.watchRoute()
	require.NoError(t, err)
	call := l.next()
	assert.ErrorIs(t, call.err, fsnotify.ErrClosed)
	assert.True(t, call.Incomplete)
}

func TestFileThatReturnsUnheardAndGoesAgainIsMissed(t *testing.T) {
	fileSetup(t, "a")
	synctest.Test(t, func(t *testing.T) {
		k, l := unwatchedKind(t, "a")
		w := &fileWatcher{kind: k, notify: new(fsnotify.Watcher), path: "a", absence: time.NewTimer(0)}
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go w.run(ctx)
		synctest.Wait()
		require.Empty(t, l.calls)
		require.NoError(t, os.Remove("a"))
		assert.ErrorIs(t, l.next().err, fs.ErrNotExist)
	})
}

func TestFileOpIsTextInJSON(t *testing.T) {
	text, err := json.Marshal(FileCreated | FileWritten)
	require.NoError(t, err)
	assert.Equal(t, `"created|written"`, string(text))
}
