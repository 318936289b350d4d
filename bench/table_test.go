package main

import (
	"math/rand/v2"
	"runtime"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestContendersAgreeWithAMap(t *testing.T) {
	t.Run("weak keys", weakKeys.testAgainstMap)
	t.Run("weak values", weakValues.testAgainstMap)
	t.Run("ephemerons", ephemerons.testAgainstMap)
	t.Run("int keys", intKeys.testAgainstMap)
	t.Run("bytes keys", bytesKeys.testAgainstMap)
}

func (f family[K, V]) testAgainstMap(t *testing.T) {
	const size = 16
	for _, member := range f.impls {
		t.Run(member.name, func(t *testing.T) {
			keys, values := f.entries(size)
			table, model, random := member.newTable(), map[int]V{}, rand.New(rand.NewPCG(3, 4))
			for range 500 {
				i, j := random.IntN(size), random.IntN(size)
				key := keys[i : i+1]
				want, present := model[i]
				hits, got := table.loadEach(key)
				require.Equal(t, present, hits == 1)
				require.Equal(t, want, got)

				computing, computes := table.(computingTable[K, V])
				switch op := random.IntN(3); {
				case op == 0:
					table.deleteEach(key)
					delete(model, i)
				case op == 1 && computes:
					if !present {
						model[i] = values[j]
					}
					require.Equal(t, model[i], computing.computeEach(key, values[j]))
				default:
					table.storeEach(key, values[j:])
					model[i] = values[j]
				}
				entries, _, _ := table.walk()
				require.Equal(t, len(model), entries)
				require.Equal(t, len(model), table.Len())
			}
			runtime.KeepAlive(keys)
			runtime.KeepAlive(values)
		})
	}
}

func TestWeakContendersDropOnlyTheDead(t *testing.T) {
	t.Run("weak keys", weakKeys.testDropsOnlyTheDead)
	t.Run("weak values", weakValues.testDropsOnlyTheDead)
}

func (f family[K, V]) testDropsOnlyTheDead(t *testing.T) {
	const live = 100
	for _, member := range f.impls {
		t.Run(member.name, func(t *testing.T) {
			table := member.newTable()
			table.storeEach(f.entries(3 * live))
			keys, values := f.entries(live) // equal keys replace values that then die
			table.storeEach(keys, values)
			for cycles := 0; table.Len() > live && cycles < 64; cycles++ {
				settle()
			}
			hits, _ := table.loadEach(keys)
			assert.Equal(t, live, hits)
			assert.Equal(t, live, table.Len())
			runtime.KeepAlive(keys)
			runtime.KeepAlive(values)
		})
	}
}

func TestExpertCopesWithAReusedAddress(t *testing.T) {
	table := newExpertWeakKeys[int]().(*expertWeakKeys[int])
	keys := []*object{newObject(0)}
	address := addressOf(keys[0])

	table.Store(address, expertEntry[int]{weak.Pointer[object]{}, 1})
	hits, _ := table.loadEach(keys)
	assert.Zero(t, hits, "found the entry of a dead key that had this address")

	table.storeEach(keys, []int{2})
	table.forget(address)
	_, value := table.loadEach(keys)
	assert.Equal(t, 2, value, "the dead key's late cleanup deleted the new entry")
}
