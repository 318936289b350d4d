package arc_test

import (
	"hash/maphash"
	"iter"
	"runtime"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/arc"
	"github.com/nibs/nibs/foundation/association"
	"github.com/nibs/nibs/foundation/cache"
	"github.com/nibs/nibs/foundation/hashtable"
	"github.com/nibs/nibs/foundation/maptable"
	"github.com/nibs/nibs/foundation/notification"
	"github.com/nibs/nibs/foundation/pointerarray"
	"github.com/nibs/nibs/foundation/pointerfunctions"
)

// A holder refers weakly to the things that are put in it.
type holder struct {
	put   func(*thing)
	views func(*thing) []bool // whether each way of looking finds it
	len   func() int          // nil if there is none
}

func yields[T any](seq iter.Seq[T], x *thing) bool {
	return slices.ContainsFunc(slices.Collect(seq), func(v T) bool { return any(v) == x })
}

func second[T any](_ T, ok bool) bool { return ok }

func tableHolder[K, V any](table *maptable.Table[K, V], entry func(*thing) (K, V)) holder {
	return holder{
		func(x *thing) { table.LoadOrStore(entry(x)); table.Store(entry(x)) },
		func(x *thing) []bool {
			key, _ := entry(x)
			return []bool{
				second(table.Load(key)), table.Use(key, func(V) {}), second(table.Clone().Load(key)),
				yields(table.Keys(), x) || yields(table.Values(), x),
			}
		},
		table.Len,
	}
}

func setHolder[T any](members pointerfunctions.Functions[T]) holder {
	set := hashtable.New(members)
	return holder{
		func(x *thing) { set.Delete(any(x).(T)); set.Insert(any(x).(T)); set.Intern(any(x).(T)) },
		func(x *thing) []bool {
			return []bool{set.Contains(any(x).(T)), second(set.Member(any(x).(T))), yields(set.All(), x)}
		},
		set.Len,
	}
}

func arrayHolder[T any](elements pointerfunctions.Functions[T]) holder {
	array := pointerarray.SelfCompacting(elements)
	return holder{
		func(x *thing) { array.Append(any(x).(T)) },
		func(x *thing) []bool { return []bool{array.Contains(any(x).(T)), yields(array.Values(), x)} },
		array.Len,
	}
}

func variableHolder[T any]() holder {
	var variables [2]collector.WeakVar[T]
	return holder{
		put:   func(x *thing) { variables[x.id].Store(any(x).(T)) },
		views: func(x *thing) []bool { return []bool{any(variables[x.id].Load()) == x} },
	}
}

func centerHolder(register func(*notification.Center, *notification.Name[*[]int], *thing)) holder {
	center, name := new(notification.Center), notification.NewName[*[]int]("roll call")
	return holder{
		func(x *thing) { register(center, name, x) },
		func(x *thing) []bool {
			var heard []int
			notification.Post(center, name, x, &heard)
			return []bool{slices.Contains(heard, x.id)}
		},
		center.Len,
	}
}

func answer(x *thing, note notification.Note[*[]int]) { *note.Payload = append(*note.Payload, x.id) }

