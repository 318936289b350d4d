package maptable

import "github.com/nibs/nibs/foundation/internal/coding"

// String returns the live entries, sorted, as in "maptable[a:1 b:2]". It shows
// 100 at most, and puts "..." for the rest and for a table within itself.
func (t *Table[K, V]) String() string {
	if !t.engine.Made() {
		return "maptable[]"
	}
	return coding.FormatMap("maptable", t, t.All())
}

type byPointer = coding.ByPointer

// MarshalJSON writes the live entries. If K is a string, an integer or an
// [encoding.TextMarshaler], they form a sorted object, as those of a Go map do.
// Otherwise they form a sorted array of [key, value]. A zero Table is null, and
// one that contains itself is an error.
func (t *Table[K, V]) MarshalJSON() ([]byte, error) {
	if !t.engine.Made() {
		return []byte("null"), nil
	}
	return coding.MarshalMap("maptable", t, t.All())
}

// UnmarshalJSON is [Table.DecodeJSON] for encoding/json. It refuses a table with
// a weak side, where nothing would keep the decoded entries alive.
func (t *Table[K, V]) UnmarshalJSON(data []byte) (err error) {
	switch keys, values := t.engine.Policies(); {
	case coding.IsNull(data):
	case keys.Kind().IsWeak():
		err = coding.WeakError("maptable", "keys")
	case values.Kind().IsWeak():
		err = coding.WeakError("maptable", "values")
	default:
		_, _, err = t.DecodeJSON(data)
	}
	return err
}

// DecodeJSON stores the entries that [Table.MarshalJSON] wrote, and returns them
// in the order read. Keep those of a weak side for as long as the entries should
// last. As with a Go map, other entries stay, and the last of equal keys wins.
//
// Null changes nothing. Nor does an error: bad JSON, a key that can't be hashed,
// a null on a side that is weak, copied in or owned, or a zero Table.
func (t *Table[K, V]) DecodeJSON(data []byte) (keys []K, values []V, err error) {
	if coding.IsNull(data) {
		return nil, nil, nil
	}
	if !t.engine.Made() {
		return nil, nil, coding.ZeroError("maptable", "Table")
	}
	keyPolicy, valuePolicy := t.engine.Policies()
	if keys, values, err = coding.UnmarshalMap[K, V]("maptable", data); err != nil {
		return nil, nil, err
	}
	if err := coding.CheckKeys("maptable", "key", keyPolicy, keys); err != nil {
		return nil, nil, err
	}
	if err := coding.CheckValues("maptable", "value", valuePolicy, values); err != nil {
		return nil, nil, err
	}
	for i, key := range keys {
		t.engine.Store(key, values[i])
	}
	return keys, values, nil
}
