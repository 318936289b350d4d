package hashtable

import (
	"iter"
	"unsafe"

	"github.com/nibs/nibs/foundation/internal/table"
	"github.com/nibs/nibs/foundation/pointerfunctions"
	"github.com/nibs/nibs/internal/hold"
)

// A Table is a set, whose members may be weak. Make one with [New], [Strong] or
// [Weak], and keep the pointer: a write to a copy panics.
//
// Nil can't be held weakly: inserting it in a weak set panics, and looking it up
// misses.
type Table[T any] struct {
	byPointer
	engine table.Table[T, none]
}

// none takes no room in the engine.
type none = struct{}

// New returns an empty set that holds its members as described. It panics if
// they can't be compared, or are weak and have copy-in or ownership.
func New[T any](members pointerfunctions.Functions[T], options ...Option) *Table[T] {
	policy := hold.Policy[T](members)
	policy.MustBeUsable("hashtable", "members")
	config := table.Config[T, none]{Name: "hashtable", Keys: policy, Values: hold.Value[none]()}
	for _, option := range options {
		config.Capacity = max(config.Capacity, option.capacity)
	}
	t := new(Table[T])
	t.engine.Init(config)
	return t
}

// Strong returns a set whose members behave as the keys of a Go map.
func Strong[T comparable](options ...Option) *Table[T] {
	return New(pointerfunctions.Strong[T](), options...)
}

// Weak returns a set of pointers, matched by address, that doesn't keep their
// targets alive.
func Weak[T any](options ...Option) *Table[*T] { return New(pointerfunctions.Weak[T](), options...) }

func (t *Table[T]) policy() hold.Policy[T] {
	members, _ := t.engine.Policies()
	return members
}

// Contains reports whether a member equals v.
func (t *Table[T]) Contains(v T) bool {
	_, ok := t.engine.Load(v)
	return ok
}

// Member returns the member that equals v, and whether there is one.
func (t *Table[T]) Member(v T) (member T, ok bool) { return t.engine.Member(v) }

// Use calls fn with the member that equals v, and reports whether there is one.
// An owned member is not relinquished while fn runs.
func (t *Table[T]) Use(v T, fn func(member T)) bool {
	return t.engine.Use(v, func(member T, _ none) { fn(member) })
}

// Any returns some member, or false if the set is empty. The choice is not
// random, and may be the same each time.
func (t *Table[T]) Any() (member T, ok bool) {
	for member := range t.engine.All() {
		return member, true
	}
	return member, false
}

// Insert adds v and returns true, unless a member equals v. Then that member
// stays, and v is neither copied in nor owned.
func (t *Table[T]) Insert(v T) (added bool) {
	_, present := t.engine.LoadOrStore(v, none{})
	return !present
}

// InsertAll inserts each of values in turn, as [Table.Insert] does.
func (t *Table[T]) InsertAll(values iter.Seq[T]) {
	for v := range values {
		t.Insert(v)
	}
}

// Intern returns the member that equals v, having inserted v if there was none.
// With copy-in that is always the set's copy, made on the first call only.
func (t *Table[T]) Intern(v T) T {
	member, ok := t.engine.Member(v)
	if !ok {
		member, _, _ = t.engine.Insert(v, none{})
	}
	return member
}

// InternBytes is t.Intern(S(b)), except that it allocates nothing if the string
// is a member already. It never keeps b, which may be on the caller's stack.
//
// A set with its own equality or with ownership does get a copy of b each time,
// since its functions might keep the string that they see.
func InternBytes[S ~string](t *Table[S], b []byte) S {
	if !t.engine.HoldsPlainStrings() {
		return t.Intern(S(b))
	}
	member, ok := t.engine.StringMember(unsafe.String(unsafe.SliceData(b), len(b)))
	if !ok {
		member, _, _ = t.engine.Insert(S(b), none{})
	}
	return member
}

// Delete removes the member that equals v, and reports whether there was one.
func (t *Table[T]) Delete(v T) (deleted bool) { return t.engine.Delete(v) }

// DeleteFunc removes the members for which del returns true. It may ask about a
// member twice, if the set changes meanwhile.
func (t *Table[T]) DeleteFunc(del func(member T) bool) {
	t.engine.DeleteFunc(func(member T, _ none) bool { return del(member) })
}

// Clear removes all members. Those inserted while it runs may stay.
func (t *Table[T]) Clear() { t.engine.Clear() }

// Len returns the number of members, in constant time. It may count dead ones
// until they are swept; it is exact after collector.CollectExhaustively.
func (t *Table[T]) Len() int { return t.engine.Len() }

// All iterates over the live members, in no set order. The set may change
// meanwhile, also from the loop body. A member that is present throughout is
// seen exactly once, one removed before its turn is not seen, and one added may
// or may not be.
func (t *Table[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		t.engine.All()(func(member T, _ none) bool { return yield(member) })
	}
}

// Clone returns a separate set with the same functions and live members. It
// copies in and acquires them again, and panics if they are owned but can be
// neither acquired nor copied.
func (t *Table[T]) Clone() *Table[T] {
	clone := new(Table[T])
	t.engine.CloneInto(&clone.engine)
	return clone
}

// Lets users' packages inline the engine's helpers, as in package maptable.
var _ *Table[*int]
