//go:build cgo

package main

/*
#include <stdint.h>

void subscribe(uintptr_t handle);
void ticker_fire(int last);
*/
import "C"

import (
	"errors"
	"fmt"

	"github.com/nibs/nibs/collector/arc"
)

type listener struct {
	arc.Object
	name  string
	ticks int
}

func newListener(name string) *listener {
	l := arc.New[listener]()
	l.name = name
	return l
}

func (l *listener) Dealloc() { fmt.Println(l.name, "is deallocated") }

//export onTick
func onTick(context C.uintptr_t, last C.int) {
	get := arc.FromHandle[listener]
	if last != 0 {
		get = arc.TakeHandle[listener]
	}
	l, err := get(arc.Handle(context))
	switch {
	case errors.Is(err, arc.ErrStaleHandle):
		fmt.Println("a late tick is safely ignored: its handle is stale")
	case err != nil:
		fmt.Println(err)
	default:
		defer arc.Release(l)
		l.ticks++
		fmt.Println(l.name, "has tick", l.ticks)
	}
}

func main() {
	const more, last = 0, 1

	// C owns this listener, until its last tick.
	l := newListener("retained")
	C.subscribe(C.uintptr_t(arc.RetainedHandle(l)))
	arc.Release(l)
	C.ticker_fire(more)
	C.ticker_fire(last)
	C.ticker_fire(last)

	// Go owns this one, and C goes on calling after it is gone.
	l = newListener("unretained")
	C.subscribe(C.uintptr_t(arc.UnretainedHandle(l)))
	C.ticker_fire(more)
	arc.Release(l)
	C.ticker_fire(more)
}
