package main

import (
	"encoding/xml"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/plot"
)

const oddName = "<b>a&b</b> $x$"

// studyFile has two sweeps by size, of which the second was cut short.
func studyFile(t *testing.T) string {
	content := "name,size,gogc,impl,round,unit,value\n"
	for i, point := range []string{"10,off,nibs", "10,off," + oddName, "100,off,nibs", "100,off," + oddName, "1000,off,nibs", "10,50,nibs"} {
		content += fmt.Sprintf("study,%s,1,ops/s,%d\nstudy,%[1]s,1,p50-ns,0\n", point, (i+1)*1e6)
	}
	path := filepath.Join(t.TempDir(), "study.csv")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

func TestSVGKeepsNamesText(t *testing.T) {
	path := studyFile(t)
	require.NoError(t, command([]string{"-y", "log", path}, io.Discard))
	directory := filepath.Dir(path)
	assert.FileExists(t, filepath.Join(directory, "study-latency-gogc=50.svg"))
	content, err := os.ReadFile(filepath.Join(directory, "study-gogc=off.svg"))
	require.NoError(t, err)
	var picture struct {
		Texts []string `xml:"g>text"`
	}
	require.NoError(t, xml.Unmarshal(content, &picture))
	assert.Subset(t, picture.Texts, []string{oddName, "nibs", "Throughput", "2 Mop/s", "lasting keys (log scale)"})
	assert.NotContains(t, picture.Texts, "CPU per operation", "a panel with no figures")
}

func TestPNGAlongAnotherSetting(t *testing.T) {
	path := filepath.Join(t.TempDir(), "one.csv")
	require.NoError(t, os.WriteFile(path, []byte("name,size,gogc,impl,round,unit,value\nstudy,1,off,nibs,1,ops/s,5\n"), 0o666))
	require.NoError(t, command([]string{"-format", "png", "-x", "gogc", path}, io.Discard))
	file, err := os.Open(strings.TrimSuffix(path, "csv") + "png")
	require.NoError(t, err)
	defer file.Close()
	_, err = png.DecodeConfig(file)
	assert.NoError(t, err)
}

func TestRefusesBadFlags(t *testing.T) {
	path := studyFile(t)
	for args, want := range map[string]string{"-x impl": "[size gogc]", "-y cubic": "linear", "-units ns": "p99-ns", "-format gif": "png", "other.csv": "after any flags"} {
		assert.ErrorContains(t, command(append(strings.Fields(args), path), io.Discard), want, args)
	}
}

func TestXAxisNamesItsScale(t *testing.T) {
	for values, want := range map[string]struct {
		title  string
		middle float64
	}{
		"0,0.25,1":    {"x", 0.25},
		"1,100,10000": {"x (log scale)", 0.5},
		"0,1,0.99":    {"x (not to scale)", 1},
		"50,100,off":  {"x", 0.5},
	} {
		x := newXAxis("x", strings.Split(values, ","))
		assert.Equal(t, want.title, x.title, values)
		assert.InDelta(t, want.middle, x.ticks[1].Value, 1e-9, values)
	}
}

func TestYAxisEnclosesItsFigures(t *testing.T) {
	for _, figures := range [][2]float64{{0, 0}, {2, 2}, {-7, 90}, {-9, -3}, {0.03, 4e9}, {100, 1e4}} {
		for _, scale := range []string{"auto", "log", "linear"} {
			var axis plot.Axis
			setYAxis(&axis, "ns/op", figures[0], figures[1], scale)
			assert.LessOrEqual(t, axis.Min, figures[0])
			assert.Greater(t, axis.Max, figures[1])
		}
	}
}

func TestStylesGoByName(t *testing.T) {
	all, some := stylesOf([]string{"nibs", "mutex", "expert", "mine"}), stylesOf([]string{"mine", "expert"})
	assert.Equal(t, []style{all[3], all[2]}, some)
	added := stylesOf(strings.Fields("a b c d e f g h i j"))
	for i, s := range added {
		assert.NotContains(t, added[:i], s)
	}
}
