package coding

import "errors"

// ByPointer makes it an error to encode a collection that is not addressable.
// There encoding/json overlooks its methods and, without a field, would write {}.
//
// Embed it under an unexported alias. The collection's method hides the field
// from everyone else.
type ByPointer struct{ MarshalJSON refusal }

type refusal struct{}

func (refusal) MarshalJSON() ([]byte, error) {
	return nil, errors.New("nibs: a collection was passed to encoding/json by value; keep it in a field of pointer type")
}
