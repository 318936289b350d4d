package maptable_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/maptable"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

func TestMisusePanicsWithCauseAndMend(t *testing.T) {
	type indirect struct{ *collector.Object }
	n, ints, ignore := newNode(0), pf.Strong[int](), func(*node) {}
	m := maptable.WeakToWeak[node, node]()
	m.Store(n, n)
	other := newNode(1)
	loadNil := func() (*node, error) { return nil, nil }
	computing := func(v *node, op maptable.Op) func(*node, bool) (*node, maptable.Op) {
		return func(*node, bool) (*node, maptable.Op) { return v, op }
	}
	anys, lists := maptable.New(pf.WeakInterface[any](), pf.WeakInterface[any]()), maptable.StrongToStrong[int, []int]()
	var zero maptable.Table[int, int]
	for cause, misuses := range map[string][]func(){
		"nil key": {
			func() { m.Store(nil, n) },
			func() { m.Swap(nil, n) },
			func() { m.LoadOrStore(nil, n) },
			func() { m.LoadOrCompute(nil, loadNil) },
			func() { m.Compute(nil, computing(n, maptable.Store)) },
			func() { maptable.Ephemeron[node, int]().Store(nil, 1) },
			func() { anys.Store(nil, n) },
			func() { anys.Store((*node)(nil), n) },
		},
		"nil value": {
			func() { m.Store(n, nil) },
			func() { m.Swap(n, nil) },
			func() { m.LoadOrStore(other, nil) },
			func() { m.CompareAndSwap(n, n, nil) },
			func() { m.Compute(n, computing(nil, maptable.Store)) },
			func() { anys.Store(n, (*node)(nil)) },
		},
		"loader returned nil": {
			func() { m.LoadOrCompute(other, loadNil) },
		},
		"is a copy": {
			func() { copied := *maptable.WeakToStrong[node, int](); copied.Store(n, 1) },
			func() { copied := *m.Clone(); copied.LoadOrStore(other, n) },
			func() { copied := *m.Clone(); copied.Delete(n) },
			func() { copied := *m.Clone(); copied.DeleteFunc(func(_, _ *node) bool { return true }) },
			func() { copied := *m.Clone(); copied.Clear() },
		},
		"not a pointer": {
			func() { anys.Store(1000, n) },
			func() { anys.Store(n, "text") },
			func() { anys.Store(map[int]int(nil), n) },
			func() { anys.Store(struct{ p *node }{n}, n) },
		},
		"can't be copied in": {
			func() { maptable.New(pf.Weak[node]().WithCopyIn(cloneNode), ints) },
			func() { maptable.New(ints, pf.Weak[node]().WithCopyIn(cloneNode)) },
		},
		"can't be owned": {
			func() { maptable.New(pf.Weak[node]().WithOwnership(ignore, ignore), ints) },
			func() { maptable.New(ints, pf.WeakInterface[any]().WithOwnership(nil, func(any) {})) },
		},
		"size zero":         {func() { maptable.WeakToStrong[struct{}, int]() }, func() { maptable.StrongToWeak[int, [0]int]() }},
		"zero Functions":    {func() { maptable.New(pf.Functions[int]{}, ints) }, func() { maptable.New(ints, pf.Functions[int]{}) }},
		"zero Table":        {func() { zero.Store(1, 1) }, func() { zero.Load(1) }, zero.Clear, func() { zero.Clone() }, func() { zero.Range(nil) }},
		"can't be compared": {func() { lists.CompareAndSwap(1, nil, nil) }, func() { lists.CompareAndDelete(1, nil) }},
		"can't compare":     {func() { maptable.New(pf.Value[int](), ints) }},
		"through a pointer": {func() { maptable.Ephemeron[indirect, int]() }},
		"unknown Op":        {func() { m.Compute(n, computing(n, 99)) }},
		"negative":          {func() { maptable.WithCapacity(-1) }},
		"hook is nil":       {func() { maptable.WithRemovalHook[int, int](nil) }},
		"removal hook is a": {func() { maptable.New(ints, ints, maptable.WithRemovalHook(func(string, int, maptable.Cause) {})) }},
		"a second time":     {func() { maptable.New(ints, pf.Value[*node]().WithOwnership(nil, ignore)).Clone() }},
	} {
		t.Run(cause, func(t *testing.T) {
			for _, misuse := range misuses {
				assertMisuse(t, cause, misuse)
			}
		})
	}
	assert.Same(t, n, value(m.Load(n)))
	assert.Equal(t, 1, m.Len())
	assert.Zero(t, anys.Len())
}
