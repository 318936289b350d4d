package hashtable_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/hashtable"
	"github.com/nibs/nibs/foundation/internal/testkit"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

func TestSetsAgreeWithMaps(t *testing.T) {
	identity := func(i int) int { return i }
	t.Run("integers", func(t *testing.T) { checkModel(t, pf.Strong[int](), identity) })
	t.Run("strings", func(t *testing.T) { checkModel(t, pf.Strong[string](), strconv.Itoa) })
	t.Run("equality", func(t *testing.T) { checkModel(t, anyCase(), strconv.Itoa) })
	t.Run("weak", func(t *testing.T) { checkModel(t, pf.Weak[node](), newNode) })
	t.Run("weak equality", func(t *testing.T) { checkModel(t, byID(pf.Weak[node]()), newNode) })
	t.Run("weak interface", func(t *testing.T) {
		checkModel(t, pf.WeakInterface[any](), func(i int) any { return newNode(i) })
	})
	t.Run("owned", func(t *testing.T) {
		var s testkit.Shares[int]
		checkModel(t, s.Owning(pf.Strong[int]()), identity)
		collector.CollectExhaustively()
		assert.Empty(t, s.Held())
	})
}

// checkModel draws both operands from three sets, so they are often the same.
func checkModel[T comparable](t *testing.T, f pf.Functions[T], element func(int) T) {
	for seed := range uint64(6) {
		random, universe := rand.New(rand.NewPCG(seed, 1)), make([]T, 2<<seed)
		for i := range universe {
			universe[i] = element(i)
		}
		sets := []*hashtable.Table[T]{hashtable.New(f), hashtable.New(f), hashtable.New(f)}
		models := []map[T]bool{{}, {}, {}}
		for step := range 1000 {
			i, j, v := random.IntN(3), random.IntN(3), universe[random.IntN(len(universe))]
			a, b, model, other := sets[i], sets[j], models[i], maps.Clone(models[j])
			at := fmt.Sprint("seed ", seed, ", step ", step)
			common := maps.Clone(model)
			maps.DeleteFunc(common, func(v T, _ bool) bool { return !other[v] })

			member, ok := a.Member(v)
			require.True(t, ok == model[v] && ok == a.Contains(v) && (ok && member == v || !ok && member == *new(T)), at)
			member, ok = a.Any()
			require.True(t, ok == (len(model) > 0) && (!ok || model[member]), at)
			require.Equal(t, len(common) == len(model), a.SubsetOf(b), at)
			require.Equal(t, len(common) > 0, a.Intersects(b), at)
			require.Equal(t, maps.Equal(model, other), a.Equal(b), at)

			switch op := random.IntN(24); {
			case op < 2:
				a.Union(b)
				maps.Copy(model, other)
			case op == 2:
				a.Intersect(b)
				models[i] = common
			case op == 3:
				a.Subtract(b)
				maps.DeleteFunc(model, func(v T, _ bool) bool { return other[v] })
			case op == 4:
				sets[i], models[i] = b.Clone(), other
			case op < 8:
				require.Equal(t, model[v], a.Delete(v), at)
				delete(model, v)
			case op < 16:
				require.Equal(t, !model[v], a.Insert(v), at)
				model[v] = true
			default:
				require.True(t, v == a.Intern(v), at)
				model[v] = true
			}
			for k, set := range sets {
				members := slices.Collect(set.All())
				stray := slices.ContainsFunc(members, func(v T) bool { return !models[k][v] })
				require.True(t, !stray && len(members) == len(models[k]) && set.Len() == len(members), at)
			}
		}
		runtime.KeepAlive(universe)
	}
}

func TestWhoseEqualityCounts(t *testing.T) {
	exact := func() *hashtable.Table[string] { return setOf("a", "b") }
	loose := func() *hashtable.Table[string] { return filled(anyCase(), "A", "B", "C") }
	after := func(operation func(a, b *hashtable.Table[string]), a, b *hashtable.Table[string]) *hashtable.Table[string] {
		operation(a, b)
		return a
	}
	type set = *hashtable.Table[string]

	assertMembers(t, after(set.Union, exact(), loose()), "a", "b", "A", "B", "C")
	assertMembers(t, after(set.Union, loose(), exact()), "A", "B", "C")
	assertMembers(t, after(set.Subtract, exact(), loose()), "a", "b")
	assertMembers(t, after(set.Subtract, loose(), exact()), "C")
	assertMembers(t, after(set.Intersect, exact(), loose()), "a", "b")
	assertMembers(t, after(set.Intersect, loose(), exact()))
	assert.True(t, exact().SubsetOf(loose()) && exact().Intersects(loose()))
	assert.False(t, filled(anyCase(), "A").SubsetOf(exact()) || loose().Intersects(exact()))

	one := filled(anyCase(), "a")
	assert.True(t, one.Equal(setOf("a")) && one.Equal(filled(anyCase(), "A")))
	for _, other := range []set{setOf("A"), setOf("a", "A")} {
		assert.False(t, one.Equal(other) || other.Equal(one))
	}
}

func TestTheEmptySet(t *testing.T) {
	empty := setOf[int]()
	assert.True(t, empty.SubsetOf(empty) && empty.SubsetOf(setOf(1)))
	assert.False(t, empty.Intersects(empty) || empty.Intersects(setOf(1)) || setOf(1).Intersects(empty))
}

func TestAlgebraTakesAndGivesUpOneShareEach(t *testing.T) {
	var s testkit.Shares[int]
	a, b := filled(s.Owning(pf.Strong[int]()), 1, 2), filled(s.Owning(pf.Strong[int]()), 2, 3)
	a.Union(b)
	a.Union(a)
	a.Intersect(a)
	assert.Equal(t, map[int]int{1: 1, 2: 2, 3: 2}, s.Held())
	a.Intersect(b)
	assert.Equal(t, map[int]int{2: 2, 3: 2}, s.Held())
	b.Subtract(a)
	assert.Equal(t, map[int]int{2: 1, 3: 1}, s.Held())
	a.Subtract(a)
	assert.Empty(t, s.Held())
}

func TestUnsweptDeathsDontSpoilComparisons(t *testing.T) {
	live := newNode(0)
	a, b := filled(pf.Weak[node](), live, newNode(1), newNode(2)), setOf(live)
	runtime.GC()
	assert.True(t, a.Equal(b) && b.Equal(a) && a.SubsetOf(b) && a.Clone().Equal(b))
}
