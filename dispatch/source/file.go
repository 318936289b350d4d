package source

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/nibs/nibs/dispatch"
)

// A FileOp is a set of things that happened to a path, in no known order.
type FileOp uint8

const (
	FileCreated    FileOp = 1 << iota // made, or moved here, perhaps over another file
	FileWritten                       // written or truncated; the writer may not be done
	FileRemoved                       // deleted
	FileRenamed                       // moved away
	FileAttributes                    // given another mode, owner or time
)

// String returns the names of the operations, such as "created|written".
func (op FileOp) String() string {
	var names []string
	for bit, name := range []string{"created", "written", "removed", "renamed", "attributes"} {
		if op&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, "|")
}

// MarshalText returns what [FileOp.String] does, for logs and JSON.
func (op FileOp) MarshalText() ([]byte, error) { return []byte(op.String()), nil }

// FileChanges is what has happened since the last call of a handler, which may
// keep it.
type FileChanges struct {
	// Paths tells what happened to each of at most 4,096 paths. They begin with
	// the watched path as it was given, cleaned.
	Paths map[string]FileOp
	// Incomplete is set if more paths changed than that, or if changes may have
	// been missed. Treat everything as changed then.
	Incomplete bool
}

const maxChangedPaths = 4096

// ErrFileOverflow tells that changes came faster than the system could queue
// them, and some were lost. The source goes on.
var ErrFileOverflow = errors.New("source: file changes overflowed the system's queue")

// NewFile returns an inactive source of changes to the file at path or, if that
// is a directory, to it and its entries.
//
// The source follows the path and not the file. When an editor saves by renaming
// a new file over the old one, the handler sees [FileCreated], along with or
// after [FileRenamed] if the old one was first moved aside, and later changes
// keep coming. Symbolic links in path are followed, and pointing one elsewhere
// counts as [FileCreated] too. Links among a directory's entries are not. When
// path itself is created, take all below it as new. A relative path starts from
// the working directory at activation.
//
// If path can't be watched at activation the source ends with an error, which
// [Source.Err] has as soon as Activate returns: [fs.ErrNotExist] for a missing
// file, [errors.ErrUnsupported] on a platform such as WebAssembly. After later
// errors it goes on. The handler gets [fs.ErrNotExist] when path has been gone
// for a tenth of a second, and FileCreated if it returns. [ErrFileOverflow] and
// failures to watch a directory come with [FileChanges.Incomplete].
//
// The system does not report mounts, unmounts, or changes that another machine
// makes. Only on Linux is the move of a directory above path's parent seen. There
// each active source takes an inotify instance, of which a user often has 128,
// and hears of the changes in all directories above path, so a busy one costs CPU.
func NewFile(q *dispatch.Queue, path string, handler func(FileChanges, error), options ...Option) *Source[FileChanges] {
	return newFileSource(q, &fileKind{path: path}, handler, options)
}

// NewFileTree is like [NewFile], but also watches every directory below path,
// including those that come later. What a new directory already holds is reported
// as created. When one is moved away, its contents are not listed.
func NewFileTree(q *dispatch.Queue, path string, handler func(FileChanges, error), options ...Option) *Source[FileChanges] {
	return newFileSource(q, &fileKind{path: path, recursive: true}, handler, options)
}

func newFileSource(q *dispatch.Queue, k *fileKind, handler func(FileChanges, error), options []Option) *Source[FileChanges] {
	k.source = newSource(q, k, handler, options)
	return k.source
}

type fileKind struct {
	defaults[FileChanges]
	source    *Source[FileChanges]
	path      string
	recursive bool
	// failed is set while a failure waits for the handler. That one stands for the
	// later ones, so that they don't pile up. The source's lock guards it.
	failed bool
}

func (k *fileKind) start() error {
	w, err := openFileWatcher(k)
	if err != nil {
		return fileError(k.path, err)
	}
	k.source.spawn(func(ctx context.Context) {
		defer w.close()
		w.run(ctx)
	})
	return nil
}

func (k *fileKind) changed(path string, op FileOp) {
	k.source.post(FileChanges{Paths: map[string]FileOp{path: op}})
}

// missed reports that err has cost changes.
func (k *fileKind) missed(err error) {
	s := k.source
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.has(cancelled | ended) {
		return
	}
	if err == ErrFileOverflow {
		s.addError(err)
	} else if !k.failed {
		k.failed = true
		s.addError(err)
	}
	s.postLocked(FileChanges{Incomplete: true})
}

func fileError(path string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		path, err = inner.Path, inner.Err
	}
	return &fs.PathError{Op: "watch", Path: path, Err: err}
}

func (*fileKind) merge(pending, next FileChanges) FileChanges {
	pending.Incomplete = pending.Incomplete || next.Incomplete
	if pending.Paths == nil {
		pending.Paths = next.Paths
		return pending
	}
	for path, op := range next.Paths {
		if known := pending.Paths[path]; known != 0 || len(pending.Paths) < maxChangedPaths {
			pending.Paths[path] = known | op
		} else {
			pending.Incomplete = true
		}
	}
	return pending
}

func (k *fileKind) collect(pending FileChanges) (FileChanges, bool) {
	k.failed = false
	return pending, true
}
