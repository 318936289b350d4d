package heap

import (
	"reflect"
	"runtime"
	"unsafe"
)

// A function's arguments lie in its caller's frame, and the dump lists them
// there. Only their size tells them from the caller's variables, and that is in
// the function's record, which has begun like this since Go 1.18.
type functionRecord struct {
	entry     uint32 // all ones in the stand-in for an inlined function
	_         int32
	arguments int32
}

// recordsAsExpected is false on a runtime that has changed the record. Arguments
// are then put down to the caller.
var recordsAsExpected = recordedBytes(reflect.ValueOf(func([5]uint64) {}).Pointer()) == 5*8

// argumentBytes returns the size of the arguments of the function at entry, or
// zero if that is unknown.
func argumentBytes(entry uint64) uint64 {
	if !recordsAsExpected {
		return 0
	}
	return recordedBytes(uintptr(entry))
}

func recordedBytes(entry uintptr) uint64 {
	record := (*functionRecord)(unsafe.Pointer(runtime.FuncForPC(entry)))
	if record == nil || record.entry == ^uint32(0) {
		return 0
	}
	return uint64(max(record.arguments, 0))
}
