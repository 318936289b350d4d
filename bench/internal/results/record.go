package results

import (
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

// A Record is one measurement, with all that says what it is of.
type Record struct {
	Name    string
	Labels  []Label // the same keys throughout a file, the contender last
	Round   int
	Figures Figures
}

func (rec Record) String() string { return rec.Name + "/" + JoinLabels(rec.Labels, "/") }

// A Label is one setting of a measurement, or its contender.
type Label struct{ Key, Value string }

// JoinLabels spells each label as key=value.
func JoinLabels(labels []Label, separator string) string {
	var parts []string
	for _, l := range labels {
		parts = append(parts, l.Key+"="+l.Value)
	}
	return strings.Join(parts, separator)
}

// A Recorder writes each record as it comes, so that a run that is cut short keeps what it measured.
type Recorder struct {
	benchstat, csv io.Writer
	files          []*os.File
	started        bool
}

// NewRecorder creates the files. An empty path leaves that format out.
func NewRecorder(benchstatPath, csvPath string) (*Recorder, error) {
	r := &Recorder{}
	var err error
	if r.benchstat, err = r.create(benchstatPath); err == nil {
		r.csv, err = r.create(csvPath)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// create leaves an old file's content until there is something to replace it with.
func (r *Recorder) create(path string) (io.Writer, error) {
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

// Write adds rec to both files.
func (r *Recorder) Write(rec Record) error {
	first := !r.started
	r.started = true
	if first {
		for _, file := range r.files {
			file.Truncate(0) // fails only on a pipe or a device, which has no old content
		}
	}
	return errors.Join(writeBenchstat(r.benchstat, rec, first), writeCSV(r.csv, rec, first))
}

// Close closes the files.
func (r *Recorder) Close() (err error) {
	for _, file := range r.files {
		err = errors.Join(err, file.Close())
	}
	return err
}

// writeBenchstat writes a line of https://go.dev/design/14313-benchmark-format.
func writeBenchstat(w io.Writer, rec Record, first bool) error {
	var line strings.Builder
	if first {
		fmt.Fprintf(&line, "goos: %s\ngoarch: %s\ngo: %s\n", runtime.GOOS, runtime.GOARCH, runtime.Version())
	}
	// A space would end the name, and a slash a part of it.
	line.WriteString("Benchmark" + strings.ToUpper(rec.Name[:1]) + url.PathEscape(rec.Name[1:]))
	for _, l := range rec.Labels {
		fmt.Fprintf(&line, "/%s=%s", l.Key, url.PathEscape(l.Value))
	}
	fmt.Fprintf(&line, "-%d 1", runtime.GOMAXPROCS(0))
	for _, u := range slices.Sorted(maps.Keys(rec.Figures)) {
		fmt.Fprintf(&line, " %s %s", exactly(rec.Figures[u]), u)
	}
	_, err := fmt.Fprintln(w, line.String())
	return err
}

func exactly(figure float64) string { return strconv.FormatFloat(figure, 'f', -1, 64) }
