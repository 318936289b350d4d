package linearizability

import (
	"bytes"
	"errors"
	"hash/maphash"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"
	"weak"

	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/arc"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

// A personality is a kind without its type.
type personality struct {
	name                       string
	weak                       bool
	proveMaps                  func(*testing.T)
	set, array, selfCompacting func(*history) subject
}

func personalityOf[T any](name string, k kind[T]) personality {
	return personality{
		name: name,
		weak: k.weak(),
		proveMaps: func(t *testing.T) {
			proveMap(t, "keys", k, ints)
			proveMap(t, "values", ints, k)
			proveMap(t, "both", k, k)
		},
		set:            func(h *history) subject { return setSubject(h, k) },
		array:          func(h *history) subject { return arraySubject(h, k) },
		selfCompacting: func(h *history) subject { return selfCompactingSubject(h, k) },
	}
}

func personalities(t *testing.T) []personality {
	collides := func(maphash.Seed, *object) uint64 { return 0 }
	return append(foreign(t),
		personalityOf("int", ints),
		personalityOf("string", texts),
		personalityOf("struct", byName(pf.Strong[record](), newRecord, record.Number)),
		personalityOf("bytes", byName(pf.Bytes().WithCopyIn(bytes.Clone), digits, parse[[]byte])),
		personalityOf("C string", byName(pf.CString[byte](), cString, parseCString)),
		personalityOf("pointer", pointers),
		personalityOf("equality", equal(pf.ByMethods(pf.Value[*object]()))),
		personalityOf("struct with equality", byName(pf.ByMethods(pf.Value[record]()), newRecord, record.Number)),
		personalityOf("copy-in", equal(pf.ByMethods(pf.Value[*object]()).WithCopyIn((*object).clone))),
		personalityOf("owned", owned),
		personalityOf("adopted", adopted()),
		personalityOf("weak", weaks),
		personalityOf("weak with equality", weakly(equal(pf.ByMethods(pf.Weak[object]())))),
		personalityOf("weak with a constant hash", weakly(equal(pf.Weak[object]().WithEquality(collides, (*object).sameName)))),
		personalityOf("weak by content", weakly(kind[*record]{functions: pf.ByContent(pf.Weak[record]()), make: newRecordPointer, read: (*record).Number})),
		personalityOf("weak interface", weakInterfaces),
		personalityOf("counted", ownedCounted),
		personalityOf("weak counted", weakCounted),
		personalityOf("weak counted with equality", weakCountedTwins()),
	)
}

// byName is a kind whose elements have room only for their name.
func byName[T any](functions pf.Functions[T], build func(int) T, read func(T) int) kind[T] {
	return kind[T]{functions: functions, make: func(name, _ int) T { return build(name) }, read: read, twins: true}
}

func same(n int) int      { return n }
func digits(n int) []byte { return strconv.AppendInt(nil, int64(n), 10) }
func cString(n int) *byte { return &append(digits(n), 0)[0] }

func parse[S string | []byte](s S) int {
	n, _ := strconv.Atoi(string(s))
	return n
}

func parseCString(p *byte) (n int) {
	for ; *p != 0; p = (*byte)(unsafe.Add(unsafe.Pointer(p), 1)) {
		n = n*10 + int(*p-'0')
	}
	return n
}

var (
	ints  = byName(pf.Strong[int](), same, same)
	texts = byName(pf.Strong[string](), strconv.Itoa, parse[string])
)

// A record has no pointers, and is too large to share its memory with others.
type record struct{ number, double, triple int64 }

func newRecord(n int) record            { return record{int64(n), 2 * int64(n), 3 * int64(n)} }
func newRecordPointer(n, _ int) *record { return new(newRecord(n)) }

func (r record) Number() int                   { return int(r.number) }
func (r record) Hash(seed maphash.Seed) uint64 { return maphash.Comparable(seed, r) }
func (r record) Equal(other record) bool       { sometimesYield(); return r == other }

type object struct {
	collector.Object
	name, number int
	shares       atomic.Int32
}

func newObject(name, number int) *object { return &object{name: name, number: number} }

func (o *object) Number() int                   { return o.number }
func (o *object) Hash(seed maphash.Seed) uint64 { return maphash.Comparable(seed, o.name) }
func (o *object) Equal(other *object) bool      { sometimesYield(); return o.sameName(other) }
func (o *object) sameName(other *object) bool   { return o.name == other.name }
func (o *object) clone() *object                { sometimesYield(); return newObject(o.name, o.number) }
func (o *object) acquire()                      { o.shares.Add(1); sometimesYield() }
func (o *object) relinquish()                   { o.shares.Add(-1); sometimesYield() }

func identical(functions pf.Functions[*object]) kind[*object] {
	return kind[*object]{functions: functions, make: newObject, read: (*object).Number}
}

func equal(functions pf.Functions[*object]) kind[*object] {
	k := identical(functions)
	k.twins = true
	return k
}

func watch[T any](p *T) (freed func() bool) {
	w := weak.Make(p)
	return func() bool { return w.Value() == nil }
}

func weakly[T any](k kind[*T]) kind[*T] {
	k.watch = watch[T]
	return k
}

type numbered interface{ Number() int }

var (
	pointers = identical(pf.Strong[*object]())
	weaks    = weakly(identical(pf.Weak[object]()))
	owned    = kind[*object]{
		functions: pf.ByMethods(pf.Value[*object]()).WithOwnership((*object).acquire, (*object).relinquish),
		make:      newObject, read: (*object).Number, twins: true,
		relinquish: (*object).relinquish,
		owned:      func(o *object) bool { return o.shares.Load() > 0 },
	}
	weakInterfaces = kind[numbered]{
		functions: pf.WeakInterface[numbered](),
		make:      func(name, number int) numbered { return newObject(name, number) },
		read:      numbered.Number,
		watch:     func(n numbered) func() bool { return watch(n.(*object)) },
	}
)

func adopted() kind[*object] {
	k := equal(pf.ByMethods(pf.Value[*object]()).WithOwnership(nil, func(*object) { sometimesYield() }))
	k.adopts = true
	return k
}

type counted struct {
	arc.Object
	name, number int
}

func newCounted(name, number int) *counted {
	c := arc.New[counted]()
	c.name, c.number = name, number
	return c
}

func (c *counted) Number() int                   { return c.number }
func (c *counted) Hash(seed maphash.Seed) uint64 { return maphash.Comparable(seed, c.name) }
func (c *counted) Equal(other *counted) bool     { sometimesYield(); return c.name == other.name }

var (
	weakCounted  = weakly(kind[*counted]{functions: pf.Weak[counted](), make: newCounted, read: (*counted).Number, release: arc.Release[*counted]})
	ownedCounted = kind[*counted]{
		functions: pf.Counted[*counted](), make: newCounted, read: (*counted).Number,
		release: arc.Release[*counted], relinquish: arc.Release[*counted],
		owned: func(c *counted) bool { return arc.Count(c) > 0 },
	}
)

func weakCountedTwins() kind[*counted] {
	k := weakCounted
	k.functions, k.twins = pf.ByMethods(k.functions), true
	return k
}

// foreign returns the personalities that copy into memory outside Go's heap.
func foreign(t *testing.T) []personality {
	probe, err := arc.NewBuffer(1)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	require.NoError(t, err)
	arc.Release(probe)

	memory := new(arena)
	allocator := pf.Allocator{Allocate: memory.allocate, Free: memory.free}
	return []personality{
		personalityOf("foreign C string", inArena(memory, byName(pf.CStringIn[byte](allocator), cString, parseCString))),
		personalityOf("foreign struct", inArena(memory, kind[*record]{functions: pf.StructIn[record](allocator), make: newRecordPointer, read: (*record).Number, twins: true})),
	}
}

func inArena[T any](memory *arena, k kind[*T]) kind[*T] {
	k.relinquish = func(p *T) { memory.free(unsafe.Pointer(p), 0) }
	k.owned = func(p *T) bool { return (*block)(unsafe.Pointer(p)).inUse.Load() }
	return k
}

// An arena never reuses or unmaps a block, so an element that was only lent can
// still be read.
type arena struct {
	mu   sync.Mutex
	rest []block
}

type block struct {
	_     record
	inUse atomic.Bool
}

func (a *arena) allocate(int) unsafe.Pointer {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.rest) == 0 {
		const blocks = 1 << 14
		buffer, err := arc.NewBuffer(blocks * int(unsafe.Sizeof(block{})))
		if err != nil {
			return nil
		}
		a.rest = unsafe.Slice((*block)(unsafe.Pointer(&buffer.Bytes()[0])), blocks)
	}
	b := &a.rest[0]
	a.rest = a.rest[1:]
	b.inUse.Store(true)
	return unsafe.Pointer(b)
}

func (a *arena) free(p unsafe.Pointer, _ int) {
	if !(*block)(p).inUse.Swap(false) {
		panic("freed twice")
	}
}