func newHolders() map[string]holder {
	weak, weakInterface := pointerfunctions.Weak[thing](), pointerfunctions.WeakInterface[identified]()
	byID := weak.WithEquality(
		func(_ maphash.Seed, x *thing) uint64 { return 0 }, // all collide
		func(a, b *thing) bool { return a.id == b.id })
	asKey := func(x *thing) (*thing, int) { return x, x.id }
	asValue := func(x *thing) (int, *thing) { return x.id, x }
	asBoth := func(x *thing) (*thing, *thing) { return x, x }
	var references [2]collector.Weak[thing]
	cached := cache.New[int, thing](10)
	assigned, owners := association.NewKey[thing](association.Assign[*thing]()), newChain(2, nil)
	ownerOf := func(x *thing) *thing { return []*thing{owners, owners.next.Load()}[x.id] }
	return map[string]holder{
		"Weak": {
			put:   func(x *thing) { references[x.id] = collector.MakeWeak(x) },
			views: func(x *thing) []bool { return []bool{references[x.id].Load() == x} },
		},
		"WeakVar":           variableHolder[*thing](),
		"WeakVar interface": variableHolder[identified](),
		"weak to strong":    tableHolder(maptable.WeakToStrong[thing, int](), asKey),
		"strong to weak":    tableHolder(maptable.StrongToWeak[int, thing](), asValue),
		"weak to weak":      tableHolder(maptable.WeakToWeak[thing, thing](), asBoth),
		"ephemeron":         tableHolder(maptable.Ephemeron[thing, *thing](), asBoth),
		"equal keys":        tableHolder(maptable.New(byID, pointerfunctions.Value[int]()), asKey),
		"interface table":   tableHolder(maptable.New(weakInterface, weakInterface), func(x *thing) (identified, identified) { return x, x }),
		"set":               setHolder(weak),
		"equal set":         setHolder(byID),
		"interface set":     setHolder(weakInterface),
		"array":             arrayHolder(weak),
		"interface array":   arrayHolder(weakInterface),
		"observer": centerHolder(func(c *notification.Center, name *notification.Name[*[]int], x *thing) {
			notification.AddObserver(c, name, x, answer)
		}),
		"sender": centerHolder(func(c *notification.Center, name *notification.Name[*[]int], x *thing) {
			notification.Observe(c, name, func(note notification.Note[*[]int]) { answer(x, note) }, notification.From(x))
		}),
		"cache": {
			func(x *thing) { cached.Store(x.id, x) },
			func(x *thing) []bool { return []bool{second(cached.Load(x.id))} },
			cached.Len,
		},
		"assigned association": {
			put:   func(x *thing) { assigned.Set(ownerOf(x), x) },
			views: func(x *thing) []bool { return []bool{second(assigned.Get(ownerOf(x)))} },
		},
	}
}

func TestEveryWeakHolderHidesTheDead(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for name, h := range newHolders() {
		t.Run(name, func(t *testing.T) {
			deallocated := false
			survivor, x := newThing(0, nil), newThing(1, func(x *thing) {
				deallocated = true
				assert.NotContains(t, h.views(x), true)
				h.put(x)
				assert.NotContains(t, h.views(x), true, "born dead")
			})
			h.put(x)
			h.put(survivor)
			assert.NotContains(t, h.views(x), false)
			arc.Release(x)
			require.True(t, deallocated)

			collector.CollectExhaustively()
			if h.len != nil {
				assert.Equal(t, 1, h.len())
			}
			assert.NotContains(t, h.views(x), true)
			assert.NotContains(t, h.views(survivor), false)
			runtime.KeepAlive(survivor)
		})
	}
}

func TestThousandsDieInTurn(t *testing.T) {
	var weaks [][2]collector.Weak[thing]
	var things []*thing
	set := hashtable.Weak[thing]()
	for id := range 5000 {
		x := newThing(id, nil)
		set.Insert(x)
		things, weaks = append(things, x), append(weaks, [2]collector.Weak[thing]{collector.MakeWeak(x), collector.MakeWeak(x)})
	}
	for id, x := range things {
		require.True(t, weaks[id][0].Load() == x && set.Contains(x))
		arc.Release(x)
		require.True(t, weaks[id][0].Load() == nil && weaks[id][1].Load() == nil && !set.Contains(x))
	}
}

func TestDeadKeyLetsGoOfItsValue(t *testing.T) {
	var died deaths
	key, value := newThing(0, nil), newThing(1, died.note)
	owning := maptable.New(pointerfunctions.Weak[thing](), pointerfunctions.Counted[*thing]())
	owning.Store(key, value)
	ephemeron := maptable.Ephemeron[thing, *[64]byte]()
	ephemeron.Store(key, new([64]byte))
	inHeader := collector.MakeWeak(slices.Collect(ephemeron.Values())[0])
	arc.Release(value)
	arc.Release(key)
	collector.CollectExhaustively()
	assert.Equal(t, deaths{1}, died)
	assert.Nil(t, inHeader.Load())
	runtime.KeepAlive([]any{key, owning, ephemeron})
}

