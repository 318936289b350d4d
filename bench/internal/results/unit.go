// Package results is what the bench command writes and the plot command reads:
// figures, their units, and the files that hold them.
package results

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// A Unit names a figure, as benchstat spells it. One with the word "ns" in it
// is a time, and one with the word "B" is a size.
type Unit string

// Figures are what one measurement found.
type Figures map[Unit]float64

var baseUnit = regexp.MustCompile(`\b(ns|B|ops/s)\b`)

// Quantity names what u measures, for use beside figures that [Unit.Format] has scaled.
func (u Unit) Quantity() string {
	return baseUnit.ReplaceAllStringFunc(string(u), strings.NewReplacer("ns", "time", "B", "bytes", "ops/s", "throughput").Replace)
}

// Format gives a figure about three digits, and a scale if it is a time, a size or a rate.
func (u Unit) Format(figure float64) string {
	scales := map[string][]string{
		"ns":    {" ns", " µs", " ms", " s"},
		"B":     {" B", " kB", " MB", " GB"},
		"ops/s": {" op/s", " kop/s", " Mop/s", " Gop/s"},
	}[baseUnit.FindString(string(u))]
	if scales == nil {
		if figure == math.Trunc(figure) {
			return exactly(figure)
		}
		return threeDigits(figure)
	}
	for len(scales) > 1 && math.Abs(figure) >= 999.5 {
		figure, scales = figure/1000, scales[1:]
	}
	return threeDigits(figure) + scales[0]
}

// Describe is [Unit.Format] for a figure that stands alone.
func (u Unit) Describe(figure float64) string {
	if baseUnit.MatchString(string(u)) {
		return u.Format(figure)
	}
	return u.Format(figure) + " " + string(u)
}

func threeDigits(figure float64) string {
	switch size := math.Abs(figure); {
	case size >= 99.95:
		return fmt.Sprintf("%.0f", figure)
	case size >= 9.995:
		return fmt.Sprintf("%.1f", figure)
	}
	return fmt.Sprintf("%.2f", figure)
}

// A Spread sums up the rounds of one measurement.
type Spread struct{ Least, Median, Most float64 }

// SpreadOf sums up the rounds that have a figure in u, if any has.
func SpreadOf(rounds []Figures, u Unit) (s Spread, ok bool) {
	var values []float64
	for _, round := range rounds {
		if value, ok := round[u]; ok {
			values = append(values, value)
		}
	}
	n := len(values)
	if n == 0 {
		return Spread{}, false
	}
	slices.Sort(values)
	return Spread{values[0], (values[(n-1)/2] + values[n/2]) / 2, values[n-1]}, true
}
