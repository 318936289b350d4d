package table

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/nibs/nibs/internal/header"
	"github.com/nibs/nibs/internal/hold"
)

// Any table could give each side a cell of its own. Forms are the short cuts
// that plain keys and values allow: fewer boxes, and comparisons without calls.

// A keyForm picks the hash and comparison that lookups run inline.
type keyForm uint8

const (
	otherKey  keyForm = iota
	headerKey         // a weak pointer in an ephemeron table
	directFuncKey
	boxedFuncKey
	boxedStringKey
	boxedBitsKey // this and the later ones hash their bits
	wordKey      // in the slot itself
	directKey
	weakPointerKey
)

// A valueForm says where an entry's value is.
type valueForm uint8

const (
	valueInCell   valueForm = iota // in its own cell
	valueInWord                    // in the slot itself
	valueInPair                    // in the key's box, which is a pair
	valueInHeader                  // in the key's header
	valueIsEmpty                   // nowhere, having size zero
)

// A pair is a boxed key that has brought its value along, which saves an
// allocation and half the slot.
type pair[K, V any] struct {
	key   K
	value V
}

func (t *Table[K, V]) chooseForms(isEphemeron bool) {
	switch kind, match := t.keyKind, t.keys.Match(); {
	case kind == hold.Weak && match == hold.ByBits:
		t.keyForm = weakPointerKey
	case kind == hold.Direct && match == hold.ByBits:
		t.keyForm = directKey
	case kind == hold.Boxed && match == hold.ByBits:
		t.keyForm = boxedBitsKey
	case kind == hold.Boxed && match == hold.ByString:
		t.keyForm = boxedStringKey
	case kind == hold.Boxed && match == hold.ByFunc:
		t.keyForm = boxedFuncKey
	case kind == hold.Direct && match == hold.ByFunc:
		t.keyForm = directFuncKey
	}

	keyType, valueType := reflect.TypeFor[K](), reflect.TypeFor[V]()
	boxedKey := t.keyKind == hold.Boxed && !t.keys.Copies()
	boxedValue := t.valueKind == hold.Boxed && !t.values.Copies()
	directValue := t.valueKind == hold.Direct && !t.values.Copies()
	switch {
	case isEphemeron:
		offset, ok := header.Offset(keyType.Elem())
		if !ok {
			panic(fmt.Sprintf("%s: %v reaches its collector.Object through a pointer; embed it by value", t.name, keyType.Elem()))
		}
		t.valueForm = valueInHeader
		t.ephemeron = &ephemeron{id: header.NewID(), offset: offset, keyKind: t.keyKind}
		if t.keyKind == hold.Weak {
			t.keyForm = headerKey
		} else {
			t.ephemeron.count = header.CountOffsetOf(keyType.Elem())
		}
	case boxedValue && valueType.Size() == 0:
		t.valueForm = valueIsEmpty
	case boxedKey && !boxedValue && t.keyForm == boxedBitsKey && fitsInWord(keyType):
		t.keyForm, t.layout = wordKey, cellAndWord
	case boxedKey && (boxedValue || directValue):
		t.valueForm = valueInPair
	case boxedValue && fitsInWord(valueType):
		t.valueForm, t.layout = valueInWord, cellAndWord
	default:
		t.layout = twoCells
	}
}

// fitsInWord reports whether a value of type t can be kept in a uintptr.
func fitsInWord(t reflect.Type) bool {
	return t.Size() < wordSize || t.Size() == wordSize && t.Kind() <= reflect.Complex64
}

func toWord[V any](value V) (word uintptr) {
	*(*V)(unsafe.Pointer(&word)) = value
	return word
}

func fromWord[V any](word uintptr) V { return *(*V)(unsafe.Pointer(&word)) }

// keyIn returns the key of an entry.
func (t *Table[K, V]) keyIn(c cells) (key K, alive bool) {
	if unsafe.Sizeof(key) <= wordSize && t.keyForm == wordKey {
		return fromWord[K](c.word), true
	}
	if hold.IsWord[K]() && t.keyForm == weakPointerKey {
		return hold.GetWeak[K](c.key)
	}
	return t.keys.Get(c.key)
}

// valueIn returns the value of an entry. An ephemeron may have no value cell.
func (t *Table[K, V]) valueIn(c cells) (value V, alive bool) {
	switch {
	case unsafe.Sizeof(value) <= wordSize && t.valueForm == valueInWord:
		return fromWord[V](c.word), true
	case t.valueForm == valueInPair:
		return (*pair[K, V])(c.value).value, true
	case t.valueForm == valueInCell:
		return t.values.Get(c.value)
	case t.valueForm == valueIsEmpty || c.value == nil:
		return value, c.value != nil
	}
	return header.ValueOf[V]((*header.Node)(c.value)), true
}
