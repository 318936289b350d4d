package table_test

import (
	"maps"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/internal/table"
	"github.com/nibs/nibs/foundation/maptable"
)

// fewSlots is the most that an emptied table may keep.
const fewSlots = 16

func inParallel(n int, work func(worker int)) {
	var wg sync.WaitGroup
	for worker := range n {
		wg.Go(func() { work(worker) })
	}
	wg.Wait()
}

func TestGrowOverwriteAndShrink(t *testing.T) {
	forEachTable(t, func(t *testing.T, s subject) {
		want := s.fill(0, s.many)
		collector.CollectExhaustively()
		requireHolds(t, s, want)
		for k := range want {
			s.Store(k, k+1)
			want[k] = s.read(k + 1)
		}
		requireHolds(t, s, want)
		for k := range want {
			s.Delete(k)
			if delete(want, k); len(want) == s.many/20 {
				requireHolds(t, s, want)
			}
		}
		requireHolds(t, s, want)
		assert.LessOrEqual(t, s.Slots(), fewSlots)
	})
}

func TestClearGivesBackStorage(t *testing.T) {
	forEachTable(t, func(t *testing.T, s subject) {
		s.Clear()
		s.fill(0, s.many)
		s.Clear()
		assert.LessOrEqual(t, s.Slots(), fewSlots)
		_, ok := s.Load(s.many / 2)
		assert.False(t, ok)
		requireHolds(t, s, s.fill(0, 20))
	})
}

func TestSteadyChurnDoesNotGrowStorage(t *testing.T) {
	forEachTable(t, func(t *testing.T, s subject) {
		const window = 40
		for k := range s.many * 2 {
			s.Store(k+window, k)
			s.Delete(k)
		}
		assert.Equal(t, window, s.Len())
		assert.LessOrEqual(t, s.Slots(), window*4)
	})
}

func TestOnlyWeakSidesDie(t *testing.T) {
	forEachTable(t, func(t *testing.T, s subject) {
		want := s.fill(0, s.many)
		for k := range s.many {
			if k%3 != 0 {
				if s.kill(k, k); s.mortal() {
					delete(want, k)
				}
			} else if !s.values.weak {
				s.dropValue(k)
			}
		}
		collector.CollectExhaustively()
		requireHolds(t, s, want)
		if s.mortal() {
			for k := range want {
				s.kill(k, k)
			}
			collector.CollectExhaustively()
			requireHolds(t, s, map[int]int{})
			assert.LessOrEqual(t, s.Slots(), fewSlots)
		}
	})
}

func TestCloneIsSeparate(t *testing.T) {
	forEachTable(t, func(t *testing.T, s subject) {
		want := s.fill(0, 100)
		clone, cloned := s.Clone(), maps.Clone(want)
		s.Delete(1)
		delete(want, 1)
		clone.Store(2, 7)
		cloned[2] = s.read(7)
		if s.kill(3, 3); s.mortal() {
			delete(want, 3)
			delete(cloned, 3)
		}
		collector.CollectExhaustively()
		requireHolds(t, s, want)
		requireHolds(t, clone, cloned)
	})
}

func TestIterationSeesEachEntryOnce(t *testing.T) {
	const stable = 60
	// Each change comes after the loop's first turn. Keys from stable up are extras.
	changes := map[string]struct {
		before, during func(subject)
		wantStable     bool
		wantExtras     bool
	}{
		"growth":               {func(subject) {}, func(s subject) { s.fill(stable, s.many) }, true, true},
		"overwrite and growth": {func(subject) {}, func(s subject) { s.fill(0, s.many) }, true, true},
		"shrinking": {
			func(s subject) { s.fill(stable, s.many) },
			func(s subject) { s.DeleteFunc(func(k, _ int) bool { return k >= stable }) }, true, false},
		"growth and shrinking": {func(subject) {}, func(s subject) {
			for k := range s.fill(stable, s.many) {
				s.Delete(k)
			}
		}, true, false},
		"clear":            {func(s subject) { s.fill(stable, s.many) }, subject.Clear, false, false},
		"growth and clear": {func(subject) {}, func(s subject) { s.fill(stable, s.many); s.Clear() }, false, false},
	}
	forEachTable(t, func(t *testing.T, s subject) {
		for name, c := range changes {
			s.Clear()
			s.fill(0, stable)
			c.before(s)
			seen := map[int]int{}
			for k := range s.All {
				if len(seen) == 0 {
					c.during(s)
				} else if k < stable && !c.wantStable || k >= stable && !c.wantExtras {
					t.Fatalf("%s: saw %d after its removal", name, k)
				}
				if seen[k]++; seen[k] > 1 {
					t.Fatalf("%s: saw %d twice", name, k)
				}
			}
			for k := 0; k < stable && c.wantStable; k++ {
				require.Equal(t, 1, seen[k], "%s: key %d", name, k)
			}
		}
	})
}

