package association_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/arc"
	"github.com/nibs/nibs/foundation/association"
	"github.com/nibs/nibs/foundation/internal/testkit"
	"github.com/nibs/nibs/foundation/pointerfunctions"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type plain struct {
	name string
	n    int
}

func (p *plain) Name() string { return p.name }

type headed struct {
	collector.Object
	plain
}

type note struct{ about any }

func gone[T any](w collector.Weak[T]) bool {
	collector.CollectExhaustively()
	return w.Load() == nil
}

func unset[V any](_ V, ok bool) bool { return !ok }

func TestOwnersWithAHeader(t *testing.T)    { testOwner[headed](t) }
func TestOwnersWithoutAHeader(t *testing.T) { testOwner[plain](t) }

func testOwner[T any](t *testing.T) {
	t.Run("matches a model", func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		var keys [20]*association.Key[T, int]
		var owners [8]*T
		for i := range keys {
			keys[i], owners[i%len(owners)] = association.NewKey[T, int](), new(T)
		}
		model := map[[2]int]int{}
		for step := range 20_000 {
			k, o := random.IntN(len(keys)), random.IntN(len(owners))
			switch action := random.IntN(100); {
			case action == 0:
				association.RemoveAll(owners[o])
				for k := range keys {
					delete(model, [2]int{k, o})
				}
			case action < 20:
				keys[k].Delete(owners[o])
				delete(model, [2]int{k, o})
			case action < 60:
				keys[k].Set(owners[o], step)
				model[[2]int{k, o}] = step
			default:
				want, present := model[[2]int{k, o}]
				got, ok := keys[k].Get(owners[o])
				require.Equal(t, []any{want, present}, []any{got, ok}, "step %d", step)
			}
		}
	})

	t.Run("retain keeps a value until nil, the owner's death or the key's", func(t *testing.T) {
		key, owner := association.NewKey[T, *note](), new(T)
		set := func(key *association.Key[T, *note], owner *T) collector.Weak[note] {
			value := new(note)
			key.Set(owner, value)
			return collector.MakeWeak(value)
		}
		value := set(key, owner)
		assert.False(t, gone(value))
		key.Set(owner, nil)
		assert.True(t, gone(value))
		assert.True(t, unset(key.Get(owner)))

		assert.True(t, gone(set(key, new(T))))
		assert.True(t, gone(set(association.NewKey[T, *note](), owner)))
		runtime.KeepAlive(key)
		runtime.KeepAlive(owner)
	})

	t.Run("assign is weak, and takes its owner or a non-object", func(t *testing.T) {
		key, owner := association.NewKey[T](association.Assign[any]()), new(T)
		key.Set(owner, new(note))
		collector.CollectExhaustively()
		assert.True(t, unset(key.Get(owner)))

		key.Set(owner, owner)
		assert.True(t, key.Use(owner, func(value any) { assert.Same(t, owner, value) }))
		key.Set(owner, (*note)(nil))
		assert.True(t, unset(key.Get(owner)))

		number := association.NewKey[T](association.Assign[int]())
		number.Set(owner, 7)
		collector.CollectExhaustively()
		assert.False(t, unset(number.Get(owner)))
	})

	t.Run("copy clones once, on set", func(t *testing.T) {
		clones := 0
		key := association.NewKey[T](association.Copy(func(s []int) []int { clones++; return slices.Clone(s) }))
		owner, original := new(T), []int{1}
		key.Set(owner, original)
		original[0] = 2
		got, _ := key.Get(owner)
		assert.Equal(t, []int{1}, got)
		assert.Equal(t, 1, clones)
	})

	t.Run("an owned value is released after the new one is taken, and with its owner", func(t *testing.T) {
		var mu sync.Mutex
		var events []string
		log := func(what string) func(int) {
			return func(n int) { mu.Lock(); defer mu.Unlock(); events = append(events, fmt.Sprint(what, n)) }
		}
		key := association.NewKey[T](pointerfunctions.Value[int]().WithOwnership(log("+"), log("-")))
		owner := new(T)
		key.Set(owner, 1)
		key.Use(owner, func(int) {
			key.Set(owner, 2)
			log("used")(1)
		})
		association.RemoveAll(owner)
		key.Set(owner, 3)
		collector.CollectExhaustively()
		assert.Equal(t, []string{"+1", "+2", "used1", "-1", "-2", "+3", "-3"}, events)
		runtime.KeepAlive(key)
	})

	t.Run("nil owners", func(t *testing.T) {
		key := association.NewKey[T, int]()
		assert.True(t, unset(key.Get(nil)))
		key.Delete(nil)
		assert.PanicsWithValue(t, "association: Set on a nil owner; check for nil first", func() { key.Set(nil, 1) })
	})
}

