package results

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func contentOf(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func TestRecorderWritesAtOnceAndKeepsNamesText(t *testing.T) {
	text, table := filepath.Join(t.TempDir(), "r.txt"), filepath.Join(t.TempDir(), "r.csv")
	old := strings.Repeat("an older run\n", 100)
	require.NoError(t, os.WriteFile(table, []byte(old), 0o666))
	r, err := NewRecorder(text, table)
	require.NoError(t, err)
	defer r.Close()
	assert.Equal(t, old, contentOf(t, table), "nothing replaces it yet")

	for round := range 2 {
		require.NoError(t, r.Write(Record{"hit", []Label{{"impl", "=a/b, c"}}, round + 1, Figures{"ns/op": 1.5, "heap-B": 3e7}}))
	}
	line := fmt.Sprintf("BenchmarkHit/impl==a%%2Fb%%2C%%20c-%d 1 30000000 heap-B 1.5 ns/op\n", runtime.GOMAXPROCS(0))
	assert.Contains(t, contentOf(t, text), "\n"+line+line)
	assert.Equal(t, `name,impl,round,unit,value
hit,"'=a/b, c",1,heap-B,30000000
hit,"'=a/b, c",1,ns/op,1.5
hit,"'=a/b, c",2,heap-B,30000000
hit,"'=a/b, c",2,ns/op,1.5
`, contentOf(t, table))

	records, err := ReadCSV(strings.NewReader("\uFEFF" + contentOf(t, table)))
	require.NoError(t, err)
	require.Len(t, records, 4)
	assert.Equal(t, Record{"hit", []Label{{"impl", "=a/b, c"}}, 2, Figures{"ns/op": 1.5}}, records[3])
}

func TestRecorderRefusesBadPaths(t *testing.T) {
	path := filepath.Join(t.TempDir(), "r")
	_, err := NewRecorder(path, path)
	assert.ErrorContains(t, err, "both")
	_, err = NewRecorder("", filepath.Join(path, "r.csv"))
	assert.ErrorContains(t, err, "cannot write")
}

func TestReadCSVRefusesOtherFiles(t *testing.T) {
	for content, want := range map[string]string{
		"":           "no measurements",
		"a,b\n1,2\n": "columns",
		"name,impl,round,unit,value\nhit,nibs,1,ns/op,NaN\n": "line 2",
	} {
		_, err := ReadCSV(strings.NewReader(content))
		assert.ErrorContains(t, err, want)
	}
}

func TestFiguresReadWell(t *testing.T) {
	assert.Equal(t, "263 ms", Unit("worst-ns").Describe(263392773))
	assert.Equal(t, "1.00 µs", Unit("cpu-ns/op").Describe(999.7))
	assert.Equal(t, "4000 s", Unit("ns/op").Describe(4e12))
	assert.Equal(t, "-1.50 kB", Unit("heap-B").Describe(-1500))
	assert.Equal(t, "12.3 Mop/s", Throughput.Describe(12.34e6))
	assert.Equal(t, "1200 allocs/op", Unit("allocs/op").Describe(1200))
	assert.Equal(t, "cpu-time/op", Unit("cpu-ns/op").Quantity())
}
