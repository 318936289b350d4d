package main

// The other calls of a strong array, each beside the same work on a locked slice.

import (
	"encoding/json"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/pointerarray"
)

func init() {
	type (
		own   = *pointerarray.Array[*listed]
		slots = []*listed
	)
	// Both functions leave the length as it was. The slice's runs under its lock.
	add := func(name string, calls int, nibs func(a, twin own, e *listed), peer func(s *lockedSlice, twin slots, e *listed)) {
		timing := func(open func(elements slots) func(*listed)) workload {
			return func(m *meter, size int) {
				elements := newListed(size)
				call := open(elements)
				settle()
				m.repeat(func() int {
					for range calls {
						call(elements[size/2])
					}
					return calls
				})
			}
		}
		widerRows = append(widerRows, versus(name, []int{30, 3e5}, "mutex",
			timing(func(elements slots) func(*listed) {
				a := pointerarray.Strong[*listed]()
				a.AppendAll(slices.Values(elements))
				twin := a.Clone()
				return func(e *listed) { nibs(a, twin, e) }
			}),
			timing(func(elements slots) func(*listed) {
				s := &lockedSlice{lockedSlots[*listed]{slots: slices.Clone(elements)}}
				return s.locking(peer, elements)
			})))
	}
	const many, few = 1000, 20
	add("array-use", many, func(a, _ own, _ *listed) { a.Use(a.Len()/2, weighOne) }, func(s *lockedSlice, _ slots, _ *listed) { weighOne(s.slots[len(s.slots)/2]) })
	add("array-push-pop", many, func(a, _ own, e *listed) { a.Append(e); a.Delete(a.Len() - 1) },
		func(s *lockedSlice, twin slots, e *listed) {
			s.slots = append(s.slots, e)
			s.relock()
			s.slots = slices.Delete(s.slots, len(twin), len(twin)+1)
		})
	add("array-queue", many, func(a, _ own, e *listed) { a.Append(e); a.Delete(0) },
		func(s *lockedSlice, _ slots, e *listed) {
			s.slots = append(s.slots, e)
			s.relock()
			s.slots[0], s.slots = nil, s.slots[1:]
		})
	add("array-insert-delete", few, func(a, twin own, e *listed) { a.Insert(twin.Len()/3, e); a.Delete(twin.Len() / 2) },
		func(s *lockedSlice, twin slots, e *listed) {
			s.slots = slices.Insert(s.slots, len(twin)/3, e)
			s.relock()
			s.slots = slices.Delete(s.slots, len(twin)/2, len(twin)/2+1)
		})
	add("array-pad-compact", few, func(a, _ own, _ *listed) { a.SetLen(a.Len() + 8); a.Compact() },
		func(s *lockedSlice, _ slots, _ *listed) {
			s.slots = append(s.slots, make(slots, 8)...)
			s.relock()
			s.slots = slices.DeleteFunc(s.slots, func(e *listed) bool { return e == nil })
		})
	add("array-index", few, func(a, twin own, e *listed) { expect("as the index", a.Index(e), twin.Len()/2) },
		func(s *lockedSlice, twin slots, e *listed) {
			expect("as the index", slices.Index(s.slots, e), len(twin)/2)
		})
	add("array-contains", few, func(a, _ own, e *listed) { must(a.Contains(e)) }, func(s *lockedSlice, _ slots, e *listed) { must(slices.Contains(s.slots, e)) })
	add("array-all", few, func(a, _ own, _ *listed) {
		for _, e := range a.All() {
			weighOne(e)
		}
	}, func(s *lockedSlice, _ slots, _ *listed) {
		for _, e := range s.slots {
			weighOne(e)
		}
	})
	add("array-backward", few, func(a, _ own, _ *listed) {
		for _, e := range a.Backward() {
			weighOne(e)
		}
	}, func(s *lockedSlice, _ slots, _ *listed) {
		for _, e := range slices.Backward(s.slots) {
			weighOne(e)
		}
	})
	add("array-clone", few, func(a, _ own, _ *listed) { runtime.KeepAlive(a.Clone()) }, func(s *lockedSlice, _ slots, _ *listed) {
		clonedSlice = &lockedSlice{lockedSlots[*listed]{slots: slices.Clone(s.slots)}}
		runtime.KeepAlive(clonedSlice)
	})
	add("array-equal", few, func(a, twin own, _ *listed) { must(a.Equal(twin)) }, func(s *lockedSlice, twin slots, _ *listed) { must(slices.Equal(s.slots, twin)) })
	add("array-json", 1, func(a, _ own, _ *listed) { throughJSON(a) }, func(s *lockedSlice, _ slots, _ *listed) { throughJSON((*codedSlice)(&s.slots)) })

	widerRows = append(widerRows,
		versus("array-append-all", thousands, "mutex",
			onNewTables(fullArray, func(a intArray, more []int) { a.AppendAll(slices.Values(more)) }),
			onNewTables(fullSlice, func(s intSlice, more []int) {
				s.mu.Lock()
				s.slots = slices.AppendSeq(s.slots, slices.Values(more))
				s.mu.Unlock()
			})),
		versus("array-clear", thousands, "mutex",
			onNewTables(fullArray, func(a intArray, _ []int) { a.Clear() }),
			onNewTables(fullSlice, func(s intSlice, _ []int) { s.mu.Lock(); s.slots = nil; s.mu.Unlock() })),
	)

	worst := func(name string, call func(a array, length int, e *listed)) {
		work := func(m *meter, newArray func() array, size int) {
			m.repeat(func() int { return worstArrayCall(m, newArray(), size, call) })
		}
		widerRows = append(widerRows, newRow(name, huge, doing(work, observerArrays...), noWorse).in(worstTime).steadily())
	}
	worst("array-worst-append", func(a array, _ int, e *listed) { a.append(e) })
	worst("array-worst-at", func(a array, length int, _ *listed) { a.at(length / 4) })
	worst("array-worst-set", func(a array, length int, e *listed) { a.set(length/4, e) })
}

