package maptable_test

import (
	"fmt"
	"hash/maphash"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/maptable"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

// An owner writes +n for an acquire of node n, -n for a relinquish and cn for
// a copy.
type owner struct{ journal }

func (o *owner) acquire(n *node)     { o.add("+%v", n) }
func (o *owner) relinquish(n *node)  { o.add("-%v", n) }
func (o *owner) clone(n *node) *node { o.add("c%v", n); return cloneNode(n) }
func (o *owner) story() string       { return strings.Join(o.take(), " ") }

func TestOwnershipEvents(t *testing.T) {
	type table = *maptable.Table[int, *node]
	one, two := newNode(1), newNode(2)
	pinned := func(m table, o *owner, fn func()) { m.Use(0, func(*node) { fn(); o.add("unpin") }) }
	// Each table begins with 1 under key 0. A bar marks the end of the call, after
	// which the table is cleared.
	for name, c := range map[string]struct {
		call                         func(table, *owner)
		acquiring, copying, adopting string
	}{
		"Load":          {func(m table, _ *owner) { m.Load(0) }, "| -1", "| -1", "| -1"},
		"Store":         {func(m table, _ *owner) { m.Store(0, two) }, "+2 -1 | -2", "c2 -1 | -2", "-1 | -2"},
		"Store again":   {func(m table, _ *owner) { m.Store(0, value(m.Load(0))) }, "| -1", "| -1", "| -1"},
		"Delete":        {func(m table, _ *owner) { m.Delete(0) }, "-1 |", "-1 |", "-1 |"},
		"Swap":          {func(m table, _ *owner) { m.Swap(0, two) }, "+2 | -2", "c2 | -2", "| -2"},
		"Swap again":    {func(m table, _ *owner) { m.Swap(0, value(m.Load(0))) }, "+1 | -1", "c1 | -1", "| -1"},
		"LoadAndDelete": {func(m table, _ *owner) { m.LoadAndDelete(0) }, "|", "|", "|"},
		"LoadOrStore":   {func(m table, _ *owner) { m.LoadOrStore(0, two) }, "| -1", "| -1", "| -1"},
		"failed swap":   {func(m table, _ *owner) { m.CompareAndSwap(0, two, two) }, "| -1", "| -1", "| -1"},
		"pinned Delete": {func(m table, o *owner) { pinned(m, o, func() { m.Delete(0) }) }, "unpin -1 |", "unpin -1 |", "unpin -1 |"},
		"pinned LoadAndDelete": {func(m table, o *owner) { pinned(m, o, func() { m.LoadAndDelete(0) }) },
			"+1 unpin -1 |", "c1 unpin -1 |", "unpin |"},
		"Clear in a loop": {func(m table, o *owner) { m.Range(func(int, *node) bool { m.Clear(); o.add("unpin"); return false }) },
			"unpin -1 |", "unpin -1 |", "unpin -1 |"},
		"outrun loader": {func(m table, _ *owner) {
			m.LoadOrCompute(5, func() (*node, error) { m.Delete(0); m.Store(5, one); return two, nil })
		},
			"-1 +1 | -1", "-1 c1 | -1", "-1 -2 | -1"},
	} {
		var o owner
		values := pf.Strong[*node]()
		for _, policy := range []struct {
			values pf.Functions[*node]
			want   string
		}{
			{values.WithOwnership(o.acquire, o.relinquish), c.acquiring},
			{values.WithCopyIn(o.clone).WithOwnership(nil, o.relinquish), c.copying},
			{values.WithOwnership(nil, o.relinquish), c.adopting},
		} {
			m := maptable.New(pf.Strong[int](), policy.values)
			m.Store(0, one)
			o.take()
			c.call(m, &o)
			o.add("|")
			m.Clear()
			assert.Equal(t, policy.want, o.story(), name)
		}
	}
}

func TestDeathRelinquishesAfterTheHook(t *testing.T) {
	var o owner
	hook := maptable.WithRemovalHook(func(_, v *node, _ maptable.Cause) { o.add("hook %v", v) })
	m, kept := maptable.New(pf.Weak[node](), pf.Value[*node]().WithOwnership(o.acquire, o.relinquish), hook), newNode(0)
	m.Store(kept, newNode(1))
	m.Store(newNode(0), newNode(2))
	collector.CollectExhaustively()
	assert.Equal(t, "+1 +2 hook 2 -2", o.story())

	clone := m.Clone()
	collector.CollectExhaustively()
	assert.Equal(t, "+1 -1", o.story(), "the clone acquires, and the dropped original relinquishes")
	runtime.KeepAlive(clone)
	collector.CollectExhaustively()
	assert.Equal(t, "-1", o.story())
	runtime.KeepAlive(kept)
}

func TestDroppedTableWaitsForItsPins(t *testing.T) {
	var o owner
	m := maptable.New(pf.Strong[int](), pf.Value[*node]().WithOwnership(o.acquire, o.relinquish))
	m.Store(0, newNode(1))
	m.Use(0, func(*node) { collector.CollectExhaustively(); o.add("unpin") })
	collector.CollectExhaustively()
	assert.Equal(t, "+1 unpin -1", o.story())
}

func TestOwnedKeyIsPinnedWhileItIsCompared(t *testing.T) {
	var o owner
	var m *maptable.Table[*node, int]
	interfere := false
	keys := pf.Value[*node]().WithOwnership(o.acquire, o.relinquish).WithEquality(hashID, func(a, b *node) bool {
		if interfere {
			interfere = false
			m.Clear()
			o.add("compared")
		}
		return sameID(a, b)
	})
	m = maptable.New(keys, pf.Value[int]())
	m.Store(newNode(1), 0)
	interfere = true
	m.Load(newNode(1))
	assert.Equal(t, "+1 compared -1", o.story())
}

// A minefield is a table with every kind of user code, one call of which can
// be made to misbehave.
type minefield struct {
	*nodeTable
	fuse atomic.Int32 // how many more calls of user code until the mine
	mine func()
	site string // where it went off

	mu     sync.Mutex
	shares map[*node]int
}

func (f *minefield) step(site string) {
	if f.fuse.Add(-1) == 0 {
		f.site = site
		f.mine()
	}
}

func (f *minefield) count(n *node, change int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.shares[n] += change; f.shares[n] == 0 {
		delete(f.shares, n)
	}
}

func newMinefield() *minefield {
	f := &minefield{shares: map[*node]int{}}
	side := pf.Value[*node]().
		WithEquality(
			func(seed maphash.Seed, n *node) uint64 { f.step("hash"); return hashID(seed, n) },
			func(a, b *node) bool { f.step("equal"); return sameID(a, b) }).
		WithCopyIn(func(n *node) *node { f.step("clone"); return cloneNode(n) }).
		WithOwnership(
			func(n *node) { f.step("acquire"); f.count(n, 1) },
			func(n *node) { f.count(n, -1); f.step("relinquish") })
	f.nodeTable = maptable.New(side, side, maptable.WithRemovalHook(func(_, _ *node, _ maptable.Cause) { f.step("hook") }))
	for _, n := range newNodes(3) {
		f.Store(n, n)
	}
	return f
}

func (f *minefield) receive(n *node, ok bool) {
	if ok {
		f.count(n, -1)
	}
}

func (f *minefield) compute(key int, op maptable.Op) {
	f.Compute(newNode(key), func(*node, bool) (*node, maptable.Op) { f.step("callback"); return newNode(9), op })
}

func (f *minefield) load(key int) {
	f.LoadOrCompute(newNode(key), func() (*node, error) { f.step("callback"); return newNode(9), nil })
}

// Keys 0 to 2 are present, and 5 is absent.
var minefieldCalls = map[string]func(*minefield){
	"Load":             func(f *minefield) { f.Load(newNode(1)) },
	"Use":              func(f *minefield) { f.Use(newNode(1), func(*node) { f.step("callback") }) },
	"insert":           func(f *minefield) { f.Store(newNode(5), newNode(9)) },
	"overwrite":        func(f *minefield) { f.Store(newNode(1), newNode(9)) },
	"Swap":             func(f *minefield) { f.receive(f.Swap(newNode(1), newNode(9))) },
	"LoadOrStore":      func(f *minefield) { f.LoadOrStore(newNode(5), newNode(9)) },
	"LoadOrCompute":    func(f *minefield) { f.load(5) },
	"Compute store":    func(f *minefield) { f.compute(1, maptable.Store) },
	"Compute delete":   func(f *minefield) { f.compute(1, maptable.Delete) },
	"CompareAndSwap":   func(f *minefield) { f.CompareAndSwap(newNode(1), newNode(1), newNode(9)) },
	"CompareAndDelete": func(f *minefield) { f.CompareAndDelete(newNode(1), newNode(1)) },
	"Delete":           func(f *minefield) { f.Delete(newNode(1)) },
	"LoadAndDelete":    func(f *minefield) { f.receive(f.LoadAndDelete(newNode(1))) },
	"DeleteFunc":       func(f *minefield) { f.DeleteFunc(func(_, _ *node) bool { f.step("callback"); return true }) },
	"Range":            func(f *minefield) { f.Range(func(_, _ *node) bool { f.step("callback"); return true }) },
	"Clear":            func(f *minefield) { f.Clear() },
	"Clone":            func(f *minefield) { f.Clone().Clear() },
}

// Each call is run once for every call of user code that it makes, with that one
// panicking, exiting, or rewriting the table.
func TestMisbehavingUserCodeNeitherWedgesNorLeaks(t *testing.T) {
	for name, call := range minefieldCalls {
		for _, how := range []string{"panic", "Goexit", "reentry"} {
			t.Run(name+"/"+how, func(t *testing.T) {
				for fuse := int32(1); ; fuse++ {
					f := newMinefield()
					if f.mine = exits[how]; f.mine == nil {
						f.mine = func() {
							f.Delete(newNode(1))
							for _, n := range newNodes(20) {
								f.Store(n, n)
							}
						}
					}
					f.fuse.Store(fuse)
					returned := returns(func() { call(f) })
					if f.fuse.Swap(-1); f.site == "" {
						f.Clear()
						return
					}
					where := fmt.Sprintf("call %d of user code, in %s", fuse, f.site)
					assert.Equal(t, how == "reentry", returned, where)
					if !returned && f.site == "callback" && name != "DeleteFunc" {
						assert.Equal(t, 1, value(f.Load(newNode(1))).id, "the old value stands: "+where)
					}
					f.load(1)
					f.load(5)
					assert.True(t, found(f.Load(newNode(1))) && found(f.Load(newNode(5))), where)
					if f.Clear(); name == "Clone" {
						collector.CollectExhaustively() // for a half-made clone
					}
					assert.Empty(t, f.shares, where)
				}
			})
		}
	}
}

func TestExitingBackgroundHooksStillRelinquish(t *testing.T) {
	var relinquished atomic.Int32
	values := pf.Value[int]().WithOwnership(nil, func(int) { relinquished.Add(1); runtime.Goexit() })
	m := maptable.New(pf.Weak[node](), values, maptable.WithRemovalHook(func(*node, int, maptable.Cause) { runtime.Goexit() }))
	kept := newNodes(10)
	for i, key := range kept {
		m.Store(key, i)
		m.Store(newNode(i), i)
	}
	collector.CollectExhaustively()
	assert.EqualValues(t, 10, relinquished.Load())
	runtime.KeepAlive(m)
	collector.CollectExhaustively()
	assert.EqualValues(t, 20, relinquished.Load())
	runtime.KeepAlive(kept)
}
