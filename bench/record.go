package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// A record is one measurement, with all that says what it is of.
type record struct {
	name    string
	labels  []label // the same keys throughout a file, the contender last
	round   int
	figures figures
}

func (rec record) String() string {
	text := rec.name
	for _, l := range rec.labels {
		text += "/" + l.key + "=" + l.value
	}
	return text
}

type label struct{ key, value string }

// A recorder writes each record as it comes, so that a run that is cut short keeps what it measured.
type recorder struct {
	benchstat, csv io.Writer
	files          []*os.File
	started        bool
}

// newRecorder creates the files. An empty path leaves that format out.
func newRecorder(benchstatPath, csvPath string) (*recorder, error) {
	r := &recorder{}
	var err error
	if r.benchstat, err = r.create(benchstatPath); err == nil {
		r.csv, err = r.create(csvPath)
	}
	if err != nil {
		return nil, errors.Join(err, r.close())
	}
	return r, nil
}

// create leaves an old file's content until there is something to replace it with.
func (r *recorder) create(path string) (io.Writer, error) {
	if path == "" {
		return io.Discard, nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return nil, fmt.Errorf("cannot write the results: %w", err)
	}
	info, _ := file.Stat()
	for _, other := range r.files {
		if otherInfo, _ := other.Stat(); os.SameFile(info, otherInfo) {
			err = fmt.Errorf("%s cannot hold both benchstat text and CSV", path)
		}
	}
	r.files = append(r.files, file)
	return file, err
}

func (r *recorder) write(rec record) error {
	first := !r.started
	r.started = true
	if first {
		for _, file := range r.files {
			file.Truncate(0) // fails only on a pipe or a device, which has no old content
		}
	}
	return errors.Join(writeBenchstat(r.benchstat, rec, first), writeCSV(r.csv, rec, first))
}

func (r *recorder) close() (err error) {
	for _, file := range r.files {
		err = errors.Join(err, file.Close())
	}
	return err
}

// writeBenchstat writes a line of https://go.dev/design/14313-benchmark-format.
func writeBenchstat(w io.Writer, rec record, first bool) error {
	var line strings.Builder
	if first {
		fmt.Fprintf(&line, "goos: %s\ngoarch: %s\ngo: %s\n", runtime.GOOS, runtime.GOARCH, runtime.Version())
	}
	// A space would end the name, and a slash a part of it.
	line.WriteString("Benchmark" + strings.ToUpper(rec.name[:1]) + url.PathEscape(rec.name[1:]))
	for _, l := range rec.labels {
		fmt.Fprintf(&line, "/%s=%s", l.key, url.PathEscape(l.value))
	}
	fmt.Fprintf(&line, "-%d 1", runtime.GOMAXPROCS(0))
	for _, u := range slices.Sorted(maps.Keys(rec.figures)) {
		fmt.Fprintf(&line, " %s %s", exactly(rec.figures[u]), u)
	}
	_, err := fmt.Fprintln(w, line.String())
	return err
}

// writeCSV writes one line for each figure, since rows differ in their units.
func writeCSV(w io.Writer, rec record, first bool) error {
	header, cells := []string{"name"}, []string{csvText(rec.name)}
	for _, l := range rec.labels {
		header, cells = append(header, l.key), append(cells, csvText(l.value))
	}
	var lines [][]string
	if first {
		lines = append(lines, append(header, "round", "unit", "value"))
	}
	for _, u := range slices.Sorted(maps.Keys(rec.figures)) {
		lines = append(lines, slices.Concat(cells, []string{strconv.Itoa(rec.round), string(u), exactly(rec.figures[u])}))
	}
	return csv.NewWriter(w).WriteAll(lines)
}

// csvText keeps a spreadsheet from taking text for a formula.
func csvText(text string) string {
	if strings.IndexAny(text, "=+-@\t\r") == 0 {
		return "'" + text
	}
	return text
}

func exactly(figure float64) string { return strconv.FormatFloat(figure, 'f', -1, 64) }
