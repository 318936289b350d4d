package maptable_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/foundation/maptable"
)

type answer struct {
	value string
	err   error
}

// A loading is a table whose first loader waits for proceed and then ends as
// its test decides.
type loading struct {
	*nodeStrings
	key     *node
	proceed chan struct{}
	first   <-chan answer
}

type nodeStrings = maptable.Table[*node, string]

// ask returns once its call has ended or is blocked. A call that doesn't return
// gives the zero answer.
func (l *loading) ask(ctx context.Context, load func() (string, error)) <-chan answer {
	answers := make(chan answer, 1)
	go func() {
		var a answer
		returns(func() {
			a.value, a.err = l.LoadOrComputeContext(ctx, l.key, func(context.Context) (string, error) { return load() })
		})
		answers <- a
	}()
	synctest.Wait()
	return answers
}

func giving(value string, err error) func() (string, error) {
	return func() (string, error) { return value, err }
}

func whileLoading(t *testing.T, name string, end func() (string, error), test func(t *testing.T, l *loading, cancel func())) {
	for kind, build := range map[string]func(...maptable.Option) *nodeStrings{
		"strong":    maptable.StrongToStrong[*node, string],
		"weak":      maptable.WeakToStrong[node, string],
		"ephemeron": maptable.Ephemeron[node, string],
	} {
		t.Run(name+"/"+kind, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				l := &loading{nodeStrings: build(), key: newNode(0), proceed: make(chan struct{})}
				l.first = l.ask(ctx, func() (string, error) { <-l.proceed; return end() })
				test(t, l, cancel)
			})
		})
	}
}

func TestWaitersShareTheLoadersAnswer(t *testing.T) {
	for name, want := range map[string]answer{"value": {value: "loaded"}, "error": {err: errors.New("failed")}} {
		whileLoading(t, name, giving(want.value, want.err), func(t *testing.T, l *loading, _ func()) {
			waiter := l.ask(t.Context(), giving("second", nil))
			assert.False(t, found(l.Load(l.key)))
			close(l.proceed)
			assert.Equal(t, []answer{want, want}, []answer{<-l.first, <-waiter})
			assert.Equal(t, want.err == nil, found(l.Load(l.key)))
		})
	}
}

func TestWriteDuringALoadWins(t *testing.T) {
	for name, c := range map[string]struct {
		write  func(*loading)
		stored string
	}{
		"Delete":       {func(l *loading) { l.Delete(l.key) }, ""},
		"Clear":        {func(l *loading) { l.Clear() }, ""},
		"Store":        {func(l *loading) { l.Store(l.key, "new") }, "new"},
		"LoadOrStore":  {func(l *loading) { l.LoadOrStore(l.key, "new") }, "new"},
		"Store+Delete": {func(l *loading) { l.Store(l.key, "new"); l.Delete(l.key) }, ""},
		"Delete+load":  {func(l *loading) { l.Delete(l.key); l.LoadOrCompute(l.key, giving("later", nil)) }, "later"},
		"Clear+load":   {func(l *loading) { l.Clear(); l.LoadOrCompute(l.key, giving("later", nil)) }, "later"},
	} {
		whileLoading(t, name, giving("old", nil), func(t *testing.T, l *loading, _ func()) {
			waiter := l.ask(t.Context(), giving("second", nil))
			c.write(l)
			close(l.proceed)
			want := answer{value: c.stored}
			if c.stored == "" {
				want.value = "old"
			}
			assert.Equal(t, []answer{want, want}, []answer{<-l.first, <-waiter})
			assert.Equal(t, c.stored, value(l.Load(l.key)))
		})
	}
}

func TestOneWaiterTakesOverFromALoaderThatGivesUp(t *testing.T) {
	ends := map[string]func(){"context": func() {}, "panic": exits["panic"], "Goexit": exits["Goexit"]}
	for name, end := range ends {
		whileLoading(t, name, func() (string, error) { end(); return "", context.Canceled }, func(t *testing.T, l *loading, cancel func()) {
			var loads atomic.Int32
			load := func() (string, error) { loads.Add(1); return "second", nil }
			a, b := l.ask(t.Context(), load), l.ask(t.Context(), load)
			if name == "context" {
				cancel()
			}
			close(l.proceed)
			assert.Empty(t, (<-l.first).value)
			assert.Equal(t, []answer{{value: "second"}, {value: "second"}}, []answer{<-a, <-b})
			assert.EqualValues(t, 1, loads.Load())
		})
	}
}

func TestDoneContextNeitherWaitsNorLoads(t *testing.T) {
	whileLoading(t, "cancel", giving("loaded", nil), func(t *testing.T, l *loading, _ func()) {
		ctx, cancel := context.WithCancel(t.Context())
		load := giving("second", nil)
		waiter := l.ask(ctx, load)
		cancel()
		assert.Equal(t, answer{err: context.Canceled}, <-waiter)
		close(l.proceed)
		assert.Equal(t, answer{value: "loaded"}, <-l.first)
		assert.Equal(t, answer{value: "loaded"}, <-l.ask(ctx, load), "a hit needs no waiting")
		l.Clear()
		assert.Equal(t, answer{err: context.Canceled}, <-l.ask(ctx, load))
	})
}

func TestLoaderCyclePanicsAndNestingSucceeds(t *testing.T) {
	m := maptable.StrongToStrong[int, int]()
	var cycle, chain func(int) (int, error)
	cycle = func(k int) (int, error) { return m.LoadOrCompute(k, func() (int, error) { return cycle(1 - k) }) }
	assertMisuse(t, "wait for itself", func() { cycle(0) })
	assert.Zero(t, m.Len())

	chain = func(k int) (int, error) {
		return m.LoadOrCompute(k, func() (int, error) {
			if k == 1000 {
				return 0, nil
			}
			return value(chain(k+1)) + 1, nil
		})
	}
	assert.Equal(t, 1000, value(chain(0)))
	assert.Equal(t, 1000, value(m.Load(0)))
	assert.Equal(t, 1001, m.Len())
}
