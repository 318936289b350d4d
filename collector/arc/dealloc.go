package arc

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/nibs/nibs/internal/header"
	"github.com/nibs/nibs/internal/local"
)

// maxNesting is how deep deallocations nest before they wait for the outermost.
const maxNesting = 64

// A teardown is one goroutine's deallocations.
type teardown struct {
	nested  []dying
	loan    loan[dying]
	waiting []*header.Count

	// An object that has left others waiting is still dying as far as they can
	// tell, just as if they had nested. Few ask, so the index is made on demand.
	lingering []dying
	index     map[*header.Count]int
}

// A dying object's own Dealloc counts here, since its word is dead for good.
type dying struct {
	count   *header.Count
	retains int32
	failed  bool // by a panic or exit, which an imbalance must not hide
}

func deallocate(c *header.Count) {
	if c.Class.Deallocator == nil && len(c.Class.Slots) == 0 && header.Empty(c.Header()) {
		return
	}
	self := local.Self()
	g := goroutines.Claim(self)
	t := &g.teardown
	switch len(t.nested) {
	case maxNesting:
		t.waiting = append(t.waiting, c)
		return
	case 0:
		defer func() {
			defer g.releaseIfIdle(self)
			if t.waiting != nil {
				t.finish()
			}
		}()
	}
	t.run(c)
}

// finish deallocates whatever waits, also after a panic.
func (t *teardown) finish() {
	if len(t.waiting) == 0 {
		lingering := t.lingering
		t.waiting, t.lingering, t.index = nil, nil, nil
		for _, d := range lingering {
			d.mustBalance()
		}
		return
	}
	t.nested = append(t.nested, dying{}) // so that no run takes itself for the outermost
	defer t.finish()
	defer func() { t.nested = t.nested[:0] }()
	for n := len(t.waiting); n > 0; n = len(t.waiting) {
		c := t.waiting[n-1]
		t.waiting[n-1], t.waiting = nil, t.waiting[:n-1]
		t.run(c)
	}
}

func (t *teardown) run(c *header.Count) {
	depth, waited, returned := len(t.nested), len(t.waiting), false
	if depth == keptLen {
		t.loan.take(&t.nested, &spareNestings)
	}
	t.nested = append(t.nested, dying{count: c})
	defer func() {
		d := t.nested[depth]
		t.nested[depth], t.nested = dying{}, t.nested[:depth]
		if d.failed = !returned; len(t.waiting) > waited {
			t.linger(d)
		} else {
			d.mustBalance()
		}
	}()
	dismantle(c)
	returned = true
}

func (t *teardown) linger(d dying) {
	if n := len(t.lingering); n == cap(t.lingering) { // append's small steps would copy five times as much
		t.lingering = slices.Grow(t.lingering, max(n, maxNesting))
	}
	t.lingering = append(t.lingering, d)
}

func (d dying) mustBalance() {
	if d.retains > 0 && !d.failed {
		d.panicRetained()
	}
}

func (d dying) panicRetained() {
	panic(fmt.Sprintf("arc: the Dealloc of a *%v left it retained, but nothing can bring it back; release it there too", d.count.Class.Type))
}

// dismantle takes each step even if one before it panics.
func dismantle(c *header.Count) {
	if !header.Empty(c.Header()) {
		defer callAll(slices.Collect(header.Farewells(c.Header())))
	}
	if len(c.Class.Slots) > 0 {
		defer releaseSlots(objectOf(c), c.Class.Slots)
	}
	if object := c.Class.Deallocator; object != nil {
		pointAt(unsafe.Pointer(&object), c)
		object.Dealloc()
	}
}

func callAll(farewells []func()) {
	if len(farewells) > 0 {
		defer callAll(farewells[1:])
		farewells[0]()
	}
}

func releaseSlots(object unsafe.Pointer, offsets []uintptr) {
	defer func() {
		if len(offsets) > 0 {
			releaseSlots(object, offsets)
		}
	}()
	for len(offsets) > 0 {
		slot := (*header.Slot)(unsafe.Add(object, offsets[0]))
		if offsets = offsets[1:]; slot.Target.Load() != nil {
			assign(slot, nil)
		}
	}
}

// dyingHere returns the entry for c if the caller is within its deallocation.
func dyingHere(c *header.Count) *dying {
	g := goroutines.Get(local.Self())
	if g == nil {
		return nil
	}
	t := &g.teardown
	for i := range t.nested {
		if t.nested[i].count == c {
			return &t.nested[i]
		}
	}
	if t.index == nil {
		t.index = make(map[*header.Count]int)
	}
	for i := len(t.index); i < len(t.lingering); i++ {
		t.index[t.lingering[i].count] = i
	}
	if i, ok := t.index[c]; ok {
		return &t.lingering[i]
	}
	return nil
}

// adjustInDealloc counts a retain or release of the dead c, if that is allowed.
func adjustInDealloc(c *header.Count, step int32) bool {
	d := dyingHere(c)
	if d == nil || d.retains+step < 0 {
		return false
	}
	d.retains += step
	return true
}

// mustBeAlive lets an object's own Dealloc pass.
func mustBeAlive(call string, c *header.Count) {
	if c.Class == nil || c.Dead() && dyingHere(c) == nil {
		panic(misuse(call, c))
	}
}

// mustBeDying guards a Dealloc method, which has to be exported, against callers
// other than the last release.
func mustBeDying(method string, c *header.Count) {
	if dyingHere(c) == nil {
		panic(fmt.Sprintf("arc: %s is called directly; call Release instead", method))
	}
}
