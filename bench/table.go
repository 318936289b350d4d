package main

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
func (f family[K, V]) doing(work func(*meter, subject[K, V], int)) []contender {
	var contenders []contender
	for _, member := range f.impls {
		run := func(m *meter, size int) { work(m, subject[K, V]{f, member}, size) }
		contenders = append(contenders, contender{member.name, member.role, run})
	}
	return contenders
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
