package main

import (
	"fmt"
	"math"
	"regexp"
	"strings"
)

// A unit names a figure, as benchstat spells it. One with the word "ns" in it
// is a time, and one with the word "B" is a size.
type unit string

type figures map[unit]float64

var baseUnit = regexp.MustCompile(`\b(ns|B)\b`)

// quantity names what u measures, for use beside figures that [unit.format] has scaled.
func (u unit) quantity() string {
	return baseUnit.ReplaceAllStringFunc(string(u), strings.NewReplacer("ns", "time", "B", "bytes").Replace)
}

// format gives a figure about three digits, and a scale if it is a time or a size.
func (u unit) format(figure float64) string {
	scales := map[string][]string{
		"ns": {" ns", " µs", " ms", " s"},
		"B":  {" B", " kB", " MB", " GB"},
	}[baseUnit.FindString(string(u))]
	if scales == nil {
		return threeDigits(figure)
	}
	for len(scales) > 1 && math.Abs(figure) >= 999.5 {
		figure, scales = figure/1000, scales[1:]
	}
	return threeDigits(figure) + scales[0]
}

// describe is [unit.format] for a figure that stands alone.
func (u unit) describe(figure float64) string {
	if baseUnit.MatchString(string(u)) {
		return u.format(figure)
	}
	return u.format(figure) + " " + string(u)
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
