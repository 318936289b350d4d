package source

import (
	"sync/atomic"

	"github.com/nibs/nibs/dispatch"
)

// Integer is the types of data that can merge by [NewAdd] and [NewOr].
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Data is a source of the values given to [Data.Merge]. Its event is all values
// since the handler's last call, merged into one. If that is the zero value, the
// handler is not called. It has no goroutine of its own.
type Data[T comparable] struct {
	Source[T]
	mergeValue func(T)
}

// Merge adds value to the next event, and never waits for the handler. It
// synchronizes before the call that gets that event. Values merged before
// activation are kept, and those after cancellation are dropped.
func (d *Data[T]) Merge(value T) {
	if d.mergeValue == nil {
		panic(zeroSource)
	}
	d.mergeValue(value)
}

// NewAdd returns an inactive source that calls handler on q with the sum of the
// values merged. The sum wraps around as T does.
func NewAdd[T Integer](q *dispatch.Queue, handler func(sum T), options ...Option) *Data[T] {
	d, sum := newAccumulating(q, handler, options)
	d.mergeValue = func(value T) {
		if sum.Add(uint64(value)) == uint64(value) {
			d.post(0)
		}
	}
	return d
}

// NewOr returns an inactive source that calls handler on q with the bitwise or
// of the values merged.
func NewOr[T Integer](q *dispatch.Queue, handler func(bits T), options ...Option) *Data[T] {
	d, bits := newAccumulating(q, handler, options)
	d.mergeValue = func(value T) {
		if bits.Or(uint64(value)) == 0 {
			d.post(0)
		}
	}
	return d
}

// NewReplace returns an inactive source that calls handler on q with the latest
// value merged, unless that is the zero value. For a state that can be false, 0 or
// "", merge a pointer to it.
func NewReplace[T comparable](q *dispatch.Queue, handler func(latest T), options ...Option) *Data[T] {
	d := new(Data[T])
	d.init(q, replacing[T]{}, handler, options)
	d.mergeValue = d.post
	return d
}

// accumulating merges without a lock. Whoever finds the word zero posts an empty
// event, and collect trades that for the word.
type accumulating[T Integer] struct {
	defaults[T]
	word atomic.Uint64
}

func newAccumulating[T Integer](q *dispatch.Queue, handler func(T), options []Option) (*Data[T], *atomic.Uint64) {
	d, k := new(Data[T]), new(accumulating[T])
	d.init(q, k, handler, options)
	return d, &k.word
}

func (k *accumulating[T]) collect(T) (T, bool) {
	value := T(k.word.Swap(0))
	return value, value != 0
}

type replacing[T comparable] struct{ defaults[T] }

func (replacing[T]) collect(latest T) (T, bool) {
	var zero T
	return latest, latest != zero
}
