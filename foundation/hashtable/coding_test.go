package hashtable_test

import (
	"encoding/json"
	"fmt"
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/hashtable"
	"github.com/nibs/nibs/foundation/internal/testkit"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

func assertRoundTrip[T comparable](t *testing.T, want string, members ...T) {
	t.Helper()
	set, back := setOf(members...), setOf[T]()
	text, err := json.Marshal(set)
	require.NoError(t, err)
	assert.Equal(t, want, string(text))
	require.NoError(t, json.Unmarshal(text, back))
	assertMembers(t, back, members...)
}

func TestJSONIsASortedArray(t *testing.T) {
	assertRoundTrip[int](t, `[]`)
	assertRoundTrip(t, `[-10,-2,2,10]`, 10, -2, 2, -10)
	assertRoundTrip[byte](t, `[2,10]`, 10, 2)
	assertRoundTrip[int64](t, `[-9223372036854775808,-9223372036854775807,9223372036854775806,9223372036854775807]`,
		math.MaxInt64, math.MaxInt64-1, math.MinInt64, math.MinInt64+1)
	assertRoundTrip(t, `[-3,-0.5,0.5,2,10]`, 10, 2, 0.5, -0.5, -3)
	assertRoundTrip(t, `["","a","a b"]`, "a b", "a", "")
	assertRoundTrip(t, `[[1,2],[2,1]]`, [2]int{2, 1}, [2]int{1, 2})
	assertRoundTrip[any](t, `["a",1,null,true]`, nil, true, 1.0, "a")
}

func TestDecodingAddsAndNullDoesNothing(t *testing.T) {
	set := setOf(1)
	require.NoError(t, json.Unmarshal([]byte(`[2,2,1]`), set))
	assertMembers(t, set, 1, 2)
	for _, target := range []json.Unmarshaler{set, hashtable.Weak[node](), new(hashtable.Table[int])} {
		assert.NoError(t, target.UnmarshalJSON([]byte(" null\n")))
	}
	assertMembers(t, set, 1, 2)
}

func assertRefused[T any](t *testing.T, set *hashtable.Table[T], text, cause string) {
	t.Helper()
	members, err := set.DecodeJSON([]byte(text))
	assert.Regexp(t, "^hashtable: .*"+cause, err)
	assert.Nil(t, members)
	assert.Zero(t, set.Len())
}

func TestBadInputChangesNothing(t *testing.T) {
	var s testkit.Shares[int]
	for text, cause := range map[string]string{``: "end of JSON", `[1,2`: "end of JSON", `[1]x`: "invalid", `[1,"2"]`: "string", `{}`: "object"} {
		assertRefused(t, hashtable.New(s.Owning(pf.Strong[int]())), text, cause)
	}
	assert.Empty(t, s.Held())
	assertRefused(t, setOf[any](), `[1,[2]]`, "member 1 can't be hashed")
	assertRefused(t, setOf[struct{ V any }](), `[{"V":1},{"V":{}}]`, "member 1 can't be hashed")
	assertRefused(t, hashtable.Weak[node](), `[{},null]`, "member 1 is null")
	assertRefused(t, hashtable.New(byID(pf.Strong[*node]())), `[{},null]`, "member 1 can't be hashed")
	assertRefused(t, hashtable.New(pf.Strong[*node]().WithCopyIn(func(n *node) *node { return newNode(n.ID) })), `[{},null]`, "member 1 is null")
	assertRefused(t, hashtable.New(pf.WeakInterface[any]()), `[1]`, "float64")
	assertRefused(t, new(hashtable.Table[int]), `[1]`, "zero Table")
}

func TestDecodingAWeakSetHandsOverItsMembers(t *testing.T) {
	old := newNode(1)
	set, text := filled(byID(pf.Weak[node]()), old), []byte(`[{"ID":1},{"ID":2}]`)
	assert.ErrorContains(t, json.Unmarshal(text, set), "call DecodeJSON")
	assertMembers(t, set, old)

	members, err := set.DecodeJSON(text)
	require.NoError(t, err)
	assert.Same(t, old, members[0], "an equal newcomer wouldn't keep the member alive")
	set.Insert(newNode(3))
	collector.CollectExhaustively()
	again, err := json.Marshal(set)
	require.NoError(t, err)
	assert.Equal(t, text, again)
	runtime.KeepAlive(members)
}

func TestStructFields(t *testing.T) {
	var record struct {
		Pointer *hashtable.Table[int]
		Value   hashtable.Table[int]
	}
	assert.ErrorContains(t, json.Unmarshal([]byte(`{"Pointer":[1]}`), &record), "zero Table")
	assert.ErrorContains(t, json.Unmarshal([]byte(`{"Value":[1]}`), &record), "zero Table")
	assertJSON := func(want string) {
		t.Helper()
		text, err := json.Marshal(&record)
		require.NoError(t, err)
		assert.Equal(t, want, string(text))
	}
	assertJSON(`{"Pointer":null,"Value":null}`)
	assert.Equal(t, "hashtable[]", record.Value.String())

	record.Pointer = setOf[int]()
	require.NoError(t, json.Unmarshal([]byte(`{"Pointer":[1]}`), &record))
	assertJSON(`{"Pointer":[1],"Value":null}`)
	require.NoError(t, json.Unmarshal([]byte(`{"Pointer":null,"Value":null}`), &record))
	assertJSON(`{"Pointer":null,"Value":null}`)
}

func TestCycles(t *testing.T) {
	n := newNode(1)
	n.Links = filled(pf.Weak[node](), n)
	_, err := json.Marshal(n)
	assert.ErrorContains(t, err, "contains itself")

	set := setOf[any]()
	set.Insert(set)
	assert.Equal(t, "hashtable[hashtable[...]]", fmt.Sprint(set))
}
