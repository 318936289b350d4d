package coding

import (
	"bytes"
	"cmp"
	"math"
	"reflect"
	"slices"
)

// A sheet collects the texts of entries in one buffer, so that they can be
// sorted once the elements are no longer pinned.
type sheet struct {
	bytes.Buffer
	lines []line
}

// A line is one entry. It sorts by rank, then by its label, then by its text.
type line struct {
	rank             uint64
	label, text, end int // offsets in the sheet
}

// begin starts a line that sorts by key, if that is a valid number or string.
func (s *sheet) begin(key reflect.Value) {
	l := line{rank: rankOf(key), label: s.Len()}
	if key.Kind() == reflect.String {
		s.WriteString(key.String())
	}
	l.text = s.Len()
	s.lines = append(s.lines, l)
}

const signBit = 1 << 63

// rankOf returns an integer that sorts as key does, or zero if that is no number.
func rankOf(key reflect.Value) uint64 {
	switch {
	case key.CanInt():
		return uint64(key.Int()) ^ signBit
	case key.CanUint():
		return key.Uint()
	case key.CanFloat():
		return floatRank(key.Float())
	}
	return 0
}

// floatRank returns an integer that sorts as f does.
func floatRank(f float64) uint64 {
	if math.Signbit(f) {
		return ^math.Float64bits(f)
	}
	return math.Float64bits(f) | signBit
}

func (s *sheet) end() { s.lines[len(s.lines)-1].end = s.Len() }

func (s *sheet) sort() {
	all := s.Bytes()
	slices.SortFunc(s.lines, func(a, b line) int {
		if a.rank != b.rank {
			return cmp.Compare(a.rank, b.rank)
		}
		if order := bytes.Compare(all[a.label:a.text], all[b.label:b.text]); order != 0 {
			return order
		}
		return bytes.Compare(all[a.text:a.end], all[b.text:b.end])
	})
}

func (s *sheet) join(before string, between byte, after string) []byte {
	out := append(make([]byte, 0, len(before)+s.Len()+len(s.lines)+len(after)), before...)
	for i, l := range s.lines {
		if i > 0 {
			out = append(out, between)
		}
		out = append(out, s.Bytes()[l.text:l.end]...)
	}
	return append(out, after...)
}
