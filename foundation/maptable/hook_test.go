package maptable_test

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/maptable"
)

func (n *node) String() string {
	if n == nil {
		return "nil"
	}
	return strconv.Itoa(n.id)
}

// A journal records events from any goroutine.
type journal struct {
	mu     sync.Mutex
	events []string
}

func (j *journal) add(format string, args ...any) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.events = append(j.events, fmt.Sprintf(format, args...))
}

func (j *journal) take() (events []string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	events, j.events = j.events, nil
	return events
}

type removals struct{ journal }

func (r *removals) record(k, v *node, cause maptable.Cause) { r.add("%v %v %v", k, v, cause) }

func TestRemovalHookGivesTheCause(t *testing.T) {
	forEachHolder(t, func(t *testing.T, build func(...maptable.Option) *nodeTable) {
		var log removals
		m, k, v := build(maptable.WithRemovalHook(log.record)), newNode(1), newNode(2)
		compute := func(op maptable.Op) func() {
			return func() { m.Compute(k, func(*node, bool) (*node, maptable.Op) { return k, op }) }
		}
		for cause, calls := range map[string][]func(){
			"deleted": {
				func() { m.Delete(k); m.Delete(k) }, func() { m.LoadAndDelete(k) }, func() { m.CompareAndDelete(k, v) },
				func() { m.DeleteFunc(func(_, _ *node) bool { return true }) }, compute(maptable.Delete),
			},
			"replaced": {func() { m.Store(k, k) }, func() { m.Swap(k, k) }, func() { m.CompareAndSwap(k, v, k) }, compute(maptable.Store)},
			"cleared":  {m.Clear, func() { m.Clone().Clear() }},
		} {
			for i, call := range calls {
				m.Store(k, v)
				log.take()
				m.LoadOrStore(k, k)
				m.CompareAndDelete(k, k)
				compute(maptable.Keep)()
				call()
				assert.Equal(t, []string{"1 2 " + cause}, log.take(), "call %d", i)
			}
		}
	})
}

func TestRemovalHookGetsNilForWhatDied(t *testing.T) {
	var log removals
	hook, kept := maptable.WithRemovalHook(log.record), newNode(1)
	for _, c := range []struct {
		m          *nodeTable
		key, value int // 1 is kept
		want       string
	}{
		{maptable.WeakToStrong[node, *node](hook), 0, 2, "nil 2 collected"},
		{maptable.StrongToWeak[*node, node](hook), 2, 0, "2 nil collected"},
		{maptable.WeakToWeak[node, node](hook), 1, 0, "1 nil collected"},
		{maptable.WeakToWeak[node, node](hook), 0, 0, "nil nil collected"},
		{maptable.Ephemeron[node, *node](hook), 0, 1, "nil nil collected"},
	} {
		nodes := []*node{newNode(0), kept, newNode(2)}
		c.m.Store(nodes[c.key], nodes[c.value])
		clear(nodes)
		collector.CollectExhaustively()
		assert.Equal(t, []string{c.want}, log.take())
		assert.Zero(t, c.m.Len())
	}
	runtime.KeepAlive(kept)
}

func TestRemovalHooksRunInOrderAndMayUseTheTable(t *testing.T) {
	var log journal
	var m *maptable.Table[int, int]
	m = maptable.StrongToStrong[int, int](
		maptable.WithRemovalHook(func(k, _ int, _ maptable.Cause) { log.add("%d present: %t", k, found(m.Load(k))) }),
		maptable.WithRemovalHook(func(k, _ int, _ maptable.Cause) { m.Delete(k + 1) }))
	m.Store(1, 0)
	m.Store(2, 0)
	m.Delete(1)
	assert.Equal(t, []string{"1 present: false", "2 present: false"}, log.take())
}

func TestEveryEntryIsReportedOnceWhoeverRemovesIt(t *testing.T) {
	const workers, stores = 3, 4000
	reports := make([]atomic.Int32, workers*stores)
	m := maptable.StrongToWeak[*node, node](maptable.WithRemovalHook(func(key, _ *node, _ maptable.Cause) { reports[key.id].Add(1) }))
	var wg sync.WaitGroup
	for worker := range workers {
		wg.Go(func() {
			for i := range stores {
				key := newNode(worker*stores + i)
				switch m.Store(key, newNode(0)); {
				case i%500 == 0:
					runtime.GC()
					m.Clear()
				case i%3 == 0:
					m.Delete(key)
				}
			}
		})
	}
	wg.Wait()
	collector.CollectExhaustively()
	assert.Zero(t, m.Len())
	for id := range reports {
		if n := reports[id].Load(); n != 1 {
			t.Fatalf("entry %d was reported %d times", id, n)
		}
	}
}

func TestUnknownCauseShowsItsNumber(t *testing.T) {
	assert.Equal(t, `"collected"`, string(value(json.Marshal(maptable.Collected))))
	assert.Equal(t, "Cause(9)", maptable.Cause(9).String())
}
