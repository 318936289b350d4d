package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/nibs/nibs/bench/internal/results"
)

// A setting is one point of a study. The parameters below explain its fields.
type setting struct {
	Size, Lifetime, Goroutines int
	Deaths, Reads              float64
	GOGC                       int   // -1 is off
	MemoryLimit                int64 // math.MaxInt64 is off
	Time, Wait                 time.Duration

	labels []results.Label
}

// mortalKeys is how many short-lived keys each goroutine has alive at a time.
func (s setting) mortalKeys() int {
	return int(math.Ceil(s.Deaths * float64(s.Lifetime) / float64(s.Goroutines)))
}

// collects reports whether the workload can ever set off a GC cycle.
func (s setting) collects() bool {
	return (s.Deaths > 0 || s.Reads < 1) && (s.GOGC >= 0 || s.MemoryLimit < math.MaxInt64)
}

// A parameter is a flag that takes a list of values to sweep.
type parameter struct {
	name, defaults, usage string
	// set puts a value into s, and returns it as the results spell it.
	set func(s *setting, value string) (string, error)
}

var parameters = []parameter{
	{"size", "1e3,1e4,1e5", "keys that live throughout",
		func(s *setting, v string) (string, error) { return setNumber(&s.Size, v, 1, 1e9) }},
	{"deaths", "0.2", "share of operations that add a short-lived key, and let the oldest die",
		func(s *setting, v string) (string, error) { return setNumber(&s.Deaths, v, 0, 1) }},
	{"lifetime", "1000", "operations for which a short-lived key lives",
		func(s *setting, v string) (string, error) { return setNumber(&s.Lifetime, v, 1, 1e9) }},
	{"reads", "0.9", "share of the other operations that look a key up; the rest overwrite one",
		func(s *setting, v string) (string, error) { return setNumber(&s.Reads, v, 0, 1) }},
	{"goroutines", "1", "goroutines that share the table",
		func(s *setting, v string) (string, error) { return setNumber(&s.Goroutines, v, 1, 1e4) }},
	{"gogc", "100", "GOGC: a percentage, or off", setGOGC},
	{"gomemlimit", "off", "GOMEMLIMIT: a size such as 64MiB, or off", setMemoryLimit},
}

func setNumber[N int | float64](field *N, value string, least, most float64) (string, error) {
	number, err := strconv.ParseFloat(value, 64)
	*field = N(number)
	if err != nil || number < least || number > most || float64(*field) != number {
		kind := "number"
		if _, whole := any(*field).(int); whole {
			kind = "whole number"
		}
		return "", fmt.Errorf("want a %s from %.0f to %.0f", kind, least, most)
	}
	return strconv.FormatFloat(math.Abs(number), 'f', -1, 64), nil
}

func setGOGC(s *setting, value string) (string, error) {
	if value == "off" {
		s.GOGC = -1
		return value, nil
	}
	return setNumber(&s.GOGC, value, 1, 1e6)
}

func setMemoryLimit(s *setting, value string) (string, error) {
	if value == "off" {
		s.MemoryLimit = math.MaxInt64
		return value, nil
	}
	limit, err := humanize.ParseBytes(value)
	if err != nil || limit < humanize.MiByte || limit > math.MaxInt64 {
		return "", errors.New("want a size of 1MiB or more, such as 64MiB, or off")
	}
	s.MemoryLimit = int64(limit)
	return strings.ReplaceAll(value, " ", ""), nil
}

// sweep returns each of settings with each value in a comma-separated list.
func (p parameter) sweep(settings []setting, list string) ([]setting, error) {
	var swept []setting
	for _, base := range settings {
		var seen []string
		for value := range strings.SplitSeq(list, ",") {
			s := base
			text, err := p.set(&s, strings.TrimSpace(value))
			if slices.Contains(seen, text) {
				err = errors.New("it is in the list twice")
			}
			if err != nil {
				return nil, fmt.Errorf("invalid value %q for flag -%s: %w", value, p.name, err)
			}
			seen = append(seen, text)
			s.labels = append(slices.Clip(s.labels), results.Label{Key: p.name, Value: text})
			swept = append(swept, s)
		}
	}
	return swept, nil
}
