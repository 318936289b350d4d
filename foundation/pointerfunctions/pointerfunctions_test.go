package pointerfunctions_test

import (
	"fmt"
	"hash/maphash"
	"io"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/foundation/maptable"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

func hashText(seed maphash.Seed, p *string) uint64 { return maphash.String(seed, *p) }
func sameText(a, b *string) bool                   { return *a == *b }

func TestMisusePanicsWithCauseAndMend(t *testing.T) {
	texts := pf.Strong[*string]()
	for _, c := range []struct {
		function, cause string
		misuse          func()
	}{
		{"Weak", "size zero", func() { pf.Weak[struct{}]() }},
		{"Weak", "interface variable", func() { pf.Weak[io.Reader]() }},
		{"WeakInterface", "not an interface", func() { pf.WeakInterface[*string]() }},
		{"WeakInterface", "not an interface", func() { pf.WeakInterface[int]() }},
		{"WithEquality", "is nil", func() { texts.WithEquality(nil, sameText) }},
		{"WithEquality", "is nil", func() { texts.WithEquality(hashText, nil) }},
		{"WithCopyIn", "is nil", func() { texts.WithCopyIn(nil) }},
		{"WithOwnership", "is nil", func() { texts.WithOwnership(func(*string) {}, nil) }},
	} {
		func() {
			defer func() {
				assert.Regexp(t, `^pointerfunctions\.`+c.function+`: .*`+c.cause+`.*; \w+`, fmt.Sprint(recover()))
			}()
			c.misuse()
		}()
	}
}

func TestAddressesDecideUnlessThereIsAnEquality(t *testing.T) {
	a, b := new("text"), new("text")
	for _, base := range []pf.Functions[*string]{pf.Strong[*string](), pf.Weak[string]()} {
		for want, keys := range map[int]pf.Functions[*string]{2: base, 1: base.WithEquality(hashText, sameText)} {
			m := maptable.New(keys, pf.Value[int]())
			m.Store(a, 0)
			m.Store(b, 0)
			assert.Equal(t, want, m.Len())
		}
	}
	runtime.KeepAlive([]*string{a, b})
}

func TestWithMethodsLeaveTheirReceiverAndItsTablesAlone(t *testing.T) {
	keys := pf.Strong[int]().WithCopyIn(func(n int) int { return n })
	before := maptable.New(keys, keys)
	keys.WithCopyIn(func(int) int { panic("copied") })
	keys.WithOwnership(func(int) { panic("acquired") }, func(int) {})
	keys.WithEquality(func(maphash.Seed, int) uint64 { panic("hashed") }, func(_, _ int) bool { return true })
	assert.NotPanics(t, func() {
		before.Store(1, 1)
		maptable.New(keys, keys).Store(1, 1)
	})
}

func TestHooksRunOnlyForANewElement(t *testing.T) {
	var events []string
	note := func(event string) func(*string) { return func(p *string) { events = append(events, event+" "+*p) } }
	clone := func(p *string) *string { note("copy")(p); return new(*p) }
	base := pf.Value[*string]().WithEquality(hashText, sameText)
	for _, owning := range []pf.Functions[*string]{
		base.WithCopyIn(clone).WithOwnership(note("acquire"), note("relinquish")),
		base.WithOwnership(note("acquire"), note("relinquish")).WithCopyIn(clone),
	} {
		events = nil
		m, key := maptable.New(owning, owning), new("key")
		m.Store(key, new("value"))
		assert.Equal(t, []string{"copy key", "acquire key", "copy value", "acquire value"}, events)

		events = nil
		m.Load(key)
		m.LoadOrStore(key, key)
		m.Delete(new("absent"))
		for heldKey, held := range m.All() {
			assert.NotSame(t, key, heldKey)
			m.Store(heldKey, held)
		}
		assert.Empty(t, events)

		m.Delete(key)
		assert.ElementsMatch(t, []string{"relinquish key", "relinquish value"}, events)
	}
}
