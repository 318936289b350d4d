package main

import (
	"runtime"
	"sync"
)

// A fixture is a full table at rest, and a random order in which to use it.
type fixture[K, V any] struct {
	table[K, V]
	// The order is independent of that of insertion, or entries would be read
	// as they lie in memory. A small table's keys come up many times, in too
	// long a pattern for the branch predictor to learn.
	keys   []K
	values []V
}

func newFixture[K, V any](s subject[K, V], size int) fixture[K, V] {
	keys, values := s.entries(size)
	f := fixture[K, V]{s.tableOf(keys, values), randomOrder(keys), randomOrder(values)}
	settle()
	return f
}

// cycle times step on one stretch of the fixture's entries after another.
func (f fixture[K, V]) cycle(m *meter, step func(keys []K, values []V)) {
	inStretches(m, len(f.keys), func(start, end int) { step(f.keys[start:end], f.values[start:end]) })
}

func expectHits[K, V any](t table[K, V], keys []K, want int) {
	hits, _ := t.loadEach(keys)
	expect("hits", hits, want)
}

func hit[K, V any](m *meter, s subject[K, V], size int) {
	f := newFixture(s, size)
	f.cycle(m, func(keys []K, _ []V) { expectHits(f.table, keys, len(keys)) })
}

// hitByCopies looks up keys that equal those stored, but share no memory with them.
func hitByCopies[K, V any](m *meter, s subject[K, V], size int) {
	f := newFixture(s, size)
	f.keys = randomOrder(generate(size, s.key))
	settle()
	f.cycle(m, func(keys []K, _ []V) { expectHits(f.table, keys, len(keys)) })
}

func miss[K, V any](m *meter, s subject[K, V], size int) {
	f := newFixture(s, size)
	present := f.keys
	f.keys = randomOrder(generate(size, func(i int) K { return s.key(size + i) }))
	settle()
	f.cycle(m, func(keys []K, _ []V) { expectHits(f.table, keys, 0) })
	runtime.KeepAlive(present)
}

// overwrite takes its values from a window that slides with every step, so
// that no table can skip a store because it has that value already.
func overwrite[K, V any](m *meter, s subject[K, V], size int) {
	f := newFixture(s, size)
	values, steps := generate(2*stepOps, s.value), 0
	f.cycle(m, func(keys []K, _ []V) {
		steps++
		f.storeEach(keys, values[steps%stepOps:])
	})
}

func computeHit[K, V any](m *meter, s subject[K, V], size int) {
	f := newFixture(s, size)
	f.cycle(m, func(keys []K, values []V) { f.table.(computingTable[K, V]).computeEach(keys, values[0]) })
	expect("entries", f.Len(), size)
}

func iterate[K, V any](m *meter, s subject[K, V], size int) {
	f := newFixture(s, size)
	m.repeat(func() (ops int) {
		for ; ops < stepOps; ops += size {
			entries, _, _ := f.walk()
			expect("entries", entries, size)
		}
		return ops
	})
	runtime.KeepAlive(f)
}

// mixed does one overwrite for every 15 hits, on all cores at once.
func mixed[K, V any](m *meter, s subject[K, V], size int) {
	const round = 16
	f := newFixture(s, size)
	values, workers, stretches := generate(2*stepOps, s.value), runtime.GOMAXPROCS(0), 0
	m.repeat(func() int {
		var group sync.WaitGroup
		for range workers {
			stretches++
			// The odd stride moves the writes to other keys.
			keys := f.keys[stretches*(stepOps+1)%(len(f.keys)-stepOps+1):][:stepOps]
			values := values[stretches%stepOps:]
			group.Go(func() {
				for i := 0; i < stepOps; i += round {
					expectHits(f.table, keys[i+1:i+round], round-1)
					f.storeEach(keys[i:i+1], values[i:])
				}
			})
		}
		group.Wait()
		return workers * stepOps
	})
	runtime.KeepAlive(f)
}

// onNewEntries times the work that prepare returns, each time with entries that
// no table has seen: a second weak pointer to an object is cheaper than the first.
func onNewEntries[K, V any](m *meter, s subject[K, V], size int, prepare func(keys []K, values []V) (work func())) {
	for m.more() {
		keys, values := s.shuffledEntries(size)
		work := prepare(keys, values)
		settle()
		m.time(func() int { work(); return size })
		runtime.KeepAlive(keys)
		runtime.KeepAlive(values)
	}
}

