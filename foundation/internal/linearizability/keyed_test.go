package linearizability

import (
	"iter"
	"maps"
	"slices"

	"github.com/anishathalye/porcupine"
)

// An entry is the state of one key. The zero entry is absent.
type entry struct{ key, value int }

func (e entry) outcome() outcome { return outcome{e.value, e != entry{}} }
func (c *call) entry() entry     { return entry{c.key, c.value} }

// A keySpec returns what a call leaves of the entry that it meets, and whether
// its outcome is then right.
type keySpec func(c *call, now entry) (next entry, legal bool)

func loads(c *call, now entry) (entry, bool)    { return now, c.outcome == now.outcome() }
func stores(c *call, _ entry) (entry, bool)     { return c.entry(), true }
func swaps(c *call, now entry) (entry, bool)    { return c.entry(), c.outcome == now.outcome() }
func deletes(*call, entry) (entry, bool)        { return entry{}, true }
func takes(c *call, now entry) (entry, bool)    { return entry{}, c.outcome == now.outcome() }
func has(c *call, now entry) (entry, bool)      { return now, c.ok == now.outcome().ok }
func removes(c *call, now entry) (entry, bool)  { return entry{}, c.ok == now.outcome().ok }
func findsKey(c *call, now entry) (entry, bool) { return now, c.got == now.key }
func shows(c *call, now entry) (entry, bool)    { return now, c.entry() == now }

// orStored returns the entry that is there, or else that of c.
func (c *call) orStored(now entry) (next entry, loaded bool) {
	if now == (entry{}) {
		return c.entry(), false
	}
	return now, true
}

func loadsOrStores(c *call, now entry) (entry, bool) {
	next, loaded := c.orStored(now)
	return next, c.outcome == outcome{next.value, loaded}
}

func loadsOrComputes(c *call, now entry) (entry, bool) {
	next, _ := c.orStored(now)
	return next, c.got == next.value
}

// deletesSame is for a DeleteFunc that approves of the first entry that it sees
// with the very key of c, and returns its value.
func deletesSame(c *call, now entry) (entry, bool) {
	if now.key != c.key {
		return now, true
	}
	return entry{}, c.got == now.value
}

// voidSupersededLoads marks the one documented exception among the calls on a key:
// a write during a load wins, and yet the callers may get the loaded value.
func voidSupersededLoads(calls []call) {
	for i := range calls {
		c := &calls[i]
		if c.method != "LoadOrCompute" {
			continue
		}
		var loaded, written bool
		for j := range calls {
			switch other := &calls[j]; {
			case !c.overlaps(other):
			case other.method == c.method:
				loaded = loaded || other.value == c.got
			case !slices.Contains([]string{"Load", "Use", "All", "Compute to keep"}, other.method):
				written = true
			}
		}
		c.void = loaded && written
	}
}

func inserts(c *call, now entry) (entry, bool) {
	next, loaded := c.orStored(now)
	return next, c.ok != loaded
}

func interns(c *call, now entry) (entry, bool) {
	next, _ := c.orStored(now)
	return next, c.got == next.key
}

// ifOld is spec for a call that acts only on the value c.old.
func ifOld(spec keySpec) keySpec {
	return func(c *call, now entry) (entry, bool) {
		if now.value != c.old {
			return now, !c.ok
		}
		next, _ := spec(c, now)
		return next, c.ok
	}
}

// A keyedMethod is one way to call a map or set.
type keyedMethod[K, V any] struct {
	name   string
	spec   keySpec
	do     func(key K, value, old V) outcome
	newKey bool // the key must never have been used
}

// keyed is a subject whose keys are independent of each other.
type keyed[K, V any] struct {
	keys    *supply[K]
	values  *supply[V]
	methods []keyedMethod[K, V]
	all     iter.Seq2[K, V]
	put     func(K, V)
	remove  func(K)
	len     func() int

	// These are nil if the collection is not a table.
	clear      func()
	deleteFunc func(func(K, V) bool)

	ballast []func() // each removes an entry that no recorded call is about
}

const (
	keyShelves  = 16
	ballastSize = 150 // enough to split a segment
)

func (s *keyed[K, V]) mortal() bool { return s.keys.weak() || s.values.weak() }

func (s *keyed[K, V]) hazards() (hazards []hazard) {
	if s.mortal() {
		hazards = append(hazards, death, sweep)
	}
	if s.clear != nil {
		hazards = append(hazards, clearing)
	}
	return hazards
}

