//go:build purego

package hold

import (
	"hash/maphash"
	"reflect"
	"unsafe"
)

// HashString hashes s by the one route on which maphash, under the purego tag,
// doesn't allocate.
func HashString(seed maphash.Seed, s string) uint64 {
	return maphash.Bytes(seed, unsafe.Slice(unsafe.StringData(s), len(s)))
}

// HashComparable takes v apart for maphash which, under the purego tag, panics on
// a nil interface anywhere in it, and hashes blank fields that == ignores.
func HashComparable[T comparable](seed maphash.Seed, v T) uint64 {
	var h maphash.Hash
	h.SetSeed(seed)
	writeValue(&h, reflect.ValueOf(&v).Elem())
	return h.Sum64()
}

func writeValue(h *maphash.Hash, v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Invalid: // what a nil interface holds
		h.WriteByte(0)
	case kind == reflect.Interface:
		writeValue(h, v.Elem())
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			if field.Name != "_" {
				writeValue(h, value)
			}
		}
	case kind == reflect.Array:
		for i := range v.Len() {
			writeValue(h, v.Index(i))
		}
	case kind == reflect.String:
		maphash.WriteComparable(h, v.Len())
		h.WriteString(v.String())
	case kind == reflect.Bool:
		maphash.WriteComparable(h, v.Bool())
	case v.CanInt():
		maphash.WriteComparable(h, v.Int())
	case v.CanUint():
		maphash.WriteComparable(h, v.Uint())
	case v.CanFloat():
		maphash.WriteComparable(h, v.Float())
	case v.CanComplex():
		maphash.WriteComparable(h, v.Complex())
	case v.Type().Comparable():
		maphash.WriteComparable(h, v.UnsafePointer())
	default:
		panic("nibs: a key has the unhashable type " + v.Type().String() + " in it; use keys that == can compare")
	}
}
