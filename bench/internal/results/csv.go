package results

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// The columns are the name, the labels, and these.
var lastColumns = []string{"round", "unit", "value"}

// writeCSV writes one line for each figure, since rows differ in their units.
func writeCSV(w io.Writer, rec Record, first bool) error {
	header, cells := []string{"name"}, []string{csvText(rec.Name)}
	for _, l := range rec.Labels {
		header, cells = append(header, l.Key), append(cells, csvText(l.Value))
	}
	var lines [][]string
	if first {
		lines = append(lines, append(header, lastColumns...))
	}
	for _, u := range slices.Sorted(maps.Keys(rec.Figures)) {
		lines = append(lines, slices.Concat(cells, []string{strconv.Itoa(rec.Round), string(u), exactly(rec.Figures[u])}))
	}
	return csv.NewWriter(w).WriteAll(lines)
}

// csvText keeps a spreadsheet from taking text for a formula.
func csvText(text string) string {
	if strings.IndexAny(text, "'=+-@\t\r") == 0 {
		return "'" + text
	}
	return text
}

// ReadCSV reads what a [Recorder] wrote, as one record for each figure.
func ReadCSV(r io.Reader) ([]Record, error) {
	content, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	// A spreadsheet may have added a byte order mark.
	lines, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(string(content), "\uFEFF"))).ReadAll()
	if err != nil {
		return nil, err
	}
	if len(lines) < 2 {
		return nil, errors.New("no measurements")
	}
	header := lines[0]
	round := len(header) - len(lastColumns)
	if round < 2 || header[0] != "name" || header[round-1] != "impl" || !slices.Equal(header[round:], lastColumns) {
		return nil, fmt.Errorf("the columns are %q, want name, any settings, impl, round, unit and value", header)
	}
	var records []Record
	for n, cells := range lines[1:] {
		rec := Record{Name: strings.TrimPrefix(cells[0], "'")}
		for i := 1; i < round; i++ {
			rec.Labels = append(rec.Labels, Label{header[i], strings.TrimPrefix(cells[i], "'")})
		}
		var roundErr error
		rec.Round, roundErr = strconv.Atoi(cells[round])
		value, err := strconv.ParseFloat(cells[round+2], 64)
		if roundErr != nil || err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return nil, fmt.Errorf("line %d: round %q and value %q must be numbers", n+2, cells[round], cells[round+2])
		}
		rec.Figures = Figures{Unit(cells[round+1]): value}
		records = append(records, rec)
	}
	return records, nil
}
