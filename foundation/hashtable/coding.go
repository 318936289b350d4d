package hashtable

import "github.com/nibs/nibs/foundation/internal/coding"

// String returns the live members, sorted, as in "hashtable[1 2 3]". It shows 100
// at most, and puts "..." for the rest and for a set within itself.
func (t *Table[T]) String() string {
	if !t.engine.Made() {
		return "hashtable[]"
	}
	return coding.FormatSet("hashtable", t, t.All())
}

type byPointer = coding.ByPointer

// MarshalJSON writes the live members as an array, sorted so that equal sets give
// the same text. A zero Table is null, and one that contains itself is an error.
func (t *Table[T]) MarshalJSON() ([]byte, error) {
	if !t.engine.Made() {
		return []byte("null"), nil
	}
	return coding.MarshalSet("hashtable", t, t.All())
}

// UnmarshalJSON is [Table.DecodeJSON] for encoding/json. It refuses a weak set,
// where nothing would keep the decoded members alive.
func (t *Table[T]) UnmarshalJSON(data []byte) error {
	if t.policy().Kind().IsWeak() && !coding.IsNull(data) {
		return coding.WeakError("hashtable", "members")
	}
	_, err := t.DecodeJSON(data)
	return err
}

// DecodeJSON interns the elements of a JSON array, and returns the member for
// each. If they are weak, keep them for as long as they should stay in the set.
// As with the keys of a Go map, other members stay.
//
// Null changes nothing. Nor does an error: bad JSON, an element that can't be
// hashed, a null for a member that is weak, copied in or owned, or a zero Table.
func (t *Table[T]) DecodeJSON(data []byte) (members []T, err error) {
	if coding.IsNull(data) {
		return nil, nil
	}
	if !t.engine.Made() {
		return nil, coding.ZeroError("hashtable", "Table")
	}
	if members, err = coding.UnmarshalList[T]("hashtable", data); err != nil {
		return nil, err
	}
	if err := coding.CheckKeys("hashtable", "member", t.policy(), members); err != nil {
		return nil, err
	}
	for i, v := range members {
		members[i], _, _ = t.engine.Insert(v, none{})
	}
	return members, nil
}