// backPointers returns values that plainly lead to p.
func backPointers(p *plain) map[string]any {
	return map[string]any{
		"itself":           p,
		"its field":        &p.n,
		"a struct":         note{p},
		"behind pointer":   &note{p},
		"typed field":      &struct{ a, b *plain }{b: p},
		"a slice":          []*plain{nil, p},
		"an array":         [2]any{1, p},
		"a closure":        func() int { return p.n },
		"a method value":   p.Name,
		"a callback field": &struct{ call func() string }{p.Name},
	}
}

func TestABackPointerIsRefusedWithoutAHeader(t *testing.T) {
	key, owner := association.NewKey[plain, any](), new(plain)
	for name, value := range backPointers(new(plain)) {
		assert.NotPanics(t, func() { key.Set(owner, value) }, name)
	}
	key.Delete(owner)
	for name, value := range backPointers(owner) {
		func() {
			defer func() { assert.Contains(t, fmt.Sprint(recover()), "collector.Weak", name) }()
			key.Set(owner, value)
		}()
	}
	assert.True(t, unset(key.Get(owner)))

	key.Set(owner, &note{collector.MakeWeak(owner)})
	assert.True(t, gone(collector.MakeWeak(owner)))
	runtime.KeepAlive(key)
}

func TestACopyIsCheckedRatherThanItsOriginal(t *testing.T) {
	owner := new(plain)
	snapshot := association.NewKey[plain](association.Copy(func(p *plain) *plain { return new(*p) }))
	assert.NotPanics(t, func() { snapshot.Set(owner, owner) })
	pinning := association.NewKey[plain](association.Copy(func(*plain) *plain { return owner }))
	assert.Panics(t, func() { pinning.Set(owner, new(plain)) })
}

func TestABackPointerDiesWithAHeadedOwner(t *testing.T) {
	key, owner := association.NewKey[headed, any](), new(headed)
	key.Set(owner, backPointers(&owner.plain))
	assert.True(t, gone(collector.MakeWeak(owner)))
	runtime.KeepAlive(key)
}

func TestLookingBehindAPointerIsNoDataRace(t *testing.T) {
	key, owner, shared := association.NewKey[plain, *note](), new(plain), new(note)
	var done atomic.Bool
	var writer sync.WaitGroup
	writer.Go(func() {
		for !done.Load() {
			shared.about = new(plain)
		}
	})
	for range 1000 {
		key.Set(owner, shared)
	}
	done.Store(true)
	writer.Wait()
	assert.False(t, unset(key.Get(owner)))
}

func TestNewKeyMisuse(t *testing.T) {
	assert.Panics(t, func() { association.NewKey[struct{}, int]() })
	assert.Panics(t, func() { association.NewKey[plain](association.Retain[int](), association.Retain[int]()) })
	assert.Panics(t, func() { association.NewKey[headed](pointerfunctions.Functions[int]{}) })
}

func TestCountedValueInAnInterface(t *testing.T) {
	type resource struct{ arc.Object }
	owner, value := new("owner"), arc.New[resource]()
	testkit.MisuseOf("association")(t, "holds no count", func() { association.NewKey[string, any]().Set(owner, value) })

	key, watch := association.NewKey[string](association.Retain[any]()), collector.MakeWeak(value)
	key.Set(owner, value)
	arc.Release(value)
	assert.NotNil(t, watch.Load())
	key.Set(owner, "not counted")
	assert.Nil(t, watch.Load())
	key.Set(owner, (*resource)(nil))
	key.Delete(owner)
}

func TestGetOrSetKeepsTheFirst(t *testing.T) {
	key, owner, first := association.NewKey[string, *string](), new("owner"), new("first")
	for i, offered := range []*string{nil, first, new("second"), nil} {
		actual, existed := key.GetOrSet(owner, offered)
		assert.Equal(t, i > 1, existed, i)
		assert.Equal(t, i > 0, actual == first, i)
	}
	assertMisuse := testkit.MisuseOf("association")
	assertMisuse(t, "refers to its owner", func() { other := new("other"); key.GetOrSet(other, other) })
	assertMisuse(t, "zero or a copy", func() { new(association.Key[string, int]).GetOrSet(owner, 1) })
	assertMisuse(t, "held weakly", func() { association.Assign[[]byte]() })
}
