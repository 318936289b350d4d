package main

import (
	"context"
	"io"
	"iter"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/bench/internal/results"
)

func briefStudy(directory, more string) []string {
	return append([]string{"study", "-out", directory}, strings.Fields("-plot none -size 100 -time 1ms -wait 0 "+more)...)
}

func recordsIn(t *testing.T, directory string) []results.Record {
	file, err := os.Open(filepath.Join(directory, "study.csv"))
	require.NoError(t, err)
	defer file.Close()
	records, err := results.ReadCSV(file)
	require.NoError(t, err)
	return records
}

func TestStudySweepsInTurns(t *testing.T) {
	var report, progress strings.Builder
	directory := filepath.Join(t.TempDir(), "new")
	args := briefStudy(directory, "-count 2 -impl nibs|mutex -deaths 0,0.5 -goroutines 2 -gogc off -gomemlimit 64MiB")
	require.NoError(t, command(t.Context(), args, &report, &progress))
	assert.Regexp(t, `1/8.*deaths=0/.*nibs.*\n.*deaths=0/.*mutex.*\n.*deaths=0.5/.*nibs.*\n.*\n.*deaths=0/.*nibs`, progress.String())
	assert.Contains(t, report.String(), "\nsize=100 deaths=0.5 lifetime=1000 reads=0.9 goroutines=2 gogc=off gomemlimit=64MiB\n")
	assert.Equal(t, 1, strings.Count(report.String(), "linger, max"), "nothing lingers where nothing dies")

	last := recordsIn(t, directory)
	assert.Equal(t, 2, last[len(last)-1].Round)
	assert.FileExists(t, filepath.Join(directory, "study.txt"))
}

type writerFunc func(text string)

func (f writerFunc) Write(p []byte) (int, error) { f(string(p)); return len(p), nil }

func TestInterruptedStudyKeepsWhatItMeasured(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	progress := writerFunc(func(text string) {
		if strings.HasPrefix(text, "[2/") {
			interrupt()
		}
	})
	var report strings.Builder
	directory := t.TempDir()
	assert.ErrorIs(t, command(ctx, briefStudy(directory, "-gogc 50,100"), &report, progress), errInterrupted)
	assert.Regexp(t, `\| Throughput +\| [\d.]+ .?op/s +\| - `, report.String())
	assert.NotEmpty(t, recordsIn(t, directory))
}

func TestStudyRefusesBeforeItMeasures(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o666))
	for args, want := range map[string]string{
		"-size 10,x":     `"x" for flag -size: want a whole number`,
		"-size 1.5":      "whole number",
		"-size 1e3,1000": "twice",
		"-size 10, 20":   `"" for flag -size`,
		"-size 10 20":    "commas",
		"-deaths 10":     "from 0 to 1",
		"-reads NaN":     "from 0 to 1",
		"-goroutines 0":  "from 1 to",
		"-gogc on":       "-gogc",
		"-gomemlimit 64": "64MiB",
		"-count 0":       "positive",
		"-impl nobody":   "syncmap",
		"-plot gif":      "png",
		"-colour":        "not defined",
		"":               "cannot write",
	} {
		var progress strings.Builder
		assert.ErrorContains(t, command(t.Context(), briefStudy(file, args), io.Discard, &progress), want, args)
		assert.Empty(t, progress.String(), args)
	}
}

// hoard is a table that never lets go. It counts its calls, and is not for concurrent use.
type hoard struct {
	entries       map[*object]*object
	loads, stores int
}

func newHoard() *hoard { return &hoard{entries: map[*object]*object{}} }

func (h *hoard) Load(key *object) (*object, bool) {
	h.loads++
	value, ok := h.entries[key]
	return value, ok
}
func (h *hoard) Store(key, value *object)         { h.stores++; h.entries[key] = value }
func (h *hoard) Delete(key *object)               { delete(h.entries, key) }
func (h *hoard) All() iter.Seq2[*object, *object] { return maps.All(h.entries) }
func (h *hoard) Len() int                         { return len(h.entries) }

func TestPlainContenderAgreesWithAMap(t *testing.T) {
	f := studied
	f.impls = []impl[*object, *object]{plain("hoard", newHoard)}
	f.testAgainstMap(t)
}

func TestWorkloadFollowsItsSetting(t *testing.T) {
	const ops = 100_000
	workers, keys := newWorkers(setting{Size: 100, Lifetime: 400, Goroutines: 2, Deaths: 0.25, Reads: 0.8})
	assert.Len(t, keys, 100+400/4)
	h, w := newHoard(), workers[0]
	w.table = plainLoops[*object, *object]{h}
	w.table.storeEach(keys, keys)
	w.work(ops)
	assert.InEpsilon(t, 0.25*ops, h.Len()-len(keys), 0.02, "births")
	assert.InEpsilon(t, 0.75*0.8*ops, h.loads, 0.02)
	assert.Equal(t, ops+len(keys), h.loads+h.stores)
}

func TestExperimentTellsAWeakTableFromAHoard(t *testing.T) {
	defer setGC(debug.SetGCPercent(100), debug.SetMemoryLimit(-1))
	s := setting{Size: 1000, Lifetime: 100, Goroutines: 1, Deaths: 0.5, Reads: 0.5, GOGC: 10, MemoryLimit: math.MaxInt64, Wait: time.Minute}

	weakTable := s.measure("mutex")
	// One cycle finds the key dead, and the next frees its value.
	assert.InDelta(t, 2, weakTable[results.Linger], 1)
	assert.Positive(t, weakTable[results.GCCycles])
	assert.Positive(t, weakTable[results.LoadedBytes])
	for i, p := range results.Percentiles[1:] {
		assert.LessOrEqual(t, weakTable[results.Percentiles[i].Unit], weakTable[p.Unit])
	}

	s.Wait = 0
	assert.EqualValues(t, lingerLimit, s.measureTable(plain("hoard", newHoard).newTable)[results.Linger])
}
