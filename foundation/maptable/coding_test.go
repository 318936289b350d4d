package maptable_test

import (
	"encoding/json"
	"maps"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/arc"
	"github.com/nibs/nibs/foundation/maptable"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

func tableOf[K comparable, V any](plain map[K]V) *maptable.Table[K, V] {
	table := maptable.StrongToStrong[K, V]()
	table.StoreAll(maps.All(plain))
	return table
}

func jsonOf(t *testing.T, v any) string {
	t.Helper()
	text, err := json.Marshal(v)
	require.NoError(t, err)
	return string(text)
}

func assertCodedAs[K comparable, V any](t *testing.T, want string, plain map[K]V) {
	t.Helper()
	require.Equal(t, want, jsonOf(t, tableOf(plain)))
	back := maptable.StrongToStrong[K, V]()
	require.NoError(t, json.Unmarshal([]byte(want), back))
	require.Equal(t, plain, maps.Collect(back.All()))
}

func checkAgainstPlainJSON[K comparable](t *testing.T, key func(*rand.Rand) K) {
	random := rand.New(rand.NewPCG(1, 2))
	for size := range 40 {
		plain := map[K][]int{}
		for range size {
			plain[key(random)] = random.Perm(random.IntN(3))
		}
		assertCodedAs(t, jsonOf(t, plain), plain)
	}
}

// A level is an integer that has a text form, which takes precedence.
type level int

func (l level) MarshalText() ([]byte, error) { return []byte(strings.Repeat("*", int(l))), nil }
func (l *level) UnmarshalText(text []byte) error {
	*l = level(len(text))
	return nil
}

func TestJSONIsThatOfAPlainMap(t *testing.T) {
	pieces := []string{"", "a", " ", `"`, "<", "\n", "é", "\u2028", `\`, "😀"}
	checkAgainstPlainJSON(t, func(r *rand.Rand) string { return pieces[r.IntN(10)] + pieces[r.IntN(10)] })
	checkAgainstPlainJSON(t, func(r *rand.Rand) int8 { return int8(r.Int()) })
	checkAgainstPlainJSON(t, (*rand.Rand).Uint64)
	checkAgainstPlainJSON(t, func(r *rand.Rand) level { return level(r.IntN(9)) })
	checkAgainstPlainJSON(t, func(r *rand.Rand) netip.Addr { return netip.AddrFrom4([4]byte{192, 0, 2, byte(r.Int())}) })
}

func TestOtherKeysGivePairs(t *testing.T) {
	assertCodedAs(t, `[]`, map[bool]int{})
	assertCodedAs(t, `[[2.5,"b"],[10,"a"]]`, map[float64]string{10: "a", 2.5: "b"})
	assertCodedAs(t, `[[{"X":1},null],[{"X":2},[3]]]`, map[struct{ X int }][]int{{2}: {3}, {1}: nil})
}

func TestDecodingMergesAndTheLastKeyWins(t *testing.T) {
	table := tableOf(map[int]string{1: "old", 2: "old"})
	require.NoError(t, json.Unmarshal([]byte(`{"2":"first","3":"new","02":"last"}`), table))
	require.NoError(t, json.Unmarshal([]byte(`null`), table))
	assert.Equal(t, "maptable[1:old 2:last 3:new]", table.String())
}

func assertRefused[K, V any](t *testing.T, table *maptable.Table[K, V], text, cause string) {
	t.Helper()
	_, _, err := table.DecodeJSON([]byte(text))
	assert.Regexp(t, "^maptable: .*"+cause, err, text)
	assert.Zero(t, table.Len())
}

func TestBadJSONChangesNothing(t *testing.T) {
	for text, cause := range map[string]string{
		``: "end of JSON", `{"1":1`: "end of JSON", `{"1":1}}`: "invalid", `[[1,1]]`: "need a JSON object", `1e999`: "need a JSON object",
		`{"1":1,"x":2}`: `key "x"`, `{"1":1,"300":2}`: "out of range", `{"1":1,"2":"x"}`: `value for "2"`,
	} {
		assertRefused(t, maptable.StrongToStrong[int8, int](), text, cause)
	}
	for text, cause := range map[string]string{
		`{}`: "need a JSON array", `[[1,1],[2]]`: "entry 1", `[[1,1],[2,2,2]]`: "entry 1", `[[1,1],null]`: "entry 1",
		`[[1,1],[2,"x"]]`: "value 1", `[[1,1],[[2],2]]`: "key 1 can't be hashed",
	} {
		assertRefused(t, maptable.StrongToStrong[any, int](), text, cause)
	}
	assertRefused(t, maptable.StrongToWeak[string, int](), `{"a":1,"b":null}`, "value 1 is null")
	assertRefused(t, maptable.WeakToStrong[int, int](), `[[1,1],[null,2]]`, "key 1 is null")
	type counted struct{ arc.Object }
	assertRefused(t, maptable.New(pf.Strong[string](), pf.Counted[*counted]()), `{"a":{}}`, "only arc.New")
	assertRefused(t, maptable.StrongToWeak[string, counted](), `{"a":{}}`, "only arc.New")
	assertRefused(t, new(maptable.Table[int, int]), `{}`, "zero Table")
	assertRefused(t, maptable.StrongToStrong[string, *maptable.Table[int, int]](), `{"a":{}}`, "zero Table")
}

func checkWeakDecoding[K, V any](t *testing.T, table *maptable.Table[K, V], side, text string) {
	t.Helper()
	assert.Regexp(t, side+" would vanish.*call DecodeJSON", json.Unmarshal([]byte(text), table))
	assert.NoError(t, json.Unmarshal([]byte(`null`), table))
	assert.Zero(t, table.Len())

	keys, values, err := table.DecodeJSON([]byte(text))
	require.NoError(t, err)
	collector.CollectExhaustively()
	assert.Equal(t, text, jsonOf(t, table))
	runtime.KeepAlive(keys)
	runtime.KeepAlive(values)
	collector.CollectExhaustively()
	assert.Len(t, jsonOf(t, table), len("[]"))
}

func TestDecodingOntoAWeakSide(t *testing.T) {
	checkWeakDecoding(t, maptable.StrongToWeak[string, string](), "values", `{"a":"x","b":"y"}`)
	checkWeakDecoding(t, maptable.WeakToWeak[string, string](), "keys", `[["a","x"],["a","y"]]`)
	checkWeakDecoding(t, maptable.WeakToStrong[big.Int, int](), "keys", `{"7":1,"7":2}`)
	checkWeakDecoding(t, maptable.Ephemeron[node, int](), "keys", `[[{},1],[{},2]]`)
}

func TestATableAsAStructField(t *testing.T) {
	var record struct {
		Pointer *maptable.Table[string, int]
		Value   maptable.Table[string, int]
	}
	assert.ErrorContains(t, json.Unmarshal([]byte(`{"Pointer":{}}`), &record), "zero Table")
	assert.ErrorContains(t, json.Unmarshal([]byte(`{"Value":{}}`), &record), "zero Table")
	assert.Equal(t, "maptable[]", record.Value.String())

	const text = `{"Pointer":{"a":1},"Value":null}`
	record.Pointer = maptable.StrongToStrong[string, int]()
	require.NoError(t, json.Unmarshal([]byte(text), &record))
	assert.Equal(t, text, jsonOf(t, &record))
}

func TestATableWithinItself(t *testing.T) {
	table := maptable.StrongToStrong[string, any]()
	table.Store("self", []any{table})
	_, err := json.Marshal(table)
	assert.ErrorContains(t, err, "contains itself")
	assert.Equal(t, "maptable[self:[maptable[...]]]", table.String())
}

func TestEqualAgreesWithMaps(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	keys, owning := newNodes(3), pf.Strong[int]().WithOwnership(func(int) {}, func(int) {})
	draw := func() (map[*node]int, *maptable.Table[*node, int]) {
		plain := map[*node]int{}
		for range random.IntN(4) {
			plain[keys[random.IntN(3)]] = random.IntN(2)
		}
		table := []*maptable.Table[*node, int]{
			maptable.StrongToStrong[*node, int](), maptable.WeakToStrong[node, int](),
			maptable.Ephemeron[node, int](), maptable.New(weakByID(), owning),
		}[random.IntN(4)]
		table.StoreAll(maps.All(plain))
		return plain, table
	}
	for range 1000 {
		plainA, a := draw()
		plainB, b := draw()
		require.Equal(t, maps.Equal(plainA, plainB), a.Equal(b), "%v and %v", plainA, plainB)
	}
	runtime.KeepAlive(keys)
}

func TestSlicesNeedEqualFunc(t *testing.T) {
	a, b := tableOf(map[int][]int{1: {2}}), tableOf(map[int][]int{1: {2}})
	assertMisuse(t, "can't be compared", func() { a.Equal(b) })
	assert.True(t, a.EqualFunc(b, slices.Equal))
	b.Store(1, nil)
	assert.False(t, a.EqualFunc(b, slices.Equal))
}