func (s *keyed[K, V]) call(w *worker) {
	if w.IntN(60) == 0 {
		s.scan(w)
		return
	}
	if s.clear != nil && w.mix>>62 == 0 && w.IntN(50) == 0 { // most steps spare the ballast
		w.record(call{method: "Clear"}, func() outcome { s.clear(); return outcome{} })
		return
	}
	// The workers crowd round two keys and slowly move on, so that they come back
	// to entries that have had time to die.
	shelf := (int(w.clock.Load()/64) + w.IntN(2)) % keyShelves
	m := s.methods[w.choose(len(s.methods))]
	if s.deleteFunc != nil && w.IntN(30) == 0 {
		m = keyedMethod[K, V]{name: "DeleteFunc", spec: deletesSame, do: s.deleteSame}
	}
	var key *element[K]
	switch {
	case m.newKey, !s.keys.twins && w.IntN(16) == 0:
		key = s.keys.renew(shelf, 0)
	case s.keys.twins && w.IntN(2) == 0:
		key = s.keys.fresh(s.keys.shelves[shelf].Load().name)
	default:
		key = s.keys.borrow(shelf)
	}
	defer s.keys.giveBack(key)
	old := s.values.borrow(w.IntN(2))
	defer s.values.giveBack(old)
	value := s.values.renew(w.IntN(2), 0)
	defer s.values.giveBack(value)
	w.record(call{method: m.name, spec: m.spec, index: key.name, key: key.number, value: value.number, old: old.number},
		func() outcome { return m.do(key.value, value.value, old.value) })
}

// deleteSame reports whether it was asked about the key again, having been
// overtaken before or after it deleted the entry.
func (s *keyed[K, V]) deleteSame(key K, _, _ V) outcome {
	number, asked, first := s.keys.read(key), 0, 0
	s.deleteFunc(func(key K, value V) bool {
		if s.keys.read(key) != number {
			return false
		}
		if asked++; asked == 1 {
			first = s.values.read(value)
		}
		sometimesYield()
		return asked == 1
	})
	return outcome{first, asked > 1}
}

// A scan is the entries that an iteration yielded. It counts as a read of every
// key, each at some moment of its own.
type scan []entry

func (s *keyed[K, V]) scan(w *worker) {
	var seen scan
	w.record(call{method: "All"}, func() outcome {
		for key, value := range s.all {
			seen = append(seen, entry{s.keys.read(key), s.values.read(value)})
		}
		return outcome{}
	})
	w.made[len(w.made)-1].spec = seen
}

func (s *keyed[K, V]) grow(w *worker) bool {
	for i := range ballastSize {
		key, value := s.keys.fresh(0), s.values.fresh(0)
		s.put(key.value, value.value)
		s.ballast = append(s.ballast, func() {
			if !s.mortal() || i%8 != 0 { // the rest is left to die
				s.remove(key.value)
			}
			s.keys.giveBack(key)
			s.values.giveBack(value)
		})
		if i%8 == 0 {
			sometimesYield()
		}
	}
	return s.len() >= ballastSize
}

func (s *keyed[K, V]) shrink(*worker) bool {
	before := s.len()
	for i, remove := range s.ballast {
		if remove(); i%8 == 0 {
			sometimesYield()
		}
	}
	s.ballast = nil
	return s.len() < before/3
}

func (s *keyed[K, V]) partition(calls []call) [][]call {
	byName, names := map[int][]call{}, map[int]int{}
	var scans, clears []call
	for _, c := range calls {
		switch c.method {
		case "All":
			scans = append(scans, c)
		case "Clear":
			clears = append(clears, c)
		default:
			c.void = c.method == "DeleteFunc" && c.ok
			byName[c.index], names[c.key] = append(byName[c.index], c), c.index
		}
	}
	for _, c := range scans {
		seen := map[int][]entry{}
		for _, e := range c.spec.(scan) {
			seen[names[e.key]] = append(seen[names[e.key]], e)
		}
		c.spec = keySpec(shows)
		for name := range byName {
			if seen[name] == nil {
				seen[name] = []entry{{}}
			}
			for _, e := range seen[name] {
				c.index, c.key, c.value = name, e.key, e.value
				byName[name] = append(byName[name], c)
			}
		}
	}
	for name, calls := range byName {
		for _, c := range clears {
			calls = append(calls, clearingOf(name, c)...)
		}
		voidSupersededLoads(calls)
		byName[name] = calls
	}
	return slices.Collect(maps.Values(byName))
}

// clearingOf is what a Clear means to one key: a delete, and maybe another for
// each time that the key's segment merges with one that is yet to be cleared.
func clearingOf(name int, c call) []call {
	c.index, c.spec = name, keySpec(deletes)
	again := c
	again.void = true
	return []call{c, again, again}
}

func (s *keyed[K, V]) model(lives lives) porcupine.NondeterministicModel {
	return porcupine.NondeterministicModel{
		Init: func() []any { return []any{entry{}} },
		Step: func(state, input, _ any) (after []any) {
			now, c := state.(entry), input.(*call)
			try := func(now entry) {
				if next, legal := c.spec.(keySpec)(c, now); legal {
					after = append(after, next)
				}
			}
			if c.void {
				after = append(after, now)
			}
			keyMay, keyMust := lives.fate(now.key, c)
			valueMay, valueMust := lives.fate(now.value, c)
			if !keyMust && !valueMust {
				try(now)
			}
			if keyMay || valueMay {
				try(entry{})
			}
			return after
		},
	}
}
