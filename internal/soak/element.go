package main

import (
	"hash/maphash"
	"math/rand/v2"
	"sync/atomic"
	"unsafe"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/arc"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

var (
	hashHook       = newHook("hash", 400)
	equalHook      = newHook("equal", 200)
	copyHook       = newHook("copy-in", 100)
	acquireHook    = newHook("acquire", 100)
	relinquishHook = newHook("relinquish", 100)
	allocateHook   = newHook("Allocate", 100)
	freeHook       = newHook("Free", 100)
	deallocHook    = newHook("Dealloc", 100)

	shares      = newBalance("acquire, relinquish")
	allocations = newBalance("Allocate, Free")
	resources   = newBalance("counted object, Dealloc")
)

// ids is the number of distinct keys. It is enough to split a table's segment.
const ids = 400

// A node is an ordinary object. Those of one id are equal.
type node struct {
	collector.Object
	id     int
	owner  any // for values that point back
	shares atomic.Int32
}

func freshNode(r *rand.Rand) *node { return &node{id: r.IntN(ids)} }

func (n *node) Hash(seed maphash.Seed) uint64 {
	hashHook.strike()
	return maphash.Comparable(seed, n.id)
}

func (n *node) Equal(other *node) bool {
	equalHook.strike()
	return n.id == other.id
}

func (n *node) clone() *node {
	copyHook.strike()
	return &node{id: n.id}
}

// A failed acquire has taken nothing, and a failed relinquish has let go.

func (n *node) acquire() {
	acquireHook.strike()
	n.shares.Add(1)
	shares.begin()
}

func (n *node) relinquish() {
	expect(n.shares.Add(-1) >= 0, "an element was relinquished more often than acquired")
	shares.end()
	relinquishHook.strike()
}

// A resource is a counted object.
type resource struct {
	arc.Object
	next arc.Slot[*resource]
	dead atomic.Bool
}

// freshResource, like sharedResource, leaves its count to the caller's pool.
func freshResource(*rand.Rand) *resource {
	resources.begin()
	return arc.Autorelease(arc.New[resource]())
}

func (c *resource) Dealloc() {
	expect(!c.dead.Swap(true), "a counted object was deallocated twice")
	resources.end()
	deallocHook.strike()
}

// The shelves keep some objects alive for a while, for all workers to use.
var (
	nodeShelves     [ids]atomic.Pointer[node]
	resourceShelves [32]arc.Slot[*resource]
)

// sharedNode is for weak sides only, lest two entries keep each other alive.
func sharedNode(r *rand.Rand) *node {
	id := r.IntN(ids)
	n := nodeShelves[id].Load()
	if n == nil || r.IntN(8) == 0 {
		n = &node{id: id}
		nodeShelves[id].Store(n)
	}
	return n
}

func sharedResource(r *rand.Rand) *resource {
	shelf := &resourceShelves[r.IntN(len(resourceShelves))]
	c := arc.Autorelease(arc.LoadRetained(shelf))
	if c == nil || r.IntN(8) == 0 {
		c = freshResource(r)
		shelf.Store(c)
	}
	expect(!c.dead.Load(), "a retained object was deallocated")
	return c
}

func emptyShelves() {
	for i := range nodeShelves {
		nodeShelves[i].Store(nil)
	}
	for i := range resourceShelves {
		resourceShelves[i].Store(nil)
	}
}

// A side is one personality, with a supply of elements.
type side[T any] struct {
	pf.Functions[T]
	pick func(*rand.Rand) T
	weak bool
	// These are nil unless elements are owned.
	relinquish func(T)
	held       func(T) bool
}

// pinned stands for user code that is lent v.
func (s side[T]) pinned(h *hook, v T) {
	expect(s.held == nil || s.held(v), "an element was relinquished while pinned")
	h.strike()
}

func (s side[T]) handedOver(v T, ok bool) {
	if ok && s.relinquish != nil {
		s.relinquish(v)
	}
}

// A block is what an allocator hands out.
type block struct {
	content [2]int
	freed   atomic.Bool
}

func blockOf(p *[2]int) *block { return (*block)(unsafe.Pointer(p)) }

func allocate(int) unsafe.Pointer {
	allocateHook.strike()
	allocations.begin()
	return unsafe.Pointer(new(block))
}

func free(p unsafe.Pointer, _ int) {
	expect(!(*block)(p).freed.Swap(true), "memory was freed twice")
	allocations.end()
	freeHook.strike()
}

var (
	ints           = side[int]{Functions: pf.Strong[int](), pick: func(r *rand.Rand) int { return r.IntN(ids) }}
	weaks          = side[*node]{Functions: pf.Weak[node](), pick: sharedNode, weak: true}
	weakEquals     = side[*node]{Functions: pf.ByMethods(pf.Weak[node]()), pick: sharedNode, weak: true}
	weakInterfaces = side[any]{Functions: pf.WeakInterface[any](), pick: func(r *rand.Rand) any { return sharedNode(r) }, weak: true}
	weakCounted    = side[*resource]{Functions: pf.Weak[resource](), pick: sharedResource, weak: true}
	copies         = side[*node]{Functions: pf.ByMethods(pf.Value[*node]()).WithCopyIn((*node).clone), pick: freshNode}
	owned          = owning(pf.ByMethods(pf.Value[*node]()))
	ownedCopies    = owning(copies.Functions)
	counted        = side[*resource]{
		Functions: pf.Counted[*resource](), pick: sharedResource,
		relinquish: arc.Release[*resource], held: func(c *resource) bool { return !c.dead.Load() },
	}
	allocated = side[*[2]int]{
		Functions:  pf.StructIn[[2]int](pf.Allocator{Allocate: allocate, Free: free}),
		pick:       func(r *rand.Rand) *[2]int { return &[2]int{r.IntN(ids)} },
		relinquish: func(p *[2]int) { free(unsafe.Pointer(p), 0) },
		held:       func(p *[2]int) bool { return !blockOf(p).freed.Load() },
	}
)

func owning(functions pf.Functions[*node]) side[*node] {
	return side[*node]{
		Functions: functions.WithOwnership((*node).acquire, (*node).relinquish), pick: freshNode,
		relinquish: (*node).relinquish, held: func(n *node) bool { return n.shares.Load() > 0 },
	}
}
