package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) {
	serveJob()
	os.Exit(m.Run())
}

func BenchmarkDefault(b *testing.B) { benchmarkRows(b, defaultRows) }

var wider = flag.Bool("wider", false, "run BenchmarkWider")

func BenchmarkWider(b *testing.B) {
	if !*wider {
		b.Skip("takes many minutes: pass -wider")
	}
	benchmarkRows(b, widerRows)
}

func benchmarkRows(b *testing.B, rows []row) {
	for _, r := range rows {
		for _, size := range r.sizes {
			for _, c := range r.contenders {
				b.Run(fmt.Sprintf("%s/impl=%s", trial{r, size}, c), func(b *testing.B) {
					settle() // the previous contender's cleanups
					m := &meter{more: b.Loop}
					c.run(m, size)
					// The testing package's own figure is per step, setup included. Zero hides it.
					b.ReportMetric(0, string(wallTime))
					for u, figure := range m.figures() {
						if u == allocations {
							b.ReportAllocs()
						}
						b.ReportMetric(figure, string(u))
					}
				})
			}
		}
	}
}

func TestEveryRowRuns(t *testing.T) {
	seen := map[string]bool{}
	for _, r := range allRows() {
		for _, c := range r.contenders {
			name := r.name + "/" + c.name
			require.False(t, seen[name], "a job could not tell two of %s apart", name)
			seen[name] = true
			t.Run(name, func(t *testing.T) {
				m := &meter{more: during(0)}
				c.run(m, 20)
				assert.Positive(t, m.ops)
				assert.Contains(t, m.figures(), r.unit)
			})
		}
	}
}

func TestCommandRunsContendersInTurn(t *testing.T) {
	var report, progress strings.Builder
	args := strings.Fields("-run ^strong-int-hit/size=1000$ -count 2 -time 1ms")
	require.NoError(t, command(t.Context(), args, &report, &progress))
	assert.Regexp(t, `(?s)1/4.*=nibs.*2/4.*=xsync.*3/4.*=nibs.*4/4.*=xsync`, progress.String())
	assert.Regexp(t, `\| strong-int-hit \| 1000 \| time/op \| [\d.]+ .s \| xsync [\d.]+ .s \| [\d.]+× \| 1× best \|`, report.String())
}

func TestCommandWritesProfile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cpu.out")
	args := append(strings.Fields("-run strong-int-hit -size 10 -impl nibs -time 1ms -cpuprofile"), path)
	require.NoError(t, command(t.Context(), args, io.Discard, io.Discard))
	profile, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.NotEmpty(t, profile)
}

func TestCommandRefusesBadSelections(t *testing.T) {
	for args, want := range map[string]string{
		"-run no-such-row":    "nothing matches",
		"-impl nobody":        "nothing matches",
		"-cpuprofile cpu.out": "one row",
		"-count -1":           "positive",
		"weak-key-hit":        "-run",
	} {
		assert.ErrorContains(t, command(t.Context(), strings.Fields(args), io.Discard, io.Discard), want, args)
	}
}
