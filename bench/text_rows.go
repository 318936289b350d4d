package main

// String, and DecodeJSON on a weak side, per entry of a table, set or array.

import (
	"encoding/json"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"weak"

	"github.com/puzpuzpuz/xsync/v4"

	"github.com/nibs/nibs/foundation/hashtable"
	"github.com/nibs/nibs/foundation/maptable"
	"github.com/nibs/nibs/foundation/pointerarray"
)

func init() {
	allShown := []int{70}
	list := func(size int) any { return generate(size, newObject) }
	byID := func(size int) any { return maps.Collect(slices.All(generate(size, newObject))) }
	widerRows = append(widerRows,
		versus("string-table", allShown, "xsync", printing(fullTable(), intTable.String), printing(fullXsync, printXsync)),
		versus("string-set", allShown, "xsync", printing(fullSet, intSet.String), printing(fullXsyncSet, printXsyncSet)),
		versus("string-array", allShown, "mutex", printing(fullArray, intArray.String), printing(fullSlice, printSlice)),
		versus("json-weak-table-decode", thousands, "xsync", decoding(byID, decodeWeakTable), decoding(byID, decodeWeakValues)),
		newRow("json-weak-set-decode", thousands, []contender{
			{"nibs", ours, decoding(list, func(text []byte) ([]*object, error) { return hashtable.Weak[object]().DecodeJSON(text) })},
			{"mutex", usual, decoding(list, decodeWeakKeys(newMutexWeakKeys[absent]))},
			{"expert", expert, decoding(list, decodeWeakKeys(newExpertWeakKeys[absent]))},
		}, noWorse),
		versus("json-weak-array-decode", thousands, "mutex",
			decoding(list, func(text []byte) ([]*object, error) { return pointerarray.Weak[object]().DecodeJSON(text) }),
			decoding(list, decodeWeakSlice)),
	)
}

func printing[T any](fill func([]int) T, text func(T) string) workload {
	return stepping(func(size int) func() {
		t := fill(generate(size, newInt))
		return func() { must(len(text(t)) > 2*min(size, 100)) } // nibs shows no more
	})
}

func printXsync(t intXsync) string { return fmt.Sprint(xsync.ToPlainMap(t)) }

func printXsyncSet(s *xsyncSet) string { return fmt.Sprint(sortedMembers(s)) }

func printSlice(s intSlice) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return fmt.Sprint(s.slots)
}

// decoding times decode, which fills a new collection and returns what keeps its entries alive.
func decoding(plain func(size int) any, decode func(text []byte) ([]*object, error)) workload {
	return stepping(func(size int) func() {
		text, err := json.Marshal(plain(size))
		exitOn(err)
		return func() {
			kept, err := decode(text)
			exitOn(err)
			expect("objects", len(kept), size)
		}
	})
}

func decodeWeakTable(text []byte) ([]*object, error) {
	_, values, err := maptable.StrongToWeak[int, object]().DecodeJSON(text)
	return values, err
}

func decodeWeakValues(text []byte) ([]*object, error) {
	var plain map[int]*object
	err := json.Unmarshal(text, &plain)
	keys, values := make([]int, 0, len(plain)), make([]*object, 0, len(plain))
	for key, value := range plain {
		keys, values = append(keys, key), append(values, value)
	}
	newXsyncWeakValues().storeEach(keys, values)
	return values, err
}

func decodeWeakKeys(newSet func() table[*object, absent]) func([]byte) ([]*object, error) {
	return func(text []byte) (members []*object, err error) {
		err = json.Unmarshal(text, &members)
		newSet().storeEach(members, make([]absent, len(members)))
		return members, err
	}
}

func decodeWeakSlice(text []byte) (elements []*object, err error) {
	err = json.Unmarshal(text, &elements)
	slots := generate(len(elements), func(i int) weak.Pointer[object] { return weak.Make(elements[i]) })
	runtime.KeepAlive(&lockedSlots[weak.Pointer[object]]{slots: slots})
	return elements, err
}
