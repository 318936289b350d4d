// Package association attaches values to objects of any type, also another
// package's, for as long as the object lives.
//
//	var tooltip = association.NewKey[Button, string]()
//
//	tooltip.Set(button, "Save the file")
//	text, ok := tooltip.Get(button)
//
// # Values that point back
//
// If the owner's type embeds collector.Object, the value is kept inside the
// owner. It may then point at its owner, and both still die.
//
// Otherwise, or if the policy owns its values, they are kept in a weak table,
// and one that leads back to its owner keeps it alive for good. Set refuses a
// value that plainly does: one that is the owner, or has it in a field, element
// or closure, directly or behind one pointer. It looks no further, nor into maps
// or the unexported functions of a struct passed by value. Refer back with a
// collector.Weak.
//
// A counted owner (see package arc) loses its values right after its Dealloc, so
// under any policy they may point back at it, though not hold a count of it.
package association

import (
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/nibs/nibs/foundation/internal/table"
	"github.com/nibs/nibs/foundation/pointerfunctions"
	"github.com/nibs/nibs/internal/handle"
	"github.com/nibs/nibs/internal/header"
	"github.com/nibs/nibs/internal/hold"
)

// A Key names one value of type V that each T may have. Make one with [NewKey],
// usually as a package variable; when it dies, so do its values. It is safe for
// concurrent use.
type Key[T, V any] struct {
	values   table.Table[*T, V]
	policy   hold.Policy[V]
	kin      *kin[T]
	self     *Key[T, V]
	count    header.CountOffset
	inHeader bool
	copies   bool // Set makes the copy itself, so that it can check it
	nilable  bool

	refusesCounted bool
}

// NewKey returns a key that differs from all others. It takes at most one
// policy: [Retain], [Assign], [Copy], or any other pointer functions, such as
// those that own their elements.
//
// The default is Retain, but if V is an interface that values need not be counted
// to implement, such as any, it owns nothing and Set refuses a counted value.
func NewKey[T, V any](policy ...pointerfunctions.Functions[V]) *Key[T, V] {
	if len(policy) > 1 {
		panic(fmt.Sprintf("association.NewKey: %d policies for one key; give one, or none for Retain", len(policy)))
	}
	k := new(Key[T, V])
	switch {
	case len(policy) == 1:
		k.policy = hold.Policy[V](policy[0])
	case isInterface[V]() && !isCounted[V]():
		k.policy, k.refusesCounted = hold.Value[V](), true
	default:
		k.policy = hold.Policy[V](Retain[V]())
	}
	k.self, k.nilable = k, nilable[V]()
	config := table.Config[*T, V]{Name: "association", Keys: hold.Weakly[*T]("association.NewKey").IgnoringCounts(), Values: k.policy}

	if kind := k.policy.Kind(); kind == hold.Boxed || kind == hold.Direct {
		config.Values, k.copies = hold.Value[V](), k.policy.Copies()
		_, k.inHeader = header.Offset(reflect.TypeFor[T]())
		config.Ephemeron = k.inHeader
	}
	k.count = header.CountOffsetOf(reflect.TypeFor[T]())
	k.values.Init(config)
	k.kin = kinOf[T]()
	k.kin.keys.Store(k, struct{}{})
	return k
}

// Set gives owner a value for k, and then lets go of the one that it had. A nil
// pointer or interface deletes the value. Set panics if owner is nil, or if the
// value would plainly keep it alive; see the package comment.
func (k *Key[T, V]) Set(owner *T, value V) {
	if k.mustTake(owner); k.isNil(value) {
		k.Delete(owner)
		return
	}
	k.values.Store(owner, k.checked(owner, value))
	k.removeAfterDealloc(owner)
}

