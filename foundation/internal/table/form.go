package table

import (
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
	otherKey       keyForm = iota
	headerKey              // a weak pointer in an ephemeron table
	funcKey                // boxed or direct, with functions of its own
	memoryKey              // boxed, and compared by its own bytes
	stringKey              // in the slot itself, as a pointer and a length
	wordKey                // in the slot itself; this and the later ones hash their bits
	directKey              // a pointer, by address
	weakPointerKey         // the same, held weakly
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

// A pair is a large key that has brought its large value along, which saves an
// allocation and half the slot.
type pair[K, V any] struct {
	key   K
	value V
}

func (t *Table[K, V]) chooseForms(isEphemeron bool) {
	keyType, valueType := reflect.TypeFor[K](), reflect.TypeFor[V]()
	boxedKey := t.keyKind == hold.Boxed && !t.keys.Copies()
	boxedValue := t.valueKind == hold.Boxed && !t.values.Copies()

	switch kind, match := t.keyKind, t.keys.Match(); {
	case kind == hold.Weak && isEphemeron:
		t.keyForm = headerKey
	case kind == hold.Weak && match == hold.ByBits:
		t.keyForm = weakPointerKey
	case kind != hold.Boxed && kind != hold.Direct:
	case match == hold.ByFunc:
		t.keyForm = funcKey
	case kind == hold.Direct:
		t.keyForm = directKey
	case match == hold.ByString:
		t.keyForm, t.layout = stringKey, measuredKey
	case boxedKey && fitsInWord(keyType):
		t.keyForm, t.layout = wordKey, scalarKey
	default:
		t.keyForm = memoryKey
	}

	switch {
	case isEphemeron:
		t.valueForm, t.ephemeron = valueInHeader, newEphemeron(t.name, keyType.Elem(), t.keyKind)
	case boxedValue && valueType.Size() == 0:
		t.valueForm = valueIsEmpty
	case boxedValue && fitsInWord(valueType):
		t.valueForm = valueInWord
		t.layout |= scalarValue
	case boxedValue && boxedKey && t.keyForm != stringKey && min(keyType.Size(), valueType.Size()) > wordSize:
		t.valueForm = valueInPair
	default:
		t.layout |= cellValue
	}
	t.twinKeys = t.keys.Match() == hold.ByFunc && t.layout&(scalarValue|cellValue) != 0
}

// strideFor returns seg.stride, as a constant where the sizes of K and V settle it.
// It is not for ephemeron tables.
func strideFor[K, V any](seg *segment) uintptr {
	var entry *pair[K, V]
	if !hold.IsStringSized[K]() && unsafe.Sizeof(entry.value) != 0 && (unsafe.Sizeof(entry.key) <= wordSize || unsafe.Sizeof(entry.value) <= wordSize) {
		return 2 * wordSize
	}
	return seg.stride
}

// fitsInWord reports whether a value of type t can be kept in a uintptr.
func fitsInWord(t reflect.Type) bool { return t.Size() <= wordSize && hold.PointerFree(t) }

func toWord[V any](value V) (word uintptr) {
	if unsafe.Sizeof(value) == wordSize {
		return *(*uintptr)(unsafe.Pointer(&value))
	}
	*(*V)(unsafe.Pointer(&word)) = value
	return word
}

func fromWord[V any](word uintptr) V { return *(*V)(unsafe.Pointer(&word)) }

// stringAt returns a stringKey. Its two words may belong to different entries, and
// then its bytes must not be read.
func stringAt[K any](bytes hold.Cell, length uintptr) K {
	return *(*K)(unsafe.Pointer(&pair[hold.Cell, uintptr]{bytes, length}))
}

// bytesOf returns the cell of a stringKey.
func bytesOf(key string) hold.Cell {
	if key == "" {
		return hold.Cell(&noCell)
	}
	return hold.Cell(unsafe.StringData(key))
}

// spells reports whether the bytes at cell, of which there are enough, begin with key.
func spells(cell hold.Cell, key string) bool {
	return cell == hold.Cell(unsafe.StringData(key)) || unsafe.String((*byte)(cell), len(key)) == key
}

// strongKey returns a key that is boxed or direct.
func (t *Table[K, V]) strongKey(cell hold.Cell) K {
	if hold.IsWord[K]() && t.keyKind == hold.Direct {
		return hold.FromDirect[K](cell)
	}
	return *(*K)(cell)
}

// cellsFor returns the slot for an entry. It makes each cell that the slot needs
// and is not given.
func (t *Table[K, V]) cellsFor(key K, value V, keyCell, valueCell hold.Cell) (c cells) {
	switch {
	case unsafe.Sizeof(key) <= wordSize && t.keyForm == wordKey:
		c.key, c.keyWord = hold.Cell(&noCell), toWord(key)
	case hold.IsStringSized[K]() && t.keyForm == stringKey:
		c.key, c.keyWord = bytesOf(hold.String(key)), uintptr(len(hold.String(key)))
	case unsafe.Sizeof(key) > wordSize && t.valueForm == valueInPair:
		c.key = hold.Cell(&pair[K, V]{key, value})
	case keyCell == nil:
		c.key = t.keys.Hold(t.name, key, nil)
	default:
		c.key = keyCell
	}
	switch {
	case unsafe.Sizeof(value) <= wordSize && t.valueForm == valueInWord:
		c.value, c.valueWord = c.key, toWord(value)
	case valueCell != nil:
		c.value = valueCell
	case t.valueForm == valueInCell:
		c.value = t.values.Hold(t.name, value, nil)
	default:
		c.value = c.key
	}
	return c
}

// keyIn returns the key of an entry.
func (t *Table[K, V]) keyIn(c cells) (key K, alive bool) {
	if unsafe.Sizeof(key) <= wordSize && t.keyForm == wordKey {
		return fromWord[K](c.keyWord), true
	}
	if hold.IsStringSized[K]() && t.keyForm == stringKey {
		return stringAt[K](c.key, c.keyWord), true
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
		return fromWord[V](c.valueWord), true
	case t.valueForm == valueInPair:
		return (*pair[K, V])(c.value).value, true
	case t.valueForm == valueInCell:
		return t.values.Get(c.value)
	case t.valueForm == valueIsEmpty || c.value == nil:
		return value, c.value != nil
	}
	return header.ValueOf[V]((*header.Node)(c.value)), true
}
