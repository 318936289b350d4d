package linearizability

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/anishathalye/porcupine"

	"github.com/nibs/nibs/foundation/pointerarray"
)

func TestArray(t *testing.T) {
	for _, p := range personalities(t) {
		prove(t, p.name, p.array)
	}
}

// slots is the state of an array. An element stays in it until a call shows that
// it has died.
type slots = []rune

// An arraySpec returns the states that a call with its outcome can leave. It may
// change now.
type arraySpec func(c *call, now slots, lives lives) []slots

func onlyIf(legal bool, next slots) []slots {
	if !legal {
		return nil
	}
	return []slots{next}
}

// indexed is for a method that panics unless its index is less than the length
// plus beyond.
func indexed(beyond int, spec arraySpec) arraySpec {
	return func(c *call, now slots, lives lives) []slots {
		if inRange := c.index < len(now)+beyond; !inRange || !c.ok {
			return onlyIf(inRange == c.ok, now)
		}
		return spec(c, now, lives)
	}
}

func changes(change func(c *call, now slots) slots) arraySpec {
	return func(c *call, now slots, _ lives) []slots { return []slots{change(c, now)} }
}

func reads(c *call, now slots, lives lives) []slots {
	may, must := lives.fate(int(now[c.index]), c)
	if may && c.got == 0 || must {
		now[c.index] = 0
	}
	return onlyIf(c.got == int(now[c.index]), now)
}

func compacts(c *call, now slots, lives lives) []slots {
	after := []slots{nil}
	for _, element := range now {
		may, must := lives.fate(int(element), c)
		if element == 0 || must {
			continue
		}
		for i, kept := range after {
			if after[i] = append(slices.Clip(kept), element); may {
				after = append(after, kept)
			}
		}
	}
	return after
}

func setsLen(c *call, now slots) slots { return append(now, make(slots, c.index)...)[:c.index] }

// An arrayMethod is one way to call an array.
type arrayMethod[T any] struct {
	name string
	spec arraySpec
	do   func(i int, value, old T) outcome
}

type array[T any] struct {
	*pointerarray.Array[T]
	elements *supply[T]
	methods  []arrayMethod[T]
}

// shortLen keeps down the number of ways in which a Compact can turn out.
const shortLen, longLen = 6, 40

func arraySubject[T any](h *history, k kind[T]) subject {
	a := pointerarray.New(k.functions)
	element := func(v T, read func(T) outcome) outcome {
		if reflect.ValueOf(&v).Elem().IsZero() {
			return outcome{ok: true}
		}
		return read(v)
	}
	done := outcome{ok: true}
	methods := []arrayMethod[T]{
		{"At", indexed(0, reads), func(i int, _, _ T) outcome {
			return element(a.At(i), func(v T) outcome { return k.found(v, true) })
		}},
		{"Use", indexed(0, reads), func(i int, _, _ T) (saw outcome) {
			a.Use(i, func(v T) { saw = element(v, func(v T) outcome { return k.pinned(h, v) }) })
			return saw
		}},
		{"Set", indexed(0, changes(func(c *call, now slots) slots { return slices.Replace(now, c.index, c.index+1, rune(c.value)) })),
			func(i int, v, _ T) outcome { a.Set(i, v); return done }},
		{"Insert", indexed(1, changes(func(c *call, now slots) slots { return slices.Insert(now, c.index, rune(c.value)) })),
			func(i int, v, _ T) outcome { a.Insert(i, v); return done }},
		{"Append", changes(func(c *call, now slots) slots { return append(now, rune(c.value)) }),
			func(_ int, v, _ T) outcome { a.Append(v); return done }},
		{"Delete", indexed(0, changes(func(c *call, now slots) slots { return slices.Delete(now, c.index, c.index+1) })),
			func(i int, _, _ T) outcome { a.Delete(i); return done }},
		{"SetLen", changes(setsLen), func(i int, _, _ T) outcome { a.SetLen(i); return done }},
		{"Len", func(c *call, now slots, _ lives) []slots { return onlyIf(c.got == len(now), now) },
			func(int, T, T) outcome { return outcome{got: a.Len()} }},
		{"Contains", func(c *call, now slots, _ lives) []slots {
			return onlyIf(c.ok == slices.Contains(now, rune(c.old)), now)
		},
			func(_ int, _, old T) outcome { return outcome{ok: a.Contains(old)} }},
		{"Remove", func(c *call, now slots, _ lives) []slots {
			next := slices.DeleteFunc(now, func(element rune) bool { return element == rune(c.old) })
			return onlyIf(c.ok == (len(next) < len(now)), next)
		}, func(_ int, _, old T) outcome { return outcome{ok: a.Remove(old)} }},
	}
	if nilable := []reflect.Kind{reflect.Pointer, reflect.Interface, reflect.Slice}; slices.Contains(nilable, reflect.TypeFor[T]().Kind()) {
		methods = append(methods, arrayMethod[T]{"Compact", compacts, func(int, T, T) outcome { a.Compact(); return done }})
	}
	return &array[T]{a, newSupply(h, k, 2), methods}
}

func (a *array[T]) call(w *worker) {
	m := a.methods[w.choose(len(a.methods))]
	if (m.name == "Append" || m.name == "Insert") && a.Len() >= shortLen {
		m = a.methods[0]
	}
	old := a.elements.borrow(w.IntN(2))
	defer a.elements.giveBack(old)
	value := a.elements.renew(w.IntN(2), 0)
	defer a.elements.giveBack(value)
	i := w.IntN(1 + w.IntN(shortLen))
	w.record(call{method: m.name, spec: m.spec, index: i, value: value.number, old: old.number}, func() outcome {
		defer func() {
			if failure := recover(); failure != nil {
				if text, _ := failure.(string); !strings.Contains(text, "out of range for length") {
					panic(failure)
				}
			}
		}()
		return m.do(i, value.value, old.value)
	})
}

// resize yields first, since a single call would be over before the others began.
func (a *array[T]) resize(w *worker, n int) bool {
	for range 8 {
		sometimesYield()
	}
	before := a.Len()
	w.record(call{method: "SetLen", spec: changes(setsLen), index: n}, func() outcome { a.SetLen(n); return outcome{} })
	sometimesYield()
	return max(before, n) > 4*min(before, n)
}

func (a *array[T]) grow(w *worker) bool   { return a.resize(w, longLen) }
func (a *array[T]) shrink(w *worker) bool { return a.resize(w, shortLen) }

func (a *array[T]) partition(calls []call) [][]call { return [][]call{calls} }

func (a *array[T]) hazards() []hazard {
	if a.elements.weak() {
		return []hazard{death}
	}
	return nil
}

func (a *array[T]) model(lives lives) porcupine.NondeterministicModel {
	return porcupine.NondeterministicModel{
		Init: func() []any { return []any{""} },
		Step: func(state, input, _ any) (after []any) {
			c := input.(*call)
			for _, next := range c.spec.(arraySpec)(c, slots(state.(string)), lives) {
				after = append(after, string(next))
			}
			return after
		},
	}
}
