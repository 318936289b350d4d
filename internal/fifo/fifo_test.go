package fifo

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestQueueMatchesASlice(t *testing.T) {
	var queues [2]Queue[int]
	var models [2][]int
	r := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		i := r.IntN(2)
		q, model := &queues[i], models[i]
		switch r.IntN(5) {
		case 0, 1:
			for range r.IntN(300) {
				model = append(model, r.Int())
				q.Push(model[len(model)-1])
			}
		case 2:
			popped := []int{}
			for range r.IntN(len(model) + 1) {
				popped = append(popped, q.Pop())
			}
			require.True(t, slices.Equal(model[:len(popped)], popped))
			model = model[len(popped):]
		case 3:
			q.Take(&queues[1-i])
			model, models[1-i] = append(model, models[1-i]...), nil
		case 4:
			q.Filter(func(v int) bool { return v%3 != 0 })
			model = slices.DeleteFunc(model, func(v int) bool { return v%3 == 0 })
		}
		models[i] = model
		require.Equal(t, len(model), q.Len())
	}
}

func TestAnEmptiedQueueHoldsNothing(t *testing.T) {
	var q Queue[*int]
	for range 1000 {
		q.Push(new(int))
	}
	q.Filter(func(*int) bool { return false })
	require.Equal(t, Queue[*int]{spare: new(chunk[*int])}, q)
}
