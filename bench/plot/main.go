// Plot draws the CSV file of a study, and writes the pictures beside it.
//
//	go run ./plot [flags] results/study.csv
//
// The study runs it by itself. Run it again for other axes, panels or formats.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nibs/nibs/bench/internal/results"
)

func main() {
	if err := command(os.Args[1:], os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "plot:", err)
		os.Exit(1)
	}
}

func command(args []string, progress io.Writer) error {
	flags := flag.NewFlagSet("plot", flag.ExitOnError)
	format := flags.String("format", "svg", "svg or png")
	x := flags.String("x", "", "the `setting` along the x axis (default the one with most values)")
	y := flags.String("y", "auto", "the y axes: log, linear, or auto for log where figures differ widely")
	units := flags.String("units", "ops/s,cpu-ns/op,gc-ns/op,p99-ns,loaded-B,linger-cycles", "a panel for each unit in this `list`")
	flags.Parse(args)
	switch {
	case flags.NArg() != 1:
		return errors.New("want the CSV file of a study, after any flags")
	case *format != "svg" && *format != "png":
		return fmt.Errorf("invalid value %q for flag -format: want svg or png", *format)
	case !slices.Contains([]string{"log", "linear", "auto"}, *y):
		return fmt.Errorf("invalid value %q for flag -y: want log, linear or auto", *y)
	}
	metrics, err := metricsOf(*units)
	if err != nil {
		return err
	}
	path := flags.Arg(0)
	records, err := readRecords(path)
	if err != nil {
		return err
	}
	sweeps, err := splitSweeps(records, *x)
	if err != nil {
		return err
	}

	for _, s := range sweeps {
		for _, sheet := range []sheet{s.overview(metrics), s.latencies()} {
			name := strings.TrimSuffix(path, filepath.Ext(path)) + sheet.suffix
			for _, l := range s.distinct {
				name += "-" + url.QueryEscape(l.Key) + "=" + url.QueryEscape(l.Value)
			}
			name += "." + *format
			if len(sheet.panels) == 0 {
				fmt.Fprintln(progress, "no figures for", name)
				continue
			}
			if err := sheet.save(name, *format, *y); err != nil {
				return err
			}
			fmt.Fprintln(progress, "wrote", name)
		}
	}
	return nil
}

func metricsOf(list string) (metrics []results.Metric, err error) {
	var known []results.Unit
	for _, m := range results.Metrics {
		known = append(known, m.Unit)
	}
	for name := range strings.SplitSeq(list, ",") {
		i := slices.Index(known, results.Unit(name))
		if i < 0 {
			return nil, fmt.Errorf("invalid value %q for flag -units: want some of %s", name, known)
		}
		metrics = append(metrics, results.Metrics[i])
	}
	return metrics, nil
}

func readRecords(path string) ([]results.Record, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	records, err := results.ReadCSV(file)
	if err == nil && (records[0].Name != "study" || len(records[0].Labels) < 2) {
		err = errors.New("not the results of a study")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return records, nil
}
