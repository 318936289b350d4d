package heap

import (
	"encoding/binary"
	"errors"
	"fmt"
)

var (
	errTruncated = errors.New("heap dump is truncated")
	errMalformed = errors.New("heap dump is malformed")
	errVersion   = errors.New("heap dump has an unknown version")
)

// A reader decodes the values of a dump. After its first error it reads zeros.
type reader struct {
	dump []byte
	at   int
	err  error
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err, r.at = err, len(r.dump)
	}
}

func (r *reader) reject(what string) {
	r.fail(fmt.Errorf("%w: %s before byte %d", errMalformed, what, r.at))
}

func (r *reader) number() uint64 {
	if r.at < len(r.dump) && r.dump[r.at] < 0x80 {
		r.at++
		return uint64(r.dump[r.at-1])
	}
	value, n := binary.Uvarint(r.dump[r.at:])
	switch {
	case n == 0:
		r.fail(errTruncated)
	case n < 0:
		r.reject("overlong number")
	default:
		r.at += n
	}
	return value
}

func (r *reader) bytes() []byte {
	n := r.number()
	if n > uint64(len(r.dump)-r.at) {
		r.fail(errTruncated)
		return nil
	}
	r.at += int(n)
	return r.dump[r.at-int(n) : r.at]
}

func (r *reader) skip(numbers int) {
	for range numbers {
		r.number()
	}
}

// field reads the next offset from a list of pointer fields.
func (r *reader) field() (offset uint64, ok bool) {
	const end, pointer = 0, 1
	switch r.number() {
	case end:
	case pointer:
		offset = r.number()
		return offset, r.err == nil
	default:
		r.reject("unknown kind of field")
	}
	return 0, false
}