// GetOrSet returns the value of owner for k if it has one, and otherwise sets value
// as [Key.Set] does and returns what it set. So concurrent callers all get the same
// value. It reports whether that was there before.
func (k *Key[T, V]) GetOrSet(owner *T, value V) (actual V, existed bool) {
	k.mustTake(owner)
	if actual, existed = k.Get(owner); existed || k.isNil(value) {
		return actual, existed
	}
	_, actual, existed = k.values.Insert(owner, k.checked(owner, value))
	k.removeAfterDealloc(owner)
	return actual, existed
}

func (k *Key[T, V]) mustTake(owner *T) {
	if k.self != k {
		panic("association: the Key is zero or a copy; make it with NewKey, and keep the pointer")
	}
	if owner == nil {
		panic("association: Set on a nil owner; check for nil first")
	}
}

func (k *Key[T, V]) isNil(value V) bool {
	return k.nilable && (hold.Pointer(value) == nil || k.policy.IsNil(value))
}

// checked returns value, or its copy, if that is fit to store for owner.
func (k *Key[T, V]) checked(owner *T, value V) V {
	if k.refusesCounted && countedIn(value) != nil {
		panic(fmt.Sprintf("association: this key holds no count, so the %T could be deallocated while it is set; make the key with association.Retain[%v]()", value, reflect.TypeFor[V]()))
	}
	if k.copies {
		value, _ = k.policy.Get(k.policy.Hold("association", value, nil))
	}
	if !k.inHeader && k.count == 0 && !k.policy.Kind().IsWeak() {
		handle.MustBeGoMemory("association", unsafe.Pointer(owner))
		if hold.Reaches(value, owner) {
			panic(fmt.Sprintf("association: the value refers to its owner, so the %T could never die; refer back with collector.Weak or, for a policy without ownership, embed collector.Object in the owner", owner))
		}
	}
	return value
}

func (k *Key[T, V]) removeAfterDealloc(owner *T) {
	if k.count == 0 {
		return
	}
	if h := k.count.In(unsafe.Pointer(owner)).Header(); header.Find(h, k.kin.farewell) == nil {
		header.AddFarewell(h, k.kin.farewell, func() { RemoveAll(owner) })
	}
	if k.count.Hides(unsafe.Pointer(owner)) { // too late for that
		k.Delete(owner)
	}
}

// Get returns the value of owner for k, and whether it has one. It only lends an
// owned value; see [Key.Use].
func (k *Key[T, V]) Get(owner *T) (value V, ok bool) { return k.values.Load(owner) }

// Use calls fn with the value of owner for k, and reports whether it has one. An
// owned value is not relinquished while fn runs.
func (k *Key[T, V]) Use(owner *T, fn func(V)) bool {
	return k.values.UseValue(owner, fn)
}

// Delete removes the value of owner for k, if it has one.
func (k *Key[T, V]) Delete(owner *T) { k.values.Delete(owner) }

// RemoveAll removes the values of owner for all keys of its type, including other
// packages' keys. It takes time in proportion to their number.
func RemoveAll[T any](owner *T) {
	for key := range kinOf[T]().keys.All() {
		defer key.Delete(owner) // so that a relinquish that panics stops no other
	}
}

// An anyKey is a Key[T, V] of any V.
type anyKey[T any] interface{ Delete(*T) }

// A kin is what the keys for one type of owner share.
type kin[T any] struct {
	keys     table.Table[anyKey[T], struct{}] // the live ones
	farewell header.ID
}

var kinByOwnerType sync.Map // of reflect.Type to *kin[T]

func kinOf[T any]() *kin[T] {
	known, ok := kinByOwnerType.Load(reflect.TypeFor[T]())
	if !ok {
		fresh := &kin[T]{farewell: header.NewFarewellID()}
		fresh.keys.Init(table.Config[anyKey[T], struct{}]{Name: "association", Keys: hold.Weakly[anyKey[T]]("association"), Values: hold.Value[struct{}](), Unlisted: true})
		known, _ = kinByOwnerType.LoadOrStore(reflect.TypeFor[T](), fresh)
	}
	return known.(*kin[T])
}

// Lets users' packages inline the engine's helpers, as in maptable.
var _ *Key[int, int]