func TestCacheStopsKeepingTheDead(t *testing.T) {
	c, x := cache.New[int, thing](10), newThing(1, nil)
	c.Store(0, x)
	arc.Release(x)
	assert.False(t, second(c.Load(0)))
	assert.Zero(t, c.Cost())
	fresh, err := c.LoadOrCompute(0, func() (*thing, error) { return newThing(2, nil), nil })
	require.NoError(t, err)
	assert.Equal(t, 2, fresh.id)
}

func TestPinnedValuesOutliveTheirReplacement(t *testing.T) {
	const n = 5000
	table := maptable.New(pointerfunctions.Strong[int](), pointerfunctions.Counted[*thing]())
	key, owner := association.NewKey[thing, *thing](), newThing(0, nil)
	var died atomic.Int32
	use := func(x *thing) {
		runtime.Gosched()
		assert.Equal(t, 1, x.id)
	}
	together(func() {
		for range n {
			x := newThing(1, func(x *thing) { x.id = 0; died.Add(1) })
			table.Store(0, x)
			key.Set(owner, x)
			arc.Release(x)
			runtime.Gosched()
		}
	}, func() {
		for range n {
			table.Use(0, use)
			key.Use(owner, use)
			table.Values()(func(x *thing) bool { use(x); return true })
		}
	})
	table.Clear()
	arc.Release(owner)
	assert.EqualValues(t, n, died.Load())
	runtime.KeepAlive(key)
}

func TestAssociationsGoAfterDealloc(t *testing.T) {
	var died deaths
	plain, keys := association.NewKey[thing, []*thing](), make([]*association.Key[thing, *thing], 20)
	owner := newThing(-1, func(x *thing) {
		assert.True(t, second(keys[0].Get(x)) && second(plain.Get(x)))
		assert.Empty(t, died)
	})
	plain.Set(owner, []*thing{owner})
	for id := range keys {
		keys[id] = association.NewKey[thing, *thing]()
		value := newThing(id, func(x *thing) {
			if died.note(x); x.id%5 == 0 {
				panic("boom")
			}
		})
		keys[id].Set(owner, value)
		arc.Release(value)
	}
	assert.PanicsWithValue(t, "boom", func() { arc.Release(owner) })
	assert.Len(t, died, len(keys))
	assert.False(t, second(plain.Get(owner)))

	late := newThing(0, nil)
	keys[0].Set(owner, late)
	assert.Equal(t, 1, arc.Count(late))
	runtime.KeepAlive(keys)
}

func TestAssociationMayPointBackAtAnOwnerWithTwoHeaders(t *testing.T) {
	type owner struct {
		collector.Object
		thing
	}
	type value struct {
		arc.Object
		back *owner
	}
	key := association.NewKey[owner, *value]()
	o, v := arc.New[owner](), arc.New[value]()
	v.back = o
	key.Set(o, v)
	arc.Release(v)
	assert.Equal(t, 1, arc.Count(v))
	arc.Release(o)
	assert.Zero(t, arc.Count(v))
	runtime.KeepAlive(key)
}

func TestComputeAsksAgainIfTheValueIsReleasedMeanwhile(t *testing.T) {
	table := maptable.StrongToWeak[int, thing]()
	old, next := arc.New[thing](), arc.New[thing]()
	defer arc.Release(next)
	table.Store(1, old)
	var saw []bool
	table.Compute(1, func(_ *thing, loaded bool) (*thing, maptable.Op) {
		if saw = append(saw, loaded); loaded {
			arc.Release(old)
			assert.False(t, second(table.Load(1)))
		}
		return next, maptable.Store
	})
	assert.Equal(t, []bool{true, false}, saw, "an entry that was seen gone can't be replaced")
}
