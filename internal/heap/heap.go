// Package heap reads the runtime's dump of this process as a graph of objects
// and roots.
//
// One question is asked at a time, from the collection before its dump to the
// end of its answer. A question handles the addresses of all objects, and the
// collector takes any integer in a preempted frame for a pointer, so one that
// overlapped another's collection could keep that other's object alive. Answers
// hold addresses as integers and so keep nothing alive afterwards.
package heap

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/nibs/nibs/internal/sweep"
)

// ErrFreed is what [About] returns for an object that is gone.
var ErrFreed = errors.New("the object has been freed")

// turn is a lock that a context can give up on. It is made outside any synctest
// bubble, so all can use it.
var turn = make(chan struct{}, 1)

// With runs a collection, dumps the heap and calls ask with its graph. The graph
// is valid until ask returns, and is for one goroutine. Ask must not call With
// or About.
func With(ctx context.Context, ask func(*Graph) error) error {
	return afterCollection(ctx, func(dumped func()) error { return withDump(ctx, dumped, ask) })
}

// About is [With] for a question about one object. Locate returns the object's
// address, or zero once it is gone; then the result is [ErrFreed], if possible
// without a dump.
func About(ctx context.Context, locate func() uintptr, ask func(g *Graph, address uint64) error) error {
	return afterCollection(ctx, func(dumped func()) error {
		if locate() == 0 {
			return ErrFreed
		}
		return withDump(ctx, dumped, func(g *Graph) error {
			// Objects don't move, so one that is here now was here in the dump.
			address := locate()
			if address == 0 {
				return ErrFreed
			}
			return ask(g, uint64(address))
		})
	})
}

// afterCollection keeps the sweeper still until the question calls dumped, or its
// frames would show as holding whatever entry it had reached.
func afterCollection(ctx context.Context, question func(dumped func()) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	resume := sweep.Pause()
	defer resume()
	runtime.GC()
	return question(resume)
}

// writeDump is a variable so that tests can damage the dump.
var writeDump = func(f *os.File) { debug.WriteHeapDump(f.Fd()) }

func withDump(ctx context.Context, dumped func(), ask func(*Graph) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	dump, release, err := take()
	dumped()
	if err != nil {
		return fmt.Errorf("heap dump: %w", err)
	}
	defer release()
	g, err := parse(ctx, dump, argumentBytes)
	if errors.Is(err, errTruncated) {
		// The runtime ignores write errors, so this is the only sign of one.
		return fmt.Errorf("%w after %d bytes: is the disk of %s full?", err, len(dump), os.TempDir())
	}
	if err != nil {
		return err
	}
	return ask(g)
}

func take() (dump []byte, release func(), err error) {
	f, err := createPrivate()
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	writeDump(f)
	info, err := f.Stat()
	if err != nil {
		return nil, nil, err
	}
	size := int(info.Size())
	if int64(size) != info.Size() {
		return nil, nil, fmt.Errorf("%d bytes are too many for this address space", info.Size())
	}
	if size == 0 {
		return nil, func() {}, nil
	}
	return load(f, size)
}
