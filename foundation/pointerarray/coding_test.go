package pointerarray_test

import (
	"encoding/json"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/internal/testkit"
	"github.com/nibs/nibs/foundation/pointerarray"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

func TestJSONRoundTripAsAField(t *testing.T) {
	type record struct{ Nodes *pointerarray.Array[*node] }
	var s testkit.Shares[*node]
	for _, functions := range []pf.Functions[*node]{byID(), byID().WithCopyIn(cloneNode), s.Owning(byID())} {
		from := record{with(pointerarray.New(functions), newNode(1), nil, newNode(2))}
		data, err := json.Marshal(from)
		require.NoError(t, err)
		assert.JSONEq(t, `{"Nodes":[{"ID":1},null,{"ID":2}]}`, string(data))

		to := record{with(pointerarray.New(functions), newNode(9))}
		require.NoError(t, json.Unmarshal(data, &to))
		assert.True(t, to.Nodes.Equal(from.Nodes))
		assert.ErrorContains(t, json.Unmarshal(data, new(record)), "zero Array")
		from.Nodes.Clear()
		to.Nodes.Clear()
	}
	assert.Zero(t, s.Total())
}

func TestBadJSONChangesNothing(t *testing.T) {
	a := ints(1)
	for _, data := range []string{``, `[2,`, `[2,"x"]`, `{}`, `2`, `[2] 3`} {
		assert.Error(t, a.UnmarshalJSON([]byte(data)), data)
	}
	assert.NoError(t, a.UnmarshalJSON([]byte(`null`)))
	assert.Equal(t, []int{1}, contents(a))

	_, err := pointerarray.New(pf.WeakInterface[any]()).DecodeJSON([]byte(`[null,1]`))
	assert.ErrorContains(t, err, "element 1")
}

func TestPanicWhileDecodingChangesNothing(t *testing.T) {
	var s testkit.Shares[*node]
	a := with(pointerarray.New(s.Owning(byID()).WithCopyIn(func(n *node) *node { return newNode(1 / n.ID) })), newNode(1))
	assert.Panics(t, func() { _ = a.UnmarshalJSON([]byte(`[{"ID":2},{"ID":0}]`)) })
	assert.Equal(t, 1, s.Total())
	assert.Equal(t, "pointerarray[n1]", a.String())
}

func TestWeakJSON(t *testing.T) {
	data := []byte(`[{"ID":1},{"ID":2}]`)
	for want, a := range map[string]*pointerarray.Array[*node]{
		`[null,{"ID":2}]`: pointerarray.Weak[node](),
		`[{"ID":2}]`:      pointerarray.SelfCompacting(pf.Weak[node]()),
	} {
		assert.ErrorContains(t, json.Unmarshal(data, a), "DecodeJSON")
		nodes, err := a.DecodeJSON(data)
		require.NoError(t, err)
		nodes[0] = nil
		collector.CollectExhaustively()
		written, err := json.Marshal(a)
		require.NoError(t, err)
		assert.JSONEq(t, want, string(written))
		runtime.KeepAlive(nodes)
	}
}

func TestArrayInsideItself(t *testing.T) {
	a := pointerarray.Strong[any]()
	with[any](a, 1, nil, a)
	assert.Equal(t, "pointerarray[1 <nil> pointerarray[...]]", a.String())
	_, err := json.Marshal(a)
	assert.ErrorContains(t, err, "contains itself")
}

func TestBytesAreNumbersAndNoElementsAreNoNull(t *testing.T) {
	data, err := json.Marshal([]any{with(pointerarray.Strong[byte](), 2, 1), pointerarray.Strong[string]()})
	require.NoError(t, err)
	assert.Equal(t, `[[2,1],[]]`, string(data))
}

func TestEmptyAndZeroArrays(t *testing.T) {
	data, err := json.Marshal([]*pointerarray.Array[int]{ints(), {}})
	require.NoError(t, err)
	assert.Equal(t, `[[],null]`, string(data))
	assert.Equal(t, "pointerarray[]", new(pointerarray.Array[int]).String())
}
