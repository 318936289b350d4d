package inspect_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/collector/inspect"
	"github.com/nibs/nibs/foundation/association"
	"github.com/nibs/nibs/foundation/cache"
	"github.com/nibs/nibs/foundation/hashtable"
	"github.com/nibs/nibs/foundation/maptable"
	"github.com/nibs/nibs/foundation/notification"
	"github.com/nibs/nibs/foundation/pointerarray"
	"github.com/nibs/nibs/foundation/pointerfunctions"
)

type listed struct{ _ *int }

func madeBy(t *testing.T) inspect.Census {
	c := inspect.Collections()
	c.Collections = slices.DeleteFunc(c.Collections, func(c inspect.Collection) bool { return !strings.Contains(c.Function, "."+t.Name()) })
	return c
}

func TestCollectionsOfEachKind(t *testing.T) {
	_, file, line, _ := runtime.Caller(0)
	table := maptable.WeakToStrong[listed, int]()
	set := hashtable.Weak[listed]()
	array := pointerarray.SelfCompacting(pointerfunctions.Weak[listed]())
	key := association.NewKey[listed, string]()
	center, name := new(notification.Center), notification.NewName[int]("changed")
	kept := []*listed{{}, {}}
	for i := range 102 { // enough for writers to grow, and to purge
		p := new(listed)
		if i < len(kept) {
			p = kept[i]
		} else if i%30 == 0 {
			runtime.GC()
		}
		_, err := table.LoadOrCompute(p, func() (int, error) { return i, nil })
		require.NoError(t, err)
		set.Insert(p)
		array.Append(p)
		key.Set(p, "")
		notification.AddObserver(center, name, p, func(*listed, notification.Note[int]) {})
	}
	collector.CollectExhaustively()

	rows := madeBy(t).Collections
	var kinds []string
	for _, c := range rows {
		kinds = append(kinds, c.Kind+": "+c.Elements)
		assert.Equal(t, 2, c.Len, c.Kind)
		assert.EqualValues(t, 100, c.Deaths, c.Kind)
		assert.Equal(t, file, c.File, c.Kind)
		if runtime.GOOS != "windows" { // whose clock is too coarse
			assert.Positive(t, c.SweepTime, c.Kind)
		}
	}
	require.Equal(t, []string{
		"maptable: weak *inspect_test.listed to strong int",
		"hashtable: weak *inspect_test.listed",
		"pointerarray: weak *inspect_test.listed",
		"association: weak *inspect_test.listed to strong string",
		"notification: weak observers to strong handlers",
	}, kinds, "and none of their inner tables")
	assert.Equal(t, line+1, rows[0].Line)
	assert.Contains(t, madeBy(t).String(), rows[0].Origin.String())
	runtime.KeepAlive([]any{table, set, array, key, center, kept})
}

func TestCollectionsAreListedOnlyWhileAlive(t *testing.T) {
	kept := cache.New[int, listed](1)
	for range 2000 {
		maptable.StrongToStrong[int, int]().Store(1, 1)
	}
	before := madeBy(t)
	collector.CollectExhaustively()
	after := madeBy(t)
	require.Len(t, after.Collections, 1)
	assert.Equal(t, "cache", after.Collections[0].Kind)
	assert.False(t, after.Partial)
	runtime.KeepAlive([]any{kept, before})
}

func TestRecordedEmptyTableIsSmall(t *testing.T) {
	heapBytes := func() int64 {
		collector.CollectExhaustively()
		inspect.Collections()
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	tables := make([]*maptable.Table[*listed, int], 10_000)
	before := heapBytes()
	for i := range tables {
		tables[i] = maptable.WeakToStrong[listed, int]()
	}
	each := (heapBytes() - before) / int64(len(tables))
	runtime.KeepAlive(tables)
	t.Log(each, "bytes each")
	assert.Positive(t, each)
	assert.Less(t, each, int64(256))
}

func TestCensusAsJSONAndProfile(t *testing.T) {
	var sets []*hashtable.Table[int]
	for i := range 3 {
		sets = append(sets, hashtable.Strong[int]())
		for n := range i + 1 {
			sets[i].Insert(n)
		}
	}
	live := madeBy(t)
	runtime.KeepAlive(sets)
	encoded, err := json.Marshal(live)
	require.NoError(t, err)
	var decoded inspect.Census
	require.NoError(t, json.Unmarshal(encoded, &decoded))
	assert.Equal(t, 3, decoded.Collections[0].Len)

	for _, census := range []inspect.Census{live, decoded} {
		var out bytes.Buffer
		require.NoError(t, census.WriteProfile(&out))
		p, err := profile.Parse(&out)
		require.NoError(t, err)
		require.Len(t, p.Sample, 1)
		assert.Equal(t, []int64{3, 6, 0, 0}, p.Sample[0].Value)
		assert.Equal(t, []string{"strong int"}, p.Sample[0].Label["elements"])
		assert.Contains(t, p.Sample[0].Location[0].Line[0].Function.Name, t.Name())
	}

	closed, err := os.Create(filepath.Join(t.TempDir(), "closed"))
	require.NoError(t, err)
	require.NoError(t, closed.Close())
	assert.ErrorIs(t, live.WriteProfile(closed), os.ErrClosed)
}

// Registering can't be undone and makes collections larger, so it gets a process.
func TestRegisteredProfileCountsLiveCollections(t *testing.T) {
	if os.Getenv("NIBS_REGISTER_PROFILE") == "" {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "NIBS_REGISTER_PROFILE=1")
		out, err := child.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return
	}
	require.Nil(t, pprof.Lookup("nibs.collections"))
	p := inspect.RegisterProfile()
	require.Same(t, p, inspect.RegisterProfile())
	require.Same(t, p, pprof.Lookup("nibs.collections"))
	kept := hashtable.Weak[listed]()
	hashtable.Weak[listed]()
	collector.CollectExhaustively()
	assert.Equal(t, 1, p.Count())
	var text strings.Builder
	require.NoError(t, p.WriteTo(&text, 1))
	assert.Contains(t, text.String(), t.Name())
	runtime.KeepAlive(kept)
}

func TestSweepsShowInTraces(t *testing.T) {
	var out bytes.Buffer
	if err := trace.Start(&out); err != nil {
		t.Skip(err)
	}
	collector.CollectExhaustively()
	trace.Stop()
	assert.True(t, bytes.Contains(out.Bytes(), []byte("nibs.sweep")))
	assert.True(t, bytes.Contains(out.Bytes(), []byte("full=true probes=")))
}

func TestImportsServeNothing(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", ".", "../../foundation/...").Output()
	require.NoError(t, err)
	imports := strings.Fields(string(out))
	assert.Contains(t, imports, "runtime/pprof")
	assert.NotContains(t, imports, "expvar")
	assert.NotContains(t, imports, "net/http")
}