// insert fills a table from empty, so growing counts.
func insert[K, V any](m *meter, s subject[K, V], size int) {
	onNewEntries(m, s, size, func(keys []K, values []V) func() {
		t := s.newTable()
		return func() { t.storeEach(keys, values) }
	})
}

// insertScattered is [insert] in an order that is random across the whole heap.
func insertScattered[K, V any](m *meter, s subject[K, V], size int) {
	onNewEntries(m, s, size, func(keys []K, values []V) func() {
		shuffle(keys)
		shuffle(values)
		return func() { s.tableOf(keys, values) }
	})
}

func computeMiss[K, V any](m *meter, s subject[K, V], size int) {
	onNewEntries(m, s, size, func(keys []K, values []V) func() {
		t := s.newTable().(computingTable[K, V])
		return func() { t.computeEach(keys, values[0]) }
	})
}

// deleteInsert takes each key out of a full table and puts it back, a few at a time.
func deleteInsert[K, V any](m *meter, s subject[K, V], size int) {
	const few = 16
	onNewEntries(m, s, size, func(keys []K, values []V) func() {
		t := s.tableOf(keys, values)
		shuffle(keys)
		return func() {
			for i := 0; i < size; i += few {
				some := keys[i:min(i+few, size)]
				t.deleteEach(some)
				t.storeEach(some, values[i:])
			}
		}
	})
}

// churn inserts batches of size keys that die at once, and then collects until
// the table has emptied itself, so that no contender leaves work undone.
func churn[K, V any](m *meter, s subject[K, V], size int) {
	const maxCycles = 64
	batches := m.fixed(256)
	t := s.newTable()
	m.repeat(func() int {
		for range batches {
			t.storeEach(s.shuffledEntries(size))
		}
		for range maxCycles {
			if settle(); t.Len() == 0 {
				break
			}
		}
		expect("dead entries left", t.Len(), 0)
		return batches * size
	})
}

// gcCycle times GC cycles, and the work that they set off, beside a full table.
// It takes enough of them to see a sweeper that visits old entries only now and then.
func gcCycle[K, V any](m *meter, s subject[K, V], size int) {
	cycles := m.fixed(16)
	keys, values := s.entries(size)
	t := s.tableOf(keys, values)
	settle()
	m.repeat(func() int {
		for range cycles {
			settle()
		}
		return cycles
	})
	expect("entries", t.Len(), size)
	runtime.KeepAlive(keys)
	runtime.KeepAlive(values)
}

// entryBytes leaves out the objects that keys and values point at.
func entryBytes[K, V any](m *meter, s subject[K, V], size int) {
	for m.more() {
		keys, values := s.entries(size)
		m.weigh(size, func() any { return s.tableOf(keys, values) })
		runtime.KeepAlive(keys)
		runtime.KeepAlive(values)
	}
}

const smallTableLen = 4

// fillSmall puts a new table of each entries in every element of tables.
func fillSmall[K, V any](s subject[K, V], tables []table[K, V], each int, keys []K, values []V) {
	for i := range tables {
		tables[i] = s.tableOf(keys[i*each:][:each], values[i*each:])
	}
}

// smallTables makes and fills size tables. Its figures are per entry.
func smallTables[K, V any](m *meter, s subject[K, V], size int) {
	onNewEntries(m, s, size*smallTableLen, func(keys []K, values []V) func() {
		tables := make([]table[K, V], size)
		return func() { fillSmall(s, tables, smallTableLen, keys, values) }
	})
}

func smallTableBytes[K, V any](m *meter, s subject[K, V], size int) {
	tableBytes(m, s, size, smallTableLen)
}

func emptyTableBytes[K, V any](m *meter, s subject[K, V], size int) { tableBytes(m, s, size, 0) }

func tableBytes[K, V any](m *meter, s subject[K, V], count, each int) {
	for m.more() {
		keys, values := s.entries(count * each)
		tables := make([]table[K, V], count)
		m.weigh(count, func() any { fillSmall(s, tables, each, keys, values); return tables })
		runtime.KeepAlive(keys)
		runtime.KeepAlive(values)
	}
}
