package arc_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/arc"
)

func debugWith(t *testing.T, debug arc.Debug) {
	previous := arc.SetDebug(debug)
	t.Cleanup(func() { arc.SetDebug(previous) })
}

func TestLeaksAreReported(t *testing.T) {
	leaks := make(chan arc.Leak, 10)
	debugWith(t, arc.Debug{OnLeak: func(leak arc.Leak) { leaks <- leak }})
	var died deaths
	together(func() {
		arc.Release(newThing(0, died.note))
		cycle := newChain(2, died.note)
		give(&cycle.next.Load().next, cycle)
	})
	kept := newThing(3, died.note)
	collector.CollectExhaustively()
	arc.Release(kept)

	assert.Equal(t, deaths{0, 3}, died)
	require.Len(t, leaks, 2)
	leak := <-leaks
	assert.Equal(t, reflect.TypeFor[thing](), leak.Type)
	assert.Equal(t, 1, leak.Count)
	assert.Contains(t, leak.String(), "arc_test.newChain")
}

func TestHistory(t *testing.T) {
	before := newThing(1, nil)
	debugWith(t, arc.Debug{History: true})
	assert.Empty(t, arc.History(before))

	x := newThing(1, nil)
	for range 200 {
		arc.Retain(x)
		assert.Equal(t, 2, arc.Count(x))
		arc.Release(x)
	}
	arc.WithPool(func() { arc.Autorelease(x) })
	history := arc.History(x)
	assert.True(t, strings.HasPrefix(history, "New, count 1:"), history)
	for _, want := range []string{"(146 calls left out)", "Retain, count 2", "Autorelease, count 1", "Release, count 0", "TestHistory"} {
		assert.Contains(t, history, want)
	}
	assert.Contains(t, panicOf(func() { arc.Release(x) }), history)
}

func TestZombies(t *testing.T) {
	debugWith(t, arc.Debug{Zombies: true})
	var died deaths
	s := arc.New[subthing]()
	s.id, s.dying = 1, died.note
	give(&s.next, newThing(3, died.note))
	arc.Release(s)
	assert.Equal(t, deaths{1, 2, 3}, died)
	assert.Zero(t, s.id)
	assert.Nil(t, s.dying)
	assert.Regexp(t, `(?s)subthing after.*New, count 1.*TestZombies.*Release, count 0.*TestZombies`, panicOf(func() { arc.Retain(s) }))
}