func TestReadersMissNothingWhileWritersResize(t *testing.T) {
	forEachTable(t, func(t *testing.T, s subject) {
		want := s.fill(0, 30)
		var writers atomic.Int32
		writers.Store(2)
		inParallel(3, func(worker int) {
			if worker > 0 {
				defer writers.Add(-1)
				for k := range s.fill(worker*s.many, worker*s.many+s.many/2) {
					s.Delete(k)
					s.Store(k%len(want), k%len(want))
				}
				return
			}
			for more := true; more && !t.Failed(); more = writers.Load() > 0 {
				seen := map[int]int{}
				for k := range s.All {
					seen[k]++
				}
				for k, v := range want {
					if got, ok := s.Load(k); !ok || got != v || seen[k] != 1 {
						t.Errorf("key %d: Load = %d, %t; iterated %d times", k, got, ok, seen[k])
					}
				}
			}
		})
		requireHolds(t, s, want)
	})
}

func TestRacingWritersAgreeOnEachKey(t *testing.T) {
	forEachTable(t, func(t *testing.T, s subject) {
		const workers = 4
		n := s.many / 3
		var inserts, loads, deletes atomic.Int32
		inParallel(workers, func(int) {
			for k := range n {
				if _, loaded := s.LoadOrStore(k, 0); !loaded {
					inserts.Add(1)
				}
				s.LoadOrCompute(n+k, func() int { loads.Add(1); return 0 })
				s.Compute(0, func(old int, _ bool) (int, maptable.Op) { return old + 1, maptable.Store })
			}
		})
		sum, _ := s.Load(0)
		assert.Equal(t, s.read(workers*n), sum)
		inParallel(workers, func(int) {
			for k := range 2 * n {
				if _, loaded := s.LoadAndDelete(k); loaded {
					deletes.Add(1)
				}
			}
		})
		assert.EqualValues(t, n, inserts.Load())
		assert.EqualValues(t, n, loads.Load())
		assert.EqualValues(t, 2*n, deletes.Load())
		assert.Zero(t, s.Len())
	})
}

func TestCallbacksAreAskedAgainAfterAChange(t *testing.T) {
	forEachPersonality(t, func(t *testing.T, s subject) {
		if s.values.empty {
			t.Skip("a zero-size value can't change")
		}
		var asked []int
		interfere := func(v int) {
			if asked = append(asked, v); len(asked)%2 == 1 {
				s.Store(0, v+10)
			}
		}
		s.Store(0, 1)
		s.Compute(0, func(old int, _ bool) (int, maptable.Op) { interfere(old); return old + 1, maptable.Store })
		s.DeleteFunc(func(_, v int) bool { interfere(v); return v == 12 })
		assert.Equal(t, []int{1, 11, 12, 22}, asked)
		requireHolds(t, s, map[int]int{0: 22})
	})
}

// A reader that is overtaken between the two halves of a slot must not pair one
// entry's key with the next one's value. Whatever their hashes, both keys take the
// first slot of the only group.
func TestReusedSlotIsNeverReadInHalves(t *testing.T) {
	forEachPersonality(t, func(t *testing.T, s subject) {
		var done atomic.Bool
		inParallel(2, func(worker int) {
			if worker == 0 {
				for i := range 50_000 {
					s.Store(i%2, i%2)
					s.Delete(i % 2)
				}
				done.Store(true)
			}
			for !done.Load() {
				if v, ok := s.Load(0); ok && v != 0 {
					t.Errorf("Load(0) = %d", v)
				}
				for k, v := range s.All {
					if v != s.read(k) {
						t.Errorf("All paired %d with %d", k, v)
					}
				}
			}
		})
	})
}

func TestAStringKeyNeverHasTheLengthOfAnother(t *testing.T) {
	const whole = "abcdefgh"
	m, keys := maptable.StrongToStrong[string, int](), []string{whole[:1], "", "zzzzzzzz"}
	table.EngineOf[string, int](m).UseConstantHash()
	var done atomic.Bool
	inParallel(2, func(worker int) {
		if worker == 0 {
			for i := range 100_000 {
				m.Store(keys[i%3], i%3)
				m.Delete(keys[i%3])
			}
			done.Store(true)
		}
		for !done.Load() {
			if _, ok := m.Load(whole); ok {
				t.Errorf("Load found %q", whole)
			}
			for k, v := range m.All() {
				if k != keys[v] {
					t.Errorf("All paired %q with %d", k, v)
				}
			}
		}
	})
}
