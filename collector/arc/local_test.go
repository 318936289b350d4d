package arc_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/arc"
)

const localStale = "after its scope drained; call Global"

func localPanic(fn func()) (message string) {
	defer func() { message = fmt.Sprint(recover()) }()
	fn()
	return
}

func localAssertUnusable[T any](t *testing.T, l arc.Local[T], cause string) {
	t.Helper()
	assert.False(t, l.Valid())
	assert.Contains(t, localPanic(func() { l.Load() }), cause)
	assert.Contains(t, localPanic(func() { l.Store(*new(T)) }), cause)
	assert.Contains(t, localPanic(func() { l.Global() }), cause)
}

func TestLocalZeroHandlesPanic(t *testing.T) {
	localAssertUnusable(t, arc.Local[int]{}, "zero Local; make one with NewLocal")
	assert.Contains(t, localPanic(func() { arc.NewLocal(arc.Scope{}, 1) }), "drained or is zero")
}

func TestScopeDrainsHoweverItEnds(t *testing.T) {
	for name, end := range map[string]func(){"return": func() {}, "panic": func() { panic("boom") }, "exit": runtime.Goexit} {
		t.Run(name, func(t *testing.T) {
			var l arc.Local[int]
			var recovered any
			var wg sync.WaitGroup
			wg.Go(func() {
				defer func() { recovered = recover() }()
				arc.WithScope(func(s arc.Scope) { l = arc.NewLocal(s, 1); end() })
			})
			wg.Wait()
			assert.Equal(t, name == "panic", recovered == "boom")
			localAssertUnusable(t, l, localStale)
		})
	}
}

func TestLocalStaysStaleWhileOthersReuseItsMemory(t *testing.T) {
	var old arc.Local[int]
	var drained arc.Scope
	arc.WithScope(func(s arc.Scope) { drained, old = s, arc.NewLocal(s, -1) })
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() {
			for i := range 70_000 {
				arc.WithScope(func(s arc.Scope) {
					if l := arc.NewLocal(s, i); old.Valid() || l == old || l.Load() != i {
						t.Error("objects confused at reuse", i)
					}
				})
			}
			localAssertUnusable(t, old, localStale)
			assert.Contains(t, localPanic(func() { arc.NewLocal(drained, 1) }), "has drained")
		})
	}
	wg.Wait()
}

func TestScopeReusesMemory(t *testing.T) {
	allocations := testing.AllocsPerRun(200, func() {
		arc.WithScope(func(s arc.Scope) {
			for i := range 1000 {
				arc.NewLocal(s, [64]int{i})
			}
		})
	})
	// Some 30 without reuse. Under the race detector, sync.Pool drops a quarter of its items.
	assert.Less(t, allocations, 16.0)
}

func TestScopeLetsGoOfReferents(t *testing.T) {
	type buffer = [64]byte
	var (
		stale     []arc.Local[*buffer] // these hold the chunks
		referents []weak.Pointer[buffer]
		kept      **buffer
	)
	arc.WithScope(func(s arc.Scope) {
		for i := range 500 {
			l := arc.NewLocal(s, new(buffer))
			stale, referents = append(stale, l), append(referents, weak.Make(l.Load()))
			if i%7 == 0 {
				kept = l.Global()
			}
		}
	})
	runtime.GC()
	for i, referent := range referents {
		assert.Equal(t, i == 497, referent.Value() != nil, "referent %d", i)
	}
	runtime.KeepAlive(stale)
	runtime.KeepAlive(kept)
}

func TestLocalGoneGlobalLeavesNoCopyBehind(t *testing.T) {
	arc.WithScope(func(s arc.Scope) {
		l := arc.NewLocal(s, new([64]byte))
		referent := weak.Make(l.Load())
		*l.Global() = nil
		runtime.GC()
		assert.Nil(t, referent.Value())
	})
}

