package pointerarray_test

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/foundation/internal/testkit"
	"github.com/nibs/nibs/foundation/pointerarray"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

// A slot of the model has an element's ID, or zero for nil.
type slot struct {
	id  int
	due bool // the iteration under way has yet to show it
}

type model[T any] struct {
	*rand.Rand
	t       *testing.T
	array   *pointerarray.Array[T]
	slots   []slot
	element func(id int) T
}

const modelIDs = 12

func (m *model[T]) mutate() {
	n, id := len(m.slots), m.IntN(modelIDs)
	switch i := m.IntN(n + 1); m.IntN(16) {
	case 0, 1, 2, 3, 4, 5:
		m.array.Append(m.element(id))
		m.slots = append(m.slots, slot{id: id})
	case 6, 7, 8:
		m.array.Insert(i, m.element(id))
		m.slots = slices.Insert(m.slots, i, slot{id, 0 < i && i < n && m.slots[i-1].due && m.slots[i].due})
	case 9, 10:
		if i = []int{0, i, n - 1}[m.IntN(3)]; 0 <= i && i < n {
			m.array.Delete(i)
			m.slots = slices.Delete(m.slots, i, i+1)
		}
	case 11, 12:
		if i < n {
			m.array.Set(i, m.element(id))
			m.slots[i].id = id
		}
	case 13:
		i = slices.IndexFunc(m.slots, func(s slot) bool { return s.id == id })
		require.Equal(m.t, i, m.array.Index(m.element(id)))
		require.Equal(m.t, i >= 0, m.array.Contains(m.element(id)))
		require.Equal(m.t, i >= 0, m.array.Remove(m.element(id)))
		if i >= 0 {
			m.slots = slices.Delete(m.slots, i, i+1)
		}
	case 14:
		m.array.Compact()
		if _, hasNoNil := any(m.element(0)).(int); !hasNoNil {
			m.slots = slices.DeleteFunc(m.slots, func(s slot) bool { return s.id == 0 })
		}
	case 15:
		length := m.IntN(n + n/2 + 3)
		m.array.SetLen(length)
		m.slots = append(m.slots, make([]slot, length)...)[:length]
	}
	require.Equal(m.t, len(m.slots), m.array.Len())
}

// iterate changes the array from the loop body. nextDue gives the index that
// must come next, or -1.
func (m *model[T]) iterate(seq iter.Seq2[int, T], nextDue func() int) {
	for i := range m.slots {
		m.slots[i].due = true
	}
	for i, v := range seq {
		require.Equal(m.t, nextDue(), i)
		require.Equal(m.t, m.element(m.slots[i].id), v)
		m.slots[i].due = false
		for range m.IntN(3) {
			m.mutate()
		}
	}
	require.Equal(m.t, -1, nextDue())
}

func (m *model[T]) firstDue() int {
	return slices.IndexFunc(m.slots, func(s slot) bool { return s.due })
}

func (m *model[T]) lastDue() int {
	for i, s := range slices.Backward(m.slots) {
		if s.due {
			return i
		}
	}
	return -1
}

func checkModel[T any](t *testing.T, name string, functions pf.Functions[T], element func(int) T) {
	t.Run(name, func(t *testing.T) {
		for seed := range uint64(40) {
			m := &model[T]{Rand: rand.New(rand.NewPCG(seed, 1)), t: t, array: pointerarray.New(functions), element: element}
			for range 10 {
				for range 30 {
					m.mutate()
				}
				m.iterate(m.array.All(), m.firstDue)
				m.iterate(m.array.Backward(), m.lastDue)
				clone := m.array.Clone()
				require.True(t, clone.Equal(m.array), "seed %d", seed)
				m.array.Clear()
				m.array = clone
				for i, s := range m.slots {
					require.Equal(t, element(s.id), m.array.At(i), "seed %d", seed)
				}
			}
			m.array.Clear()
		}
	})
}

func TestAgainstASlice(t *testing.T) {
	var nodes [modelIDs]*node
	for id := 1; id < modelIDs; id++ {
		nodes[id] = newNode(id)
	}
	pointer := func(id int) *node { return nodes[id] }
	stringer := func(id int) fmt.Stringer {
		if id == 0 {
			return nil
		}
		return nodes[id]
	}
	var s testkit.Shares[*node]
	checkModel(t, "int", pf.Strong[int](), func(id int) int { return id })
	checkModel(t, "pointer", pf.Value[*node](), pointer)
	checkModel(t, "interface", pf.Value[fmt.Stringer](), stringer)
	checkModel(t, "weak", pf.Weak[node](), pointer)
	checkModel(t, "weak by ID", pf.Weak[node]().WithEquality(hashID, sameID), pointer)
	checkModel(t, "weak interface", pf.WeakInterface[fmt.Stringer](), stringer)
	checkModel(t, "copy-in", byID().WithCopyIn(cloneNode), pointer)
	checkModel(t, "owned", s.Owning(byID()), pointer)
	checkModel(t, "owned copies", s.Owning(byID()).WithCopyIn(cloneNode), pointer)
	require.Zero(t, s.Total())
	runtime.KeepAlive(&nodes)
}
