package source

import (
	"math"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/collectortest"
	"github.com/nibs/nibs/dispatch"
)

// memoryUse sets the limit so that the given share of it is in use; 0 lifts it.
func memoryUse(t *testing.T, share float64) {
	const probe = 1 << 40
	before := debug.SetMemoryLimit(probe)
	t.Cleanup(func() { debug.SetMemoryLimit(before) })
	memoryBallast = make([]byte, 64<<20) // dwarfs what else comes and goes
	t.Cleanup(func() { memoryBallast = nil })
	runtime.GC()
	limit := int64(math.MaxInt64)
	if share > 0 {
		limit = int64(memoryShareInUse() * probe / share)
	}
	debug.SetMemoryLimit(limit)
}

var memoryBallast []byte

func TestMemoryLevelsDoNotFlap(t *testing.T) {
	level := MemoryNormal
	for i, step := range []struct {
		share float64
		want  string
	}{
		{0.74, "normal"}, {0.75, "warning"}, {0.74, "warning"}, {0.65, "warning"}, {0.89, "warning"},
		{0.90, "critical"}, {0.80, "critical"}, {0.79, "warning"}, {0.85, "warning"}, {0.64, "normal"},
		{0.70, "normal"}, {math.Inf(1), "critical"}, {0, "normal"},
	} {
		level = level.after(step.share)
		assert.Equal(t, step.want, level.String(), "step %d", i)
	}
}

func TestMemoryPressureFollowsTheLimit(t *testing.T) {
	memoryUse(t, 0.82)
	levels := make(chan MemoryPressure, 16)
	s := NewMemoryPressure(dispatch.NewSerial("memory"), func(p MemoryPressure) { levels <- p })
	defer s.Cancel()
	s.Activate()
	assert.Equal(t, MemoryWarning, <-levels, "at activation")
	debug.SetMemoryLimit(debug.SetMemoryLimit(-1) * 82 / 97)
	collector.CollectExhaustively()
	assert.Equal(t, MemoryCritical, <-levels)
	memoryBallast = nil
	collector.CollectExhaustively()
	assert.Equal(t, MemoryNormal, <-levels)
}

func TestMemoryPressureIsSilentWithNoLimitOrNoNetChange(t *testing.T) {
	memoryUse(t, 0)
	q := dispatch.NewSerial("memory")
	s := NewMemoryPressure(q, func(p MemoryPressure) { t.Error("called with", p) })
	defer s.Cancel()
	s.Activate()
	collector.CollectExhaustively()
	q.Sync(func() {})

	s.Suspend()
	debug.SetMemoryLimit(64 << 20)
	collector.CollectExhaustively()
	debug.SetMemoryLimit(math.MaxInt64)
	collector.CollectExhaustively()
	s.Resume()
	q.Sync(func() {})
}

func TestMemorySourceLivesUntilCancelled(t *testing.T) {
	memoryUse(t, 0)
	levels := make(chan MemoryPressure, 16)
	s := NewMemoryPressure(dispatch.NewSerial("memory"), func(p MemoryPressure) { levels <- p })
	s.Activate()
	dropped := collector.MakeWeak(s)
	collectortest.ExpectFreed(t, s)
	collector.CollectExhaustively()

	debug.SetMemoryLimit(64 << 20)
	for len(levels) == 0 {
		runtime.GC() // the runtime's own cycle is enough
	}
	assert.Equal(t, MemoryCritical, <-levels)
	s = dropped.Load()
	s.Cancel()
	<-s.Done()
}
