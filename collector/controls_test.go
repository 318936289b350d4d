package collector_test

import (
	"log/slog"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/maptable"
)

func metric(name string) uint64 {
	samples := []metrics.Sample{{Name: name}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

func gcCycles() uint64 { return metric("/gc/cycles/total:gc-cycles") }

var sink []byte

func allocate(mebibytes int) {
	for range mebibytes {
		sink = make([]byte, 1<<20)
	}
	sink = nil
}

func TestCollectIfNeededHeedsTheThreshold(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer collector.SetThreshold(collector.SetThreshold(8 << 20))
	collects := func() bool {
		before := gcCycles()
		collector.CollectIfNeeded()
		return gcCycles() > before
	}
	collector.CollectExhaustively()
	allocate(5)
	assert.False(t, collects())
	allocate(5)
	assert.True(t, collects())
	assert.False(t, collects(), "the count starts again")

	assert.EqualValues(t, 8<<20, collector.SetThreshold(0))
	assert.True(t, collects())
	pauseGC(t)
	assert.False(t, collects())
}

func TestDisableNestsAndEnableRestores(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(73))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(1 << 30))
	collector.Disable()
	collector.Disable()
	collector.Enable()
	assert.False(t, collector.Enabled())
	assert.EqualValues(t, uint64(math.MaxInt64), metric("/gc/gomemlimit:bytes"))
	before := gcCycles()
	allocate(32)
	assert.Equal(t, before, gcCycles())
	assertChainIsCollected(t, 2, finalizerLink)

	collector.Enable()
	assertMisuse(t, collector.Enable, "collector.Enable", "once for each Disable")
	assert.True(t, collector.Enabled())
	assert.EqualValues(t, 73, metric("/gc/gogc:percent"))
	assert.EqualValues(t, 1<<30, metric("/gc/gomemlimit:bytes"))
}

func TestDisableForNests(t *testing.T) {
	collector.DisableFor[node](nil)
	collector.EnableFor[node](nil)
	assertMisuse(t, func() { collector.EnableFor(new(node)) }, "collector.EnableFor", "once for each DisableFor")

	n := new(node)
	w := collector.MakeWeak(n)
	collector.DisableFor(n)
	collector.DisableFor(n)
	for range 2 {
		collector.CollectExhaustively()
		assert.NotNil(t, w.Load())
		collector.EnableFor(w.Load())
	}
	collector.CollectExhaustively()
	assert.Nil(t, w.Load())
}

func TestStats(t *testing.T) {
	pauseGC(t)
	before := collector.ReadStats()
	table, key := maptable.WeakToStrong[node, int](), new(node)
	table.Store(key, 0)
	finalizerLink(key, nil)
	collector.CollectExhaustively()
	alive := collector.ReadStats()
	runtime.KeepAlive(key)
	assert.Equal(t, before.Collections+1, alive.Collections)
	assert.Equal(t, before.Finalizers+1, alive.Finalizers)
	assert.Equal(t, before.FullPasses+1, alive.FullPasses)
	assert.Greater(t, alive.Passes, before.Passes)
	assert.GreaterOrEqual(t, alive.Probes, before.Probes+2)

	collector.CollectExhaustively()
	runtime.KeepAlive(table)
	collector.CollectExhaustively()
	after := collector.ReadStats()
	assert.Equal(t, before.Collections, after.Collections)
	assert.Equal(t, before.Finalizers, after.Finalizers)
	assert.Equal(t, before.Deaths+2, after.Deaths)
	assert.Equal(t, before.HooksRun+1, after.HooksRun)
}

// A logBuffer may be read while background passes write to it.
type logBuffer struct {
	mu   sync.Mutex
	text []byte
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.text = append(b.text, p...)
	return len(p), nil
}

func (b *logBuffer) take() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	text := string(b.text)
	b.text = nil
	return text
}

func TestEventsAreLoggedOnlyWhileThereIsALogger(t *testing.T) {
	var out logBuffer
	act := func() string {
		collector.Disable()
		collector.Disable()
		whenDead(func() {})
		collector.CollectExhaustively()
		collector.Enable()
		collector.Enable()
		collector.SetLogger(nil)
		awaitIdle(t) // a background pass may still be logging
		return out.take()
	}
	collector.CollectExhaustively()
	collector.SetLogger(slog.New(slog.NewTextHandler(&out, nil)))
	log := act()
	assert.Regexp(t, `msg="collector: swept" full=true probes=\d+ deaths=1 took=`, log)
	assert.Equal(t, 1, strings.Count(log, "collector: disabled"))
	assert.Equal(t, 1, strings.Count(log, "collector: enabled"))
	assert.Empty(t, act())
}
