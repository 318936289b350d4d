package inspect

import (
	"io"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"

	"github.com/google/pprof/profile"

	"github.com/nibs/nibs/internal/census"
	"github.com/nibs/nibs/internal/sweep"
)

// WriteProfile writes c in the format of go tool pprof, summed by the stack that
// made each collection. Choose a figure with -sample_index: collections, entries
// (the default), deaths or sweep. Samples are tagged with kind and elements.
func (c Census) WriteProfile(w io.Writer) error {
	p := &profile.Profile{
		SampleType: []*profile.ValueType{
			{Type: "collections", Unit: "count"},
			{Type: "entries", Unit: "count"},
			{Type: "deaths", Unit: "count"},
			{Type: "sweep", Unit: "nanoseconds"},
		},
		DefaultSampleType: "entries",
		TimeNanos:         time.Now().UnixNano(),
	}
	type source struct {
		Origin
		site *census.Site
	}
	samples := make(map[source]*profile.Sample)
	for _, row := range c.Collections {
		sample := samples[source{row.Origin, row.site}]
		if sample == nil {
			sample = addSample(p, row)
			samples[source{row.Origin, row.site}] = sample
		}
		for i, figure := range [...]int64{1, int64(row.Len), int64(row.Deaths), int64(row.SweepTime)} {
			sample.Value[i] += figure
		}
	}
	return p.Compact().Write(w)
}

// addSample repeats functions and locations, for Compact to merge.
func addSample(p *profile.Profile, c Collection) *profile.Sample {
	stack := []runtime.Frame{{Function: c.Function, File: c.File, Line: c.Line}}
	if c.site != nil { // it is lost in JSON
		stack = makersOf(c.site)
	}
	sample := &profile.Sample{
		Value: make([]int64, len(p.SampleType)),
		Label: map[string][]string{"kind": {c.Kind}, "elements": {c.Elements}},
	}
	for _, frame := range stack {
		id := uint64(len(p.Location) + 1)
		function := &profile.Function{ID: id, Name: frame.Function, Filename: frame.File}
		location := &profile.Location{ID: id, Line: []profile.Line{{Function: function, Line: int64(frame.Line)}}}
		p.Function, p.Location = append(p.Function, function), append(p.Location, location)
		sample.Location = append(sample.Location, location)
	}
	p.Sample = append(p.Sample, sample)
	return sample
}

// RegisterProfile adds the profile "nibs.collections" to those of runtime/pprof,
// so that net/http/pprof serves it, and returns it. Later calls return the same.
//
// It counts the live collections made since the first call, by the stack that
// made them, at a cost of some 400 bytes for each. Such a profile can only count:
// for sizes, deaths and sweep time, use [Census.WriteProfile].
func RegisterProfile() *pprof.Profile { return registeredProfile() }

var registeredProfile = sync.OnceValue(func() *pprof.Profile {
	p := pprof.NewProfile("nibs.collections")
	census.Observe(func(record *census.Record) {
		const ownFrames = 3 // Profile.Add, this function and census.Add
		p.Add(record, ownFrames)
		sweep.Finalize(record.Handle, func() { p.Remove(record) })
	})
	return p
})
