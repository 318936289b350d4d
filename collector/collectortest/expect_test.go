package collectortest_test

import (
	"fmt"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/arc"
	"github.com/nibs/nibs/collector/collectortest"
	"github.com/nibs/nibs/foundation/maptable"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLateButCertainDeathsPass(t *testing.T) {
	var pool sync.Pool
	notes := maptable.WeakToStrong[session, *session]()
	for name, use := range map[string]func(*session){
		"dropped":           func(*session) {},
		"cycle":             func(s *session) { s.next = s },
		"pooled":            func(s *session) { pool.Put(s) },
		"under a dead key":  func(s *session) { notes.Store(new(session), s) },
		"runtime finalizer": func(s *session) { runtime.SetFinalizer(&session{next: s}, (*session).touch) },
		"ending goroutine": func(s *session) {
			done := make(chan struct{})
			go func() { close(done); runtime.Gosched(); s.touch() }()
			<-done
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := new(session)
			collectortest.ExpectFreed(t, s)
			use(s)
		})
	}
	runtime.KeepAlive(&pool)
	runtime.KeepAlive(notes)
}

func TestAssertFreedChecksAtOnce(t *testing.T) {
	r, s := new(recorder), new(session)
	watcher := collectortest.Watch(s)
	assert.False(t, watcher.AssertFreed(r))
	assert.Contains(t, r.end(), "TestAssertFreedChecksAtOnce")
	s.touch()
	assert.True(t, watcher.AssertFreed(t))
}

func TestHoldersMadeByTheTestLiveUntilTheCheck(t *testing.T) {
	r, s := new(recorder), new(session)
	collectortest.ExpectFreed(r, s, &session{next: s})
	assert.Contains(t, r.end(), "was not freed")
}

func TestParallelChecksDontHoldEachOthersObjects(t *testing.T) {
	for i := range 8 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			s := new(session)
			collectortest.ExpectFreed(t, s)
			if r := new(recorder); i%2 == 0 {
				assert.False(t, collectortest.Watch(s).AssertFreed(r))
				assert.Contains(t, r.end(), "TestParallelChecks")
			}
			s.touch()
		})
	}
}

func TestInBubbles(t *testing.T) {
	for i := range 3 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				r, s := new(recorder), new(session)
				collectortest.ExpectFreed(t, s)
				watcher, stop := collectortest.Watch(s), make(chan struct{})
				go serve(s, make(chan struct{}), stop)
				synctest.Wait()
				assert.False(t, watcher.AssertFreed(r))
				assert.Contains(t, r.end(), "collectortest_test.serve")
				close(stop)
			})
		})
	}
}

func TestATestThatStopsEarlyIsNotChecked(t *testing.T) {
	s := new(session)
	t.Run("skipped", func(t *testing.T) {
		collectortest.ExpectFreed(t, s)
		t.SkipNow()
	})
	s.touch()
}

var globalSession session

func TestWhatCannotBeCheckedIsRefused(t *testing.T) {
	for cause, call := range map[string]func(){
		"is nil":           func() { collectortest.ExpectFreed[session](t, nil) },
		"is a global":      func() { collectortest.ExpectFreed(t, &globalSession) },
		"initial value":    func() { collectortest.ExpectFreed(t, preset) },
		"under 16 bytes":   func() { collectortest.ExpectFreed(t, new(sync.Mutex)) },
		"size zero":        func() { collectortest.ExpectFreed(t, new(struct{})) },
		"pointer variable": func() { collectortest.ExpectFreed(t, new(*session)) },
		"interface":        func() { collectortest.ExpectFreed(t, new(error)) },
	} {
		t.Run(cause, func(t *testing.T) {
			defer func() { assert.Regexp(t, `^collectortest\.ExpectFreed: .*`+cause, recover()) }()
			call()
		})
	}
	collectortest.ExpectFreed(t, new([16]byte))
	collectortest.ExpectFreed(t, new(struct{ _ *int }))
}

type texture struct {
	arc.Object
	owner *session
	base  arc.Slot[*texture]
}

func TestCountedObjectIsFreedAtItsLastRelease(t *testing.T) {
	p := arc.New[texture]()
	before := collectortest.Watch(p)
	arc.Release(p)
	assert.True(t, before.AssertFreed(t))
	assert.True(t, collectortest.Watch(p).AssertFreed(t))
	runtime.KeepAlive(p)
}

func TestWatcherLetsGoOfAReleasedObject(t *testing.T) {
	p := arc.New[texture]()
	p.owner = new(session)
	collectortest.ExpectFreed(t, p)
	collectortest.ExpectFreed(t, p.owner)
	arc.Release(p)
}

func TestReleaseByAFinalizerCounts(t *testing.T) {
	p := arc.New[texture]()
	collectortest.ExpectFreed(t, p)
	collector.OnFinalize(new(session), arc.Release, p)
}

//go:noinline
func retainTooOften(p *texture) { arc.Retain(p) }

func TestCountedGarbageShowsItsHistory(t *testing.T) {
	defer arc.SetDebug(arc.SetDebug(arc.Debug{History: true}))
	r, p := new(recorder), arc.New[texture]()
	collectortest.ExpectFreed(r, p)
	retainTooOften(p)
	arc.Release(p)
	assert.Regexp(t, `(?s)count is 1\.\nNothing points to it.*Retain, count 2:.*retainTooOften`, r.end())
}

func TestCountedObjectShowsItsHolder(t *testing.T) {
	r, p := new(recorder), arc.New[texture]()
	watcher := collectortest.Watch(p)
	require.False(t, watcher.AssertFreed(r))
	assert.Regexp(t, `(?s)count is 1\..*TestCountedObjectShowsItsHolder.*arc\.SetDebug`, r.end())
	arc.Release(p)
	assert.True(t, watcher.AssertFreed(t))
}

func TestCountedObjectShowsItsUntakenHandle(t *testing.T) {
	r, p, other := new(recorder), arc.New[texture](), arc.New[texture]()
	watcher, handles := collectortest.Watch(p), []arc.Handle{arc.RetainedHandle(p), arc.RetainedHandle(other)}
	arc.Release(p)
	arc.Release(other)
	require.False(t, watcher.AssertFreed(r))
	assert.Contains(t, r.end(), "count is 1.\nOf that, 1 came from arc.RetainedHandle")
	for _, h := range handles {
		taken, err := arc.TakeHandle[texture](h)
		require.NoError(t, err)
		arc.Release(taken)
	}
	assert.True(t, watcher.AssertFreed(t))
}
