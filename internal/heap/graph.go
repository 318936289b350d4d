package heap

import (
	"encoding/binary"
	"iter"
	"sort"
)

// A Graph is the heap at one moment.
type Graph struct {
	dump      []byte
	wordSize  uint64
	bigEndian bool

	objects []record
	pages   map[uint64]objectRange

	roots      []Root // globals and stacks
	finalizers []Root
	guesses    []Root // words of frames that may or may not be live pointers
	tiers      [][]Root
}

// An Object is one allocation, numbered from zero. Several pointer-free values
// of under 16 bytes may share one.
type Object int32

// A record locates an object's contents and fields in the dump.
type record struct {
	start uint64 // the address of the allocation, with any header
	at    int
}

// An objectRange holds the objects that touch a page, by rising address.
type objectRange struct{ first, end Object }

// A page belongs to one span, and the dump lists a span's objects in order.
const pageSize = 8 << 10

func (g *Graph) add(start, size uint64, at int) (inOrder bool) {
	o := Object(len(g.objects))
	for page := start / pageSize; page <= (start+size-1)/pageSize; page++ {
		r, seen := g.pages[page]
		if !seen {
			r.first = o
		} else if r.end != o || g.objects[o-1].start >= start {
			return false
		}
		g.pages[page] = objectRange{r.first, o + 1}
	}
	if len(g.objects) == cap(g.objects) { // append's small steps would copy five times as much
		g.objects = append(make([]record, 0, 2*len(g.objects)+1024), g.objects...)
	}
	g.objects = append(g.objects, record{start, at})
	return true
}

// Len returns the number of objects.
func (g *Graph) Len() int { return len(g.objects) }

// Objects yields every object. A few are garbage, made since the collection, and
// a few are the runtime's notes at the end of a span.
func (g *Graph) Objects() iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for o := range Object(len(g.objects)) {
			if !yield(o) {
				return
			}
		}
	}
}

// Find returns the object that contains address. As for the collector, the
// address just past an object is not part of it.
func (g *Graph) Find(address uint64) (o Object, ok bool) {
	r := g.pages[address/pageSize]
	objects := g.objects[r.first:r.end]
	i := sort.Search(len(objects), func(i int) bool { return objects[i].start > address }) - 1
	if i < 0 {
		return 0, false
	}
	o = r.first + Object(i)
	return o, address-objects[i].start < g.Footprint(o)
}

// Footprint returns the bytes that o takes up, with its header.
func (g *Graph) Footprint(o Object) uint64 {
	r := reader{dump: g.dump, at: g.objects[o].at}
	return r.number()
}

// open returns all of o, a reader at its fields, and the size of the header in
// which the allocator keeps the type of a middle-sized object with pointers.
func (g *Graph) open(o Object) (contents []byte, fields reader, header uint64) {
	const headerSize, largestSmall = 8, 32 << 10
	fields = reader{dump: g.dump, at: g.objects[o].at}
	contents = fields.bytes()
	if size := uint64(len(contents)); size > 8*g.wordSize*g.wordSize && size <= largestSmall {
		// The largest small objects are as big as the smallest large ones, which
		// have no header. A header is the address of a type, and never a field.
		peek := fields
		if first, ok := peek.field(); ok && first >= headerSize && g.word(contents, 0) >= 1<<16 {
			header = headerSize
		}
	}
	return contents, fields, header
}

// Address returns where the program's data in o starts, after any header. All
// offsets count from there.
func (g *Graph) Address(o Object) uint64 {
	_, _, header := g.open(o)
	return g.objects[o].start + header
}

// Bytes returns the data of o, which must not be changed or kept.
func (g *Graph) Bytes(o Object) []byte {
	contents, _, header := g.open(o)
	return contents[header:]
}

// Size returns the length of o's data, as rounded up by the allocator.
func (g *Graph) Size(o Object) uint64 { return uint64(len(g.Bytes(o))) }

// Word returns the pointer-sized word at offset in o, or zero if that is outside o.
func (g *Graph) Word(o Object, offset uint64) uint64 {
	if contents := g.Bytes(o); g.holdsWord(contents, offset) {
		return g.word(contents, offset)
	}
	return 0
}

func (g *Graph) holdsWord(contents []byte, offset uint64) bool {
	return offset < uint64(len(contents)) && uint64(len(contents))-offset >= g.wordSize
}

func (g *Graph) word(contents []byte, offset uint64) uint64 {
	switch b := contents[offset:]; {
	case g.wordSize == 8 && g.bigEndian:
		return binary.BigEndian.Uint64(b)
	case g.wordSize == 8:
		return binary.LittleEndian.Uint64(b)
	case g.bigEndian:
		return uint64(binary.BigEndian.Uint32(b))
	default:
		return uint64(binary.LittleEndian.Uint32(b))
	}
}

// Tiny reports whether o may be a block that several small values share, and in
// which each keeps the others alive.
func (g *Graph) Tiny(o Object) bool {
	contents, fields, _ := g.open(o)
	_, hasPointers := fields.field()
	return len(contents) == 16 && !hasPointers
}

// An Edge is a pointer in one object to another.
type Edge struct {
	From, To Object
	Offset   uint64 // of the pointer in From
	Pointer  uint64 // its value
}

// Edges yields the pointers in o that lead to objects.
func (g *Graph) Edges(o Object) iter.Seq[Edge] {
	return func(yield func(Edge) bool) { g.edges(o, yield) }
}

func (g *Graph) edges(o Object, yield func(Edge) bool) {
	contents, fields, header := g.open(o)
	for offset, ok := fields.field(); ok; offset, ok = fields.field() {
		if pointer := g.word(contents, offset); pointer != 0 {
			if to, found := g.Find(pointer); found && !yield(Edge{o, to, offset - header, pointer}) {
				return
			}
		}
	}
}
