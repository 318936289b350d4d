package coding_test

// Decoding, and the shapes of JSON, are tested through the collections.

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/foundation/hashtable"
	"github.com/nibs/nibs/foundation/internal/coding"
	"github.com/nibs/nibs/foundation/maptable"
	"github.com/nibs/nibs/foundation/pointerarray"
)

type list struct{ elements []any }

func listOf(elements ...any) *list { return &list{elements} }

func (l *list) String() string { return coding.FormatList("list", l, slices.Values(l.elements)) }
func (l *list) MarshalJSON() ([]byte, error) {
	return coding.MarshalList("list", l, slices.Values(l.elements))
}

type marshalFunc func() ([]byte, error)

func (f marshalFunc) MarshalJSON() ([]byte, error) { return f() }

func assertJSON(t *testing.T, want string, v any) {
	t.Helper()
	text, err := json.Marshal(v)
	assert.NoError(t, err)
	assert.Equal(t, want, string(text))
}

func TestSharingIsNoCycle(t *testing.T) {
	shared := listOf(2, 1)
	outer := listOf(shared, shared)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 100 {
				assertJSON(t, `[[2,1],[2,1]]`, outer)
				assert.Equal(t, "list[list[2 1] list[2 1]]", outer.String())
			}
		})
	}
	group.Wait()
}

func TestALongCycleGivesAShortError(t *testing.T) {
	for _, length := range []int{1, 50, 100_000} {
		last := listOf()
		first := last
		for range length - 1 {
			first = listOf(first)
		}
		last.elements = []any{first}
		_, err := json.Marshal(first)
		require.ErrorContains(t, err, "contains itself")
		assert.Less(t, len(err.Error()), 300)
		assert.Less(t, len(first.String()), 1000)
	}
}

func TestAFailureLeavesNoTrace(t *testing.T) {
	l := listOf(marshalFunc(func() ([]byte, error) { panic("from user code") }))
	assert.Panics(t, func() { l.MarshalJSON() })
	l.elements = []any{math.NaN()}
	_, err := json.Marshal(l)
	assert.ErrorAs(t, err, new(*json.UnsupportedValueError))
	l.elements = []any{1}
	assertJSON(t, `[1]`, l)
}

func TestHTMLEscapingIsTheCallersChoice(t *testing.T) {
	assertJSON(t, `["\u003c"]`, listOf("<"))
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	require.NoError(t, encoder.Encode(listOf("<")))
	assert.Equal(t, "[\"<\"]\n", out.String())
}

func TestACollectionPassedByValueIsAnError(t *testing.T) {
	for _, collection := range []any{maptable.StrongToStrong[int, int](), hashtable.Strong[int](), pointerarray.Strong[int]()} {
		_, err := json.Marshal(reflect.ValueOf(collection).Elem().Interface())
		assert.ErrorContains(t, err, "by value")
	}
}

// A digit is an integer with a JSON form of its own.
type digit int

func (d *digit) MarshalJSON() ([]byte, error) { return []byte{'"', '0' + byte(*d), '"'}, nil }

func TestIntegersKeepTheirOwnEncoding(t *testing.T) {
	set := hashtable.Strong[digit]()
	set.InsertAll(slices.Values([]digit{2, 1}))
	assertJSON(t, `["1","2"]`, set)
}

func TestTextIsCapped(t *testing.T) {
	hundred := strings.Repeat(" 7", 100)[1:]
	assert.Equal(t, "list["+hundred+"]", listOf(slices.Repeat([]any{7}, 100)...).String())
	assert.Equal(t, "list["+hundred+" ...]", listOf(slices.Repeat([]any{7}, 101)...).String())
	assert.Equal(t, "list["+strings.Repeat("é", 200)+"...]", listOf(strings.Repeat("é", 201)).String())
}

func TestTextIsSortedAndFollowsNoPointer(t *testing.T) {
	assert.Equal(t, "m[-1:c 2:b 10:a]", coding.FormatMap("m", t, maps.All(map[int]string{10: "a", 2: "b", -1: "c"})))
	assert.Regexp(t, `^list\[0x\w+ <nil>]$`, listOf(&struct{ n int }{}, nil).String())
}
