package coding

import (
	"fmt"
	"hash/maphash"
	"reflect"

	"github.com/nibs/nibs/internal/header"
	"github.com/nibs/nibs/internal/hold"
)

// ZeroError is the error for decoding into a collection, of a type such as
// "Table", that no constructor made.
func ZeroError(name, typeName string) error {
	return fmt.Errorf("%s: can't decode into a zero %s, which doesn't know how to hold its elements; make it with New or another constructor first, and keep it in a field of type *%[2]s", name, typeName)
}

// WeakError is the error of UnmarshalJSON for a weak side, such as "keys".
func WeakError(name, side string) error {
	return fmt.Errorf("%s: decoded %s would vanish, because they are held weakly and nothing else refers to them; call DecodeJSON and keep what it returns", name, side)
}

// CheckElement returns an error if p can't hold v, which was decoded as the
// what (such as "value") at that index. An array keeps its nils from it.
func CheckElement[T any](name, what string, index int, p hold.Policy[T], v T) error {
	var cause string
	switch kind := p.Kind(); {
	case p.IsNil(v):
		cause = "is null, which can't be held weakly; leave it out"
	case kind == hold.WeakInterface && reflect.TypeOf(v).Kind() != reflect.Pointer:
		cause = fmt.Sprintf("decodes to a %v, which can't be held weakly; decode into a concrete type and store pointers to that", reflect.TypeOf(v))
	case (kind == hold.Owned || p.Copies()) && isNilReference(v):
		cause = "is null, which can't be copied in or owned; leave it out"
	case (kind == hold.WeakCounted || kind == hold.Owned && !p.Copies()) && isCounted(reflect.TypeFor[T]()):
		cause = fmt.Sprintf("is a %v, which only arc.New can make; decode into a plain type, and make the objects from that", reflect.TypeFor[T]())
	default:
		return nil
	}
	return fmt.Errorf("%s: %s %d %s", name, what, index, cause)
}

func isCounted(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer && header.CountOffsetOf(t.Elem()) != 0
}

func isNilReference(v any) bool {
	value := reflect.ValueOf(v)
	return v == nil || value.Kind() == reflect.Pointer && value.IsNil()
}

// CheckValues is [CheckElement] for each of values.
func CheckValues[T any](name, what string, p hold.Policy[T], values []T) error {
	for i, v := range values {
		if err := CheckElement(name, what, i, p, v); err != nil {
			return err
		}
	}
	return nil
}

// CheckKeys is [CheckValues] that also tries hashing and comparing each key, so
// that input such as a list in an interface can't panic halfway through a store.
func CheckKeys[T any](name, what string, p hold.Policy[T], keys []T) (err error) {
	if err := CheckValues(name, what, p, keys); err != nil || p.Match() != hold.ByFunc {
		return err
	}
	var i int
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s: %s %d can't be hashed and compared: %v", name, what, i, cause)
		}
	}()
	seed := maphash.MakeSeed()
	for i = range keys {
		p.Digest(seed, keys[i])
		p.Equal(keys[i], keys[i])
	}
	return nil
}