func localHeapBytes() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestScopeGivesBackABurst(t *testing.T) {
	type big = [1024]byte
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that later scopes get the burst's memory
	for name, afterwards := range map[string]func(){
		"idle": runtime.GC,
		"busy": func() {
			for range 128 {
				arc.WithScope(func(s arc.Scope) { arc.NewLocal(s, big{}) })
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			before := localHeapBytes()
			var handles []any
			arc.WithScope(func(s arc.Scope) {
				for range 32 << 10 {
					arc.NewLocal(s, big{})
				}
				l := arc.NewLocal(s, big{})
				handles = []any{s, l, l.Global()}
			})
			afterwards()
			assert.Less(t, localHeapBytes()-before, int64(1<<20))
			runtime.KeepAlive(handles)
		})
	}
}

func localMakeZero[T any](s arc.Scope) string {
	return localPanic(func() { arc.NewLocal(s, *new(T)).Load() })
}

func TestLocalRefusesOnlyUncopyableTypes(t *testing.T) {
	type headed struct{ collector.Object }
	arc.WithScope(func(s arc.Scope) {
		assert.Contains(t, localMakeZero[headed](s), "headed must not be copied because of its collector.Object")
		for _, refused := range []func(arc.Scope) string{
			localMakeZero[[2]headed], localMakeZero[sync.Mutex], localMakeZero[sync.WaitGroup],
			localMakeZero[struct{ N atomic.Int32 }], localMakeZero[atomic.Value],
		} {
			assert.Contains(t, refused(s), "must not be copied")
		}
		for _, taken := range []func(arc.Scope) string{
			localMakeZero[*headed], localMakeZero[struct{ *sync.Mutex }], localMakeZero[sync.Locker],
			localMakeZero[struct{}], localMakeZero[[100_000]byte], localMakeZero[arc.Local[int]],
		} {
			assert.Equal(t, "<nil>", taken(s))
		}
	})
}

// A localModel is an object of some type, and the number that it should hold.
type localModel struct {
	store, goGlobal func(int)
	check           func(open bool)
}

func localModelOf[T comparable](t *testing.T, s arc.Scope, want int, encode func(int) T) localModel {
	l := arc.NewLocal(s, encode(want))
	var global *T
	return localModel{
		store: func(n int) { want = n; l.Store(encode(n)) },
		goGlobal: func(n int) {
			if global == nil {
				global = l.Global()
			}
			require.Same(t, global, l.Global())
			require.Equal(t, encode(want), *global)
			want, *global = n, encode(n)
		},
		check: func(open bool) {
			require.Equal(t, open, l.Valid())
			if open {
				require.Equal(t, encode(want), l.Load())
			}
			if global != nil {
				require.Equal(t, encode(want), *global)
			}
		},
	}
}

func TestLocalAgreesWithModel(t *testing.T) {
	type level struct {
		scope   arc.Scope
		objects []localModel
	}
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		var drained []localModel
		var nest func(open []*level)
		nest = func(open []*level) {
			own := new(level)
			open = append(open, own)
			arc.WithScope(func(s arc.Scope) {
				own.scope = s
				for range random.IntN(120) {
					at, n := open[random.IntN(len(open))], random.Int()
					switch op := random.IntN(30); {
					case op == 0 && len(open) < 5:
						nest(open)
					case op < 6:
						at.objects = append(at.objects, localModelOf(t, at.scope, n, func(n int) int { return n }))
					case op < 12:
						at.objects = append(at.objects, localModelOf(t, at.scope, n, func(n int) string { return fmt.Sprint(n) }))
					case op < 18 || len(at.objects) == 0:
						at.objects = append(at.objects, localModelOf(t, at.scope, n, func(n int) [20]int { return [20]int{19: n} }))
					case op < 26:
						at.objects[random.IntN(len(at.objects))].store(n)
					default:
						at.objects[random.IntN(len(at.objects))].goGlobal(n)
					}
				}
				for _, object := range own.objects {
					object.check(true)
				}
			})
			drained = append(drained, own.objects...)
		}
		nest(nil)
		for _, object := range drained {
			object.check(false)
		}
	}
}
