package main

import (
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/nibs/nibs/collector"
)

// A table is a contender as the table workloads see it.
//
// Its methods take whole slices because a call through an interface, a closure
// or a type parameter costs about as much as the fastest lookups do. So each
// contender spells out these loops around direct calls to its own type.
type table[K, V any] interface {
	// loadEach also returns the last value found, so that values must be read.
	loadEach(keys []K) (hits int, last V)
	storeEach(keys []K, values []V)
	deleteEach(keys []K)
	// walk visits every live key and value.
	walk() (entries int, lastKey K, last V)
	// Len may count dead entries.
	Len() int
}

// A computingTable is a table that has LoadOrCompute.
type computingTable[K, V any] interface {
	computeEach(keys []K, value V) (last V)
}

// An impl is a named kind of table.
type impl[K, V any] struct {
	name     string
	role     role
	newTable func() table[K, V]
}

// A family is the tables that compete on one type of key and value.
type family[K, V any] struct {
	key   func(i int) K
	value func(i int) V
	impls []impl[K, V]
}

// A subject is one member of a family: all that a workload needs.
type subject[K, V any] struct {
	family[K, V]
	impl[K, V]
}

// doing makes a contender of each member of the family.
func (f family[K, V]) doing(workload func(*meter, subject[K, V], int)) []contender {
	var contenders []contender
	for _, member := range f.impls {
		run := func(m *meter, size int) { workload(m, subject[K, V]{f, member}, size) }
		contenders = append(contenders, contender{member.name, member.role, run})
	}
	return contenders
}

// only leaves out the other members, for rows that take them minutes.
func (f family[K, V]) only(names ...string) family[K, V] {
	f.impls = slices.DeleteFunc(slices.Clone(f.impls), func(i impl[K, V]) bool { return !slices.Contains(names, i.name) })
	return f
}

// entries returns n new keys and values in the order of their allocation.
func (f family[K, V]) entries(n int) ([]K, []V) { return generate(n, f.key), generate(n, f.value) }

// shuffledEntries returns n new keys and values, each thousand in random order.
// Shuffling a million as one would mostly time the cache misses of the runtime's
// walk along a span's list of weak pointers; [insertScattered] does that.
func (f family[K, V]) shuffledEntries(n int) ([]K, []V) {
	const window = 1000
	keys, values := f.entries(n)
	for start := 0; start < n; start += window {
		end := min(start+window, n)
		shuffle(keys[start:end])
		shuffle(values[start:end])
	}
	return keys, values
}

// tableOf returns a new table that holds the given entries.
func (s subject[K, V]) tableOf(keys []K, values []V) table[K, V] {
	t := s.newTable()
	t.storeEach(keys, values)
	return t
}

func generate[T any](n int, element func(i int) T) []T {
	elements := make([]T, n)
	for i := range elements {
		elements[i] = element(i)
	}
	return elements
}

// shuffle gives every slice of one length the same order, so that all
// contenders get the same input and keys stay beside their values.
func shuffle[T any](s []T) {
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(s), func(i, j int) { s[i], s[j] = s[j], s[i] })
}

// An object takes 32 bytes on a 64-bit machine and, like most objects, has a pointer in it.
type object struct {
	_  *object
	id int
	_  [2]int
}

// A node is an object with the header that an ephemeron table needs.
type node struct {
	collector.Object
	id int
	_  [2]int
}

type point struct{ x, y, z int64 }

// A tagged can't be hashed as its own bytes.
type tagged struct {
	name string
	tag  uint8
}

type bigValue [32]int64

func newObject(i int) *object { return &object{id: i} }
func newNode(i int) *node     { return &node{id: i} }
func newInt(i int) int        { return i }
func newString(i int) string  { return "identifier" + strconv.Itoa(i) }
func newBytes(i int) []byte   { return []byte(newString(i)) }
func newPath(i int) string {
	return "/srv/assets/" + strconv.Itoa(i%97) + "/images/thumbnails/" + newString(i) + ".png"
}
func newTagged(i int) tagged     { return tagged{newString(i / 4), uint8(i % 4)} }
func newPoint(i int) point       { return point{int64(i % 100), int64(i / 100), 1} }
func newBigValue(i int) bigValue { return bigValue{int64(i)} }
