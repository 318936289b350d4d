package collector

import (
	"fmt"
	"math"
	"runtime/debug"
	"sync"
	"unsafe"

	"github.com/nibs/nibs/internal/sweep"
)

var disabled struct {
	sync.Mutex
	depth       int
	gcPercent   int // the settings to restore
	memoryLimit int64
}

// Disable stops Go's garbage collector, for the whole process, until a matching
// [Enable]. Calls nest. It lifts GOGC and GOMEMLIMIT, so the heap grows without
// bound meanwhile. [CollectExhaustively] and [runtime.GC] still collect.
func Disable() {
	if nest(+1) == 1 {
		sweep.Log("collector: disabled")
	}
}

// Enable undoes one [Disable]. The last restores the settings that the first
// found. It panics if collection is not disabled.
func Enable() {
	if nest(-1) == 0 {
		sweep.Log("collector: enabled")
	}
}

func nest(step int) (depth int) {
	disabled.Lock()
	defer disabled.Unlock()
	depth = disabled.depth + step
	switch {
	case depth < 0:
		panic("collector.Enable: collection is not disabled; call Enable once for each Disable")
	case depth == 0:
		debug.SetGCPercent(disabled.gcPercent)
		debug.SetMemoryLimit(disabled.memoryLimit)
	case disabled.depth == 0:
		disabled.memoryLimit = debug.SetMemoryLimit(math.MaxInt64)
		disabled.gcPercent = debug.SetGCPercent(-1) // waits for a cycle under way
	}
	disabled.depth = depth
	return depth
}

// Enabled reports whether every [Disable] has been undone.
func Enabled() bool {
	disabled.Lock()
	defer disabled.Unlock()
	return disabled.depth == 0
}

var roots struct {
	sync.Mutex
	counts map[unsafe.Pointer]int
	large  bool // counts has outgrown keptRoots
}

// keptRoots bounds the map that is kept for reuse, since a map never shrinks.
const keptRoots = 1024

// DisableFor keeps the object at p alive until a matching [EnableFor], as is
// needed when only foreign code or an integer refers to it. Calls nest. To pass
// the pointer to C, cgo's rules call for a [runtime.Pinner] as well. A nil p is
// ignored.
func DisableFor[T any](p *T) {
	if p == nil {
		return
	}
	roots.Lock()
	defer roots.Unlock()
	if roots.counts == nil {
		roots.counts = make(map[unsafe.Pointer]int)
	}
	roots.counts[unsafe.Pointer(p)]++
	roots.large = roots.large || len(roots.counts) > keptRoots
}

// EnableFor undoes one [DisableFor] of the same pointer, and panics if there is
// none. A nil p is ignored.
func EnableFor[T any](p *T) {
	if p == nil {
		return
	}
	roots.Lock()
	defer roots.Unlock()
	switch root := unsafe.Pointer(p); roots.counts[root] {
	case 0:
		panic(fmt.Sprintf("collector.EnableFor: collection is not disabled for this %T; call EnableFor once for each DisableFor", p))
	case 1:
		if delete(roots.counts, root); roots.large && len(roots.counts) == 0 {
			roots.counts, roots.large = nil, false
		}
	default:
		roots.counts[root]--
	}
}
