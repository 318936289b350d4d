package main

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
	r, err := newRecorder(text, table)
	require.NoError(t, err)
	defer r.close()
	assert.Equal(t, old, contentOf(t, table), "nothing replaces it yet")

	for round := range 2 {
		require.NoError(t, r.write(record{"hit", []label{{"impl", "=a/b, c"}}, round + 1, figures{wallTime: 1.5, heapBytes: 3e7}}))
	}
	line := fmt.Sprintf("BenchmarkHit/impl==a%%2Fb%%2C%%20c-%d 1 30000000 heap-B 1.5 ns/op\n", runtime.GOMAXPROCS(0))
	assert.Contains(t, contentOf(t, text), "\n"+line+line)
	assert.Equal(t, `name,impl,round,unit,value
hit,"'=a/b, c",1,heap-B,30000000
hit,"'=a/b, c",1,ns/op,1.5
hit,"'=a/b, c",2,heap-B,30000000
hit,"'=a/b, c",2,ns/op,1.5
`, contentOf(t, table))
}

func TestRecorderRefusesBadPaths(t *testing.T) {
	path := filepath.Join(t.TempDir(), "r")
	_, err := newRecorder(path, path)
	assert.ErrorContains(t, err, "both")
	_, err = newRecorder("", filepath.Join(path, "r.csv"))
	assert.ErrorContains(t, err, "cannot write")
}
