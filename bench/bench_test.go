package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) {
	serveJob()
	// Under the race detector, each child process would otherwise sleep for a second as it exits.
	exitOn(os.Setenv("GORACE", "atexit_sleep_ms=0 "+os.Getenv("GORACE")))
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
				if r.needsMainGoroutine || !r.runs(c, size) {
					continue
				}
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

func TestNamesAreUnique(t *testing.T) {
	seen := map[string]bool{}
	for _, r := range allRows() {
		for _, c := range r.contenders {
			name := r.name + "/" + c.name
			require.False(t, seen[name], "a job could not tell two of %s apart", name)
			seen[name] = true
		}
	}
}

var shard = flag.Int("shard", -1, "run this share of TestEveryRowRuns")

// Rows spend much of their time in settle, which needs a quiet process. So
// they wait side by side in several, unless -run picks some of them.
func TestEveryRowRuns(t *testing.T) {
	const shards = 8
	if *shard < 0 && !strings.Contains(flag.Lookup("test.run").Value.String(), "/") {
		self, err := os.Executable()
		require.NoError(t, err)
		var group sync.WaitGroup
		for i := range shards {
			group.Go(func() {
				output, err := exec.Command(self, "-test.run=^"+t.Name()+"$", "-test.timeout=100s", fmt.Sprint("-shard=", i)).CombinedOutput()
				assert.NoError(t, err, "%s", output)
			})
		}
		group.Wait()
		return
	}
	turn, tried := 0, map[*contender]unit{}
	for _, r := range allRows() {
		if tried[&r.contenders[0]] == r.unit {
			continue // an earlier row differs only in its sizes or targets
		}
		tried[&r.contenders[0]] = r.unit
		for _, c := range r.contenders {
			if turn++; *shard >= 0 && turn%shards != *shard {
				continue
			}
			t.Run(r.name+"/"+c.name, func(t *testing.T) {
				if r.needsMainGoroutine {
					sample, err := job{Row: r.name, Contender: c.name, Size: 20}.spawn(t.Context(), t.Output())
					require.NoError(t, err)
					assert.Contains(t, sample, r.unit)
					return
				}
				m := &meter{more: during(0), rehearsal: true}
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

func TestCountDoesNotRepeatSteadyRows(t *testing.T) {
	for flags, want := range map[string]string{"-count 3": "[1/1]", "-steady-count 2": "[2/2]"} {
		var progress strings.Builder
		args := strings.Fields("-run strong-int-worst-insert -impl nibs -size 10 -time 0 " + flags)
		require.NoError(t, command(t.Context(), args, io.Discard, &progress))
		assert.Contains(t, progress.String(), want)
	}
}

func TestSlowPeersSitOutOnlyAtScale(t *testing.T) {
	var list strings.Builder
	require.NoError(t, command(t.Context(), strings.Fields("-list -run ^weak-key-miss/"), &list, io.Discard))
	assert.Equal(t, "weak-key-miss/size=1000 [nibs mutex syncmap xsync expert]\nweak-key-miss/size=1000000 [nibs expert]\n", list.String())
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
