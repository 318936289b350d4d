package linearizability

import (
	"iter"
	"testing"

	"github.com/nibs/nibs/foundation/hashtable"
	"github.com/nibs/nibs/foundation/pointerarray"
)

func TestSet(t *testing.T) {
	for _, p := range personalities(t) {
		prove(t, p.name, p.set)
	}
}

func TestSelfCompactingArray(t *testing.T) {
	for _, p := range personalities(t) {
		if p.weak {
			prove(t, p.name, p.selfCompacting)
		}
	}
}

// none is the value of each member of a set.
type none = struct{}

// nones all read as a number that no mortal element has.
var nones = kind[none]{make: func(int, int) none { return none{} }, read: func(none) int { return -1 }}

func members[T any](h *history, k kind[T], all iter.Seq[T], length func() int, put, remove func(T), methods []keyedMethod[T, none]) *keyed[T, none] {
	return &keyed[T, none]{
		keys: newSupply(h, k, keyShelves), values: newSupply(h, nones, 2),
		methods: methods, put: func(v T, _ none) { put(v) }, remove: remove, len: length,
		all: func(yield func(T, none) bool) { all(func(v T) bool { return yield(v, none{}) }) },
	}
}

func asks[T any](method func(T) bool) func(T, none, none) outcome {
	return func(v T, _, _ none) outcome { return outcome{ok: method(v)} }
}

func setSubject[T any](h *history, k kind[T]) subject {
	s := hashtable.New(k.functions)
	set := members(h, k, s.All(), s.Len, func(v T) { s.Insert(v) }, func(v T) { s.Delete(v) }, []keyedMethod[T, none]{
		{name: "Contains", spec: has, do: asks(s.Contains)},
		{name: "Insert", spec: inserts, do: asks(s.Insert)},
		{name: "Delete", spec: removes, do: asks(s.Delete)},
		{name: "Member", spec: findsKey, do: func(v T, _, _ none) outcome { return k.found(s.Member(v)) }},
		{name: "Intern", spec: interns, do: func(v T, _, _ none) outcome { return k.found(s.Intern(v), true) }},
		{name: "Use", spec: findsKey, do: func(v T, _, _ none) (saw outcome) {
			s.Use(v, func(member T) { saw = k.pinned(h, member) })
			return saw
		}},
	})
	set.clear = s.Clear
	set.deleteFunc = func(del func(T, none) bool) { s.DeleteFunc(func(v T) bool { return del(v, none{}) }) }
	return set
}

// selfCompactingSubject is a set too: its indexes mean nothing, and no element is
// appended twice.
func selfCompactingSubject[T any](h *history, k kind[T]) subject {
	a := pointerarray.SelfCompacting(k.functions)
	return members(h, k, a.Values(), a.Len, a.Append, func(v T) { a.Remove(v) }, []keyedMethod[T, none]{
		{name: "Contains", spec: has, do: asks(a.Contains)},
		{name: "Remove", spec: removes, do: asks(a.Remove)},
		{name: "Append", spec: stores, newKey: true, do: func(v T, _, _ none) outcome { a.Append(v); return outcome{} }},
	})
}