type (
	intArray = *pointerarray.Array[int]
	intSlice = *lockedSlots[int]
)

func fullArray(elements []int) intArray {
	a := pointerarray.Strong[int]()
	each(elements, a.Append)
	return a
}

func fullSlice(elements []int) intSlice {
	s := new(lockedSlots[int])
	each(elements, s.push)
	return s
}

var clonedSlice *lockedSlice // so that the clone is made

//go:noinline
func (s *lockedSlice) locking(call func(*lockedSlice, []*listed, *listed), twin []*listed) func(*listed) {
	return func(e *listed) { s.mu.Lock(); call(s, twin, e); s.mu.Unlock() }
}

// relock stands between two calls.
func (l *lockedSlots[E]) relock() {
	l.mu.Unlock()
	l.mu.Lock()
}

func weighOne(e *listed) { must(e.Weight == 1) }

// A codedSlice has JSON methods, as a type that holds a lock needs.
type codedSlice []*listed

func (s *codedSlice) MarshalJSON() ([]byte, error) { return json.Marshal([]*listed(*s)) }

func (s *codedSlice) UnmarshalJSON(text []byte) error {
	*s = nil
	return json.Unmarshal(text, (*[]*listed)(s))
}

func throughJSON(v any) {
	text, err := json.Marshal(v)
	must(err == nil && json.Unmarshal(text, v) == nil)
}

// worstArrayCall finds the slowest call while another goroutine fills a list of
// observers and then has it drop the one in a hundred that died.
func worstArrayCall(m *meter, a array, size int, call func(a array, length int, e *listed)) (calls int) {
	var length atomic.Int64
	var done atomic.Bool
	resident := new(listed)
	a.append(resident)
	go func() {
		defer done.Store(true)
		for length.Add(1) < int64(size) {
			if length.Load()%100 == 0 {
				a.append(new(listed))
			} else {
				a.append(resident)
			}
		}
		runtime.GC()
		a.weigh() // at which the slice compacts
		collector.CollectExhaustively()
	}()
	for ; calls == 0 || !done.Load(); calls++ {
		m.timeCall(func() { call(a, int(length.Load()), resident) })
		time.Sleep(50 * time.Microsecond)
	}
	return calls
}
