package coding

import (
	"encoding/json"
	"iter"
	"reflect"
	"slices"
	"strconv"
)

// Integers need no pin and can't form a cycle, so they skip the sheet and the
// encoder, which would take most of their time.

func isPlainInteger[T any]() bool {
	zero, methods := reflect.Zero(reflect.TypeFor[T]()), reflect.TypeFor[*T]()
	return (zero.CanInt() || zero.CanUint()) && !methods.Implements(textMarshaler) && !methods.Implements(reflect.TypeFor[json.Marshaler]())
}

func marshalIntegers[T any](elements iter.Seq[T], sorted bool) []byte {
	var ranks []uint64
	var v T
	value := reflect.ValueOf(&v).Elem()
	for v = range elements {
		ranks = append(ranks, rankOf(value))
	}
	if sorted {
		slices.Sort(ranks)
	}
	out := append(make([]byte, 0, 2+4*len(ranks)), '[')
	for i, rank := range ranks {
		if i > 0 {
			out = append(out, ',')
		}
		if value.CanInt() {
			out = strconv.AppendInt(out, int64(rank^signBit), 10)
		} else {
			out = strconv.AppendUint(out, rank, 10)
		}
	}
	return append(out, ']')
}
