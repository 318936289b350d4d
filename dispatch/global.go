package dispatch

import (
	"fmt"
	"sync"
)

// A Priority chooses a [Global] queue.
//
// Go's scheduler has no priorities, so no task ever preempts another. Each
// priority has a backlog and workers of its own, so that urgent work doesn't
// queue behind bulk work, and the lower ones begin with fewer workers, which
// leaves processors free while their tasks compute.
type Priority int

const (
	Background Priority = iota - 2 // begins with one worker
	Low                            // begins with one for every two processors
	Default                        // begins with one for each processor
	High                           // as Default, in a queue of its own
)

// String returns the name of p, such as "background".
func (p Priority) String() string {
	if p < Background || p > High {
		return fmt.Sprintf("Priority(%d)", p)
	}
	return [...]string{"background", "low", "default", "high"}[p-Background]
}

var globals = sync.OnceValue(func() []*Queue {
	queue := func(p Priority, baseWidth int32) *Queue {
		return newQueue("global."+p.String(), global, []Option{{func(q *Queue) { q.baseWidth = baseWidth }}})
	}
	return []*Queue{
		queue(Background, 1),
		queue(Low, max(processors()/2, 1)),
		queue(Default, 0),
		queue(High, 0),
	}
})

// Global returns the process's concurrent queue for a priority. Being shared, it
// can't be suspended, and runs barriers as plain tasks.
func Global(priority Priority) *Queue {
	if priority < Background || priority > High {
		panic(fmt.Sprintf("dispatch: there is no priority %d; use Background, Low, Default or High", priority))
	}
	return globals()[priority-Background]
}
