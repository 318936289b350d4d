package pointerarray

import (
	"github.com/nibs/nibs/foundation/internal/coding"
	"github.com/nibs/nibs/internal/hold"
)

// shown iterates over the elements that make up the array's value.
func (a *Array[T]) shown(yield func(T) bool) {
	a.iterate(forward, a.store.compacting)(func(_ int, v T) bool { return yield(v) })
}

// String returns the elements in order, as in "pointerarray[1 2 3]". It shows 100
// at most, and puts "..." for the rest and for an array within itself.
func (a *Array[T]) String() string { return coding.FormatList(name, a, a.shown) }

type byPointer = coding.ByPointer

// MarshalJSON writes a JSON array. Nils and dead elements are null, so that
// indexes are kept; a self-compacting array leaves them out. A zero Array is
// null, and one that contains itself is an error.
func (a *Array[T]) MarshalJSON() ([]byte, error) {
	if a.store.kind == hold.Unset {
		return []byte("null"), nil
	}
	if a.store.kind == hold.Owned {
		return coding.MarshalList(name, a, a.shown)
	}
	return coding.MarshalUnpinned(name, a, a.shown)
}

// UnmarshalJSON is [Array.DecodeJSON] for strong elements. It refuses weak ones,
// which nothing would keep alive.
//
// A zero Array doesn't know how to hold elements, so make a struct's *Array field
// with a constructor before you decode into the struct.
func (a *Array[T]) UnmarshalJSON(data []byte) error {
	if a.store.kind.IsWeak() && !coding.IsNull(data) {
		return coding.WeakError(name, "elements")
	}
	_, err := a.DecodeJSON(data)
	return err
}

// DecodeJSON replaces the elements, atomically, with those of a JSON array, and
// returns them as decoded. Weak ones live for as long as the caller keeps them.
// After an error, or if data is null, the array is as it was.
func (a *Array[T]) DecodeJSON(data []byte) ([]T, error) {
	if coding.IsNull(data) {
		return nil, nil
	}
	if a.store.kind == hold.Unset {
		return nil, coding.ZeroError(name, "Array")
	}
	elements, err := coding.UnmarshalList[T](name, data)
	if err != nil {
		return nil, err
	}
	for i, v := range elements {
		if a.isNil(v) {
			continue
		}
		if err := coding.CheckElement(name, "element", i, a.policy, v); err != nil {
			return nil, err
		}
	}
	a.replace(elements)
	return elements, nil
}

func (a *Array[T]) replace(elements []T) {
	// These are the new cells while a pointer function may still panic, and then
	// the old ones.
	leaving := make([]hold.Cell, 0, len(elements))
	defer func() { a.release(leaving...) }()
	for _, v := range elements {
		leaving = append(leaving, a.hold(v))
	}
	a.store.mu.Lock()
	defer a.store.mu.Unlock()
	n := a.Len()
	old := a.store.owned(0, n)
	a.store.splice(0, n, leaving, 0, &shift{added: -n})
	leaving = old
}
