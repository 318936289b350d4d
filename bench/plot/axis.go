package main

import (
	"cmp"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/plot"

	"github.com/nibs/nibs/bench/internal/results"
)

// An xAxis has a tick for each value of a setting, at a place from 0 to 1.
type xAxis struct {
	title string
	ticks plot.ConstantTicks
}

// newXAxis takes the first of a linear and a log scale that keeps the ticks
// apart, and otherwise spaces them evenly.
func newXAxis(title string, values []string) xAxis {
	var numbers, logs, ranks []float64
	ticks := make(plot.ConstantTicks, len(values))
	for i, value := range values {
		ticks[i].Label = value
		ranks = append(ranks, float64(i))
		if number, err := strconv.ParseFloat(value, 64); err == nil {
			numbers, logs = append(numbers, number), append(logs, math.Log(number))
			if short := humanize.SIWithDigits(number, 6, ""); number >= 1000 && len(short) <= len(value) {
				ticks[i].Label = short
			}
		}
	}
	places := normalize(ranks)
	switch {
	case len(values) == 1:
		places = []float64{0.5}
	case len(numbers) < len(values):
	case wellApart(normalize(numbers)):
		places = normalize(numbers)
	case wellApart(normalize(logs)):
		places, title = normalize(logs), title+" (log scale)"
	default:
		sorted := slices.Sorted(slices.Values(numbers))
		for i, number := range numbers {
			ranks[i] = float64(slices.Index(sorted, number))
		}
		places, title = normalize(ranks), title+" (not to scale)"
	}
	for i, place := range places {
		ticks[i].Value = place
	}
	return xAxis{title, ticks}
}

// normalize maps the least of numbers to 0 and the greatest to 1.
func normalize(numbers []float64) (places []float64) {
	least, most := slices.Min(numbers), slices.Max(numbers)
	for _, number := range numbers {
		places = append(places, (number-least)/(most-least))
	}
	return places
}

// wellApart is false if a place is NaN, as that of the logarithm of zero is.
func wellApart(places []float64) bool {
	const labelWidth = 0.1
	slices.Sort(places)
	for i := range places[1:] {
		if !(places[i+1]-places[i] >= labelWidth) {
			return false
		}
	}
	return true
}

// setYAxis fits the axis to figures from least to most. A linear axis starts at zero.
func setYAxis(axis *plot.Axis, u results.Unit, least, most float64, scale string) {
	const wide = 12
	var ticks plot.ConstantTicks
	if least > 0 && (scale == "log" || scale == "auto" && most > wide*least) {
		axis.Scale, axis.Label.Text = plot.LogScale{}, "log scale"
		ticks = logTicks(least, most)
	} else {
		ticks = linearTicks(min(least, 0), max(most, 0))
	}
	axis.Min, axis.Max = ticks[0].Value, ticks[len(ticks)-1].Value
	for i := range ticks {
		ticks[i].Label = trailingZeros.ReplaceAllString(u.Format(ticks[i].Value), "$1$2")
	}
	axis.Tick.Marker = ticks
}

var trailingZeros = regexp.MustCompile(`(?:(\.\d*[1-9])|\.)0+( |$)`)

// roundNumbers yields the powers of ten times each of steps, from well below start upwards.
func roundNumbers(start float64, steps ...float64) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		for exponent := int(math.Floor(math.Log10(start))) - 1; ; exponent++ {
			for _, step := range steps {
				if !yield(step * math.Pow10(exponent)) {
					return
				}
			}
		}
	}
}

// logTicks and linearTicks enclose the figures, which the library's tickers
// do not; nor do those label anything between two powers of ten.
func logTicks(least, most float64) (ticks plot.ConstantTicks) {
	steps := []float64{1, 2, 5}
	if most > 300*least {
		steps = steps[:1]
	}
	for value := range roundNumbers(least, steps...) {
		if value < least {
			ticks = nil
		}
		if ticks = append(ticks, plot.Tick{Value: value}); value > most {
			break
		}
	}
	return ticks
}

func linearTicks(least, most float64) (ticks plot.ConstantTicks) {
	const mostSteps = 6
	span := cmp.Or(most-least, 1)
	for step := range roundNumbers(span, 1, 2, 5) {
		if step*mostSteps > span {
			for i := math.Floor(least / step); (i-1)*step <= most; i++ {
				ticks = append(ticks, plot.Tick{Value: i * step})
			}
			break
		}
	}
	return ticks
}
