package main

// JSON, per entry. The peer passes an xsync map's entries through a plain slice
// or map, and gives the same text.

import (
	"encoding/json"
	"slices"

	"github.com/puzpuzpuz/xsync/v4"

	"github.com/nibs/nibs/foundation/hashtable"
	"github.com/nibs/nibs/foundation/maptable"
)

// A codedCollection is a pointer to a collection with JSON methods.
type codedCollection interface {
	json.Marshaler
	json.Unmarshaler
	Len() int
}

var (
	setMarshalers, setUnmarshalers = jsonContenders(
		func(size int) any { return generate(size, newInt) },
		func() codedCollection { return hashtable.Strong[int]() },
		func() codedCollection { return codedXsyncSet{newCountedXsync[int, absent]()} },
	)
	tableMarshalers, tableUnmarshalers = jsonContenders(
		func(size int) any {
			plain := map[string]int{}
			for i := range size {
				plain[newString(i)] = i
			}
			return plain
		},
		func() codedCollection { return maptable.StrongToStrong[string, int]() },
		func() codedCollection { return codedXsyncTable{newCountedXsync[string, int]()} },
	)
)

func jsonContenders(plain func(size int) any, own, peer func() codedCollection) (marshalers, unmarshalers []contender) {
	encode := func(v any) []byte {
		text, err := json.Marshal(v)
		if err != nil {
			panic(err)
		}
		return text
	}
	add := func(name string, r role, empty func() codedCollection) {
		decode := func(text []byte, size int) codedCollection {
			c := empty()
			if err := c.UnmarshalJSON(text); err != nil {
				panic(err)
			}
			expect("entries", c.Len(), size)
			return c
		}
		marshalers = append(marshalers, contender{name, r, func(m *meter, size int) {
			text := encode(plain(size))
			c := decode(text, size)
			m.repeat(func() int { expect("bytes", len(encode(c)), len(text)); return size })
		}})
		unmarshalers = append(unmarshalers, contender{name, r, func(m *meter, size int) {
			text := encode(plain(size))
			m.repeat(func() int { return decode(text, size).Len() })
		}})
	}
	add("nibs", ours, own)
	add("xsync", expert, peer)
	return marshalers, unmarshalers
}

type codedXsyncSet struct{ countedXsync[int, absent] }

func (s codedXsyncSet) MarshalJSON() ([]byte, error) { return json.Marshal(sortedMembers(s.Map)) }

func sortedMembers(s *xsyncSet) []int {
	members := make([]int, 0, s.Size())
	for member := range s.AllRelaxed() {
		members = append(members, member)
	}
	slices.Sort(members)
	return members
}

func (s codedXsyncSet) UnmarshalJSON(text []byte) error {
	var members []int
	if err := json.Unmarshal(text, &members); err != nil {
		return err
	}
	for _, member := range members {
		s.Store(member, absent{})
	}
	return nil
}

type codedXsyncTable struct{ countedXsync[string, int] }

func (t codedXsyncTable) MarshalJSON() ([]byte, error) { return json.Marshal(xsync.ToPlainMap(t.Map)) }

func (t codedXsyncTable) UnmarshalJSON(text []byte) error {
	var plain map[string]int
	if err := json.Unmarshal(text, &plain); err != nil {
		return err
	}
	for key, value := range plain {
		t.Store(key, value)
	}
	return nil
}
