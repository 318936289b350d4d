package arc

import (
	"fmt"

	"github.com/nibs/nibs/internal/header"
	"github.com/nibs/nibs/internal/local"
)

// A poolStack is one goroutine's pools, which share a slice: each has the objects
// from where it began.
type poolStack struct {
	objects []*header.Count
	loan    loan[*header.Count]
	depth   int
	peak    int // the greatest length since the innermost pool began
}

// WithPool runs fn in a new autorelease pool, which it then drains, newest first,
// also if fn panics or exits. Whatever is autoreleased meanwhile drains with it.
// Pools nest, and belong to their goroutine.
//
// It returns the most releases that were pending at once, counting inner pools. A
// high figure calls for a pool inside some loop.
func WithPool(fn func()) (highWater int) {
	if fn == nil {
		panic("arc.WithPool: the function is nil; give one")
	}
	self := local.Self()
	g := goroutines.Claim(self)
	s := &g.pools
	base, outerPeak := len(s.objects), s.peak
	s.depth++
	s.peak = base
	defer func() {
		highWater, s.peak = s.peak-base, max(s.peak, outerPeak)
		if s.depth--; s.depth == 0 {
			s.peak = 0
			g.releaseIfIdle(self)
		}
	}()
	defer s.drain(base)
	fn()
	return 0
}

func (s *poolStack) drain(base int) {
	defer func() {
		if len(s.objects) > base { // a Dealloc panicked or exited
			s.drain(base)
		}
	}()
	for n := len(s.objects); n > base; n = len(s.objects) {
		c := s.objects[n-1]
		s.objects[n-1], s.objects = nil, s.objects[:n-1]
		release(c)
	}
}

// Autorelease hands one count of p to the caller's innermost pool, and returns p.
// With no pool it panics, and the count stays the caller's.
func Autorelease[P Pointer](p P) P {
	if surelyNotNil(p) || !isNil(p) {
		autorelease(p.referenceCount())
	}
	return p
}

func autorelease(c *header.Count) {
	if n := c.Word.Load(); uint64(n-1) >= tracedZero/2 {
		mustBeAlive("Autorelease", c)
		if n > 0 {
			traceOf(c).record("Autorelease", n-tracedZero)
		}
	}
	s := currentPools()
	if s == nil {
		panic(fmt.Sprintf("arc: Autorelease of a *%v with no pool on this goroutine, which would leak it; wrap the work in arc.WithPool, or give its queue WithAutoreleasePool", c.Class.Type))
	}
	if len(s.objects) == keptLen {
		s.loan.take(&s.objects, &spareObjects)
	}
	s.objects = append(s.objects, c)
	s.peak = max(s.peak, len(s.objects))
}

// InPool reports whether the calling goroutine has a pool.
func InPool() bool { return currentPools() != nil }

// currentPools returns nil if the caller has none.
func currentPools() *poolStack {
	if g := goroutines.Get(local.Self()); g != nil && g.pools.depth > 0 {
		return &g.pools
	}
	return nil
}
