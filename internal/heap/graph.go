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
	pages   map[uint64]*page
	recent  *page // the last that was looked up, or nil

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

// A page belongs to one span, whose objects have one size and are dumped in order.
type page struct {
	number     uint64
	first, end Object // those that touch it
	size       uint64
}

const pageSize = 8 << 10

func (g *Graph) pageAt(number uint64) *page {
	if g.recent == nil || g.recent.number != number {
		g.recent = g.pages[number]
	}
	return g.recent
}

func (g *Graph) add(start, size uint64, at int) (fits bool) {
	o := Object(len(g.objects))
	for number := start / pageSize; number <= (start+size-1)/pageSize; number++ {
		switch p := g.pageAt(number); {
		case p == nil:
			g.pages[number] = &page{number, o, o + 1, size}
		case p.end == o && p.size == size && g.objects[o-1].start+size <= start:
			p.end++
		default:
			return false
		}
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
	p := g.pageAt(address / pageSize)
	if p == nil || address < g.objects[p.first].start {
		return 0, false
	}
	// The object comes earlier than this only if the page has gaps.
	objects := g.objects[p.first:p.end]
	i := int(min((address-objects[0].start)/p.size, uint64(len(objects)-1)))
	if objects[i].start > address {
		i = sort.Search(i, func(i int) bool { return objects[i].start > address }) - 1
	}
	return p.first + Object(i), address-objects[i].start < p.size
}

// footprint returns the bytes that o takes up, with its header.
func (g *Graph) footprint(o Object) uint64 { return g.pageAt(g.objects[o].start / pageSize).size }

// mayHaveHeader reports whether the allocator keeps the type in front of objects
// of that size, if they have pointers.
func (g *Graph) mayHaveHeader(size uint64) bool {
	const largestSmall = 32 << 10
	return size > 8*g.wordSize*g.wordSize && size <= largestSmall
}

// open returns all of o, a reader at its fields, and the size of its header.
func (g *Graph) open(o Object) (contents []byte, fields reader, header uint64) {
	const headerSize = 8
	fields = reader{dump: g.dump, at: g.objects[o].at}
	contents = fields.bytes()
	if g.mayHaveHeader(uint64(len(contents))) {
		// The largest small objects are as big as the smallest large ones, which
		// have no header. A header is the address of a type, and never a field.
		peek := fields
		if first, ok := peek.field(); ok && first >= headerSize && g.word(contents, 0) >= 1<<16 {
			header = headerSize
		}
	}
	return contents, fields, header
}

// extent returns the Address and Size of o, if possible without touching the dump.
func (g *Graph) extent(o Object) (address, size uint64) {
	var header uint64
	if size = g.footprint(o); g.mayHaveHeader(size) {
		_, _, header = g.open(o)
	}
	return g.objects[o].start + header, size - header
}

// Address returns where the program's data in o starts, after any header. All
// offsets count from there.
func (g *Graph) Address(o Object) uint64 {
	address, _ := g.extent(o)
	return address
}

// TypeWord returns the address of the runtime's type for o, or for its elements,
// if the allocator keeps that in a header. Otherwise it returns zero.
func (g *Graph) TypeWord(o Object) uint64 {
	if g.Address(o) == g.objects[o].start {
		return 0
	}
	contents, _, _ := g.open(o)
	return g.word(contents, 0)
}

// Bytes returns the data of o, which must not be changed or kept.
func (g *Graph) Bytes(o Object) []byte {
	contents, _, header := g.open(o)
	return contents[header:]
}

// Size returns the length of o's data, as rounded up by the allocator.
func (g *Graph) Size(o Object) uint64 {
	_, size := g.extent(o)
	return size
}

// Word returns the pointer-sized word at offset in o, or zero if that is outside o.
func (g *Graph) Word(o Object, offset uint64) uint64 {
	if contents := g.Bytes(o); g.holdsWord(contents, offset) {
		return g.word(contents, offset)
	}
	return 0
}

// WordAt returns the word at an address, if that is in an object.
func (g *Graph) WordAt(address uint64) (word uint64, ok bool) {
	o, ok := g.Find(address)
	if !ok {
		return 0, false
	}
	return g.Word(o, address-g.Address(o)), true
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
