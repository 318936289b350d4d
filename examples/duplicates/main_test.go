package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const childVariable = "NIBS_DUPLICATES_CHILD"

func TestMain(m *testing.M) {
	if os.Getenv(childVariable) != "" {
		main()
		return
	}
	m.Run()
}

// enterTree makes a directory with the files the current one.
func enterTree(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for path, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	}
}

func mustRun(t *testing.T, dirs ...string) (stdout, stderr string) {
	var out, errs strings.Builder
	require.NoError(t, run(dirs, &out, &errs))
	return out.String(), errs.String()
}

func TestReportsTheMostWastefulFirst(t *testing.T) {
	enterTree(t, map[string]string{
		"a": "xy", "b": "xy", "c": "xy", "same size": "xz",
		"d": "12345", "sub/e": "12345", "alone": "1", "empty": "", "empty too": "",
	})
	stdout, stderr := mustRun(t, ".", "sub", ".")
	assert.Equal(t, filepath.FromSlash(`2 copies of 5 bytes
  d
  sub/e
3 copies of 2 bytes
  a
  b
  c
Sets of duplicates: 2. Bytes in extra copies: 9. Skipped: 0.
`), stdout)
	assert.Empty(t, stderr)
}

func TestRandomTreesAgreeWithGroupingByContent(t *testing.T) {
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		files, byContent := map[string]string{}, map[string][]string{}
		for i := range 60 {
			path := filepath.Join(fmt.Sprint("dir", random.IntN(4)), fmt.Sprint(i))
			files[path] = strings.Repeat("x", 40_000*random.IntN(2)) + fmt.Sprint(random.IntN(20))
			byContent[files[path]] = append(byContent[files[path]], path)
		}
		var want []set
		for content, paths := range byContent {
			if slices.Sort(paths); len(paths) > 1 {
				want = append(want, set{int64(len(content)), paths})
			}
		}
		enterTree(t, files)
		skip := func(err error) { t.Error(err) }
		bySize, err := scan([]string{"."}, skip)
		require.NoError(t, err)
		assert.ElementsMatch(t, want, findDuplicates(bySize, skip), "seed %d", seed)
	}
}

func TestFilesThatChangeAfterTheScanAreSkipped(t *testing.T) {
	enterTree(t, map[string]string{"a": "xy", "b": "xy", "gone": "xy", "grown": "xy", "shrunk": "xy"})
	var skipped []error
	skip := func(err error) { skipped = append(skipped, err) }
	bySize, err := scan([]string{"."}, skip)
	require.NoError(t, err)
	require.NoError(t, os.Remove("gone"))
	require.NoError(t, os.WriteFile("grown", []byte("xyz"), 0o644))
	require.NoError(t, os.Truncate("shrunk", 1))
	assert.Equal(t, []set{{2, []string{"a", "b"}}}, findDuplicates(bySize, skip))
	assert.Len(t, skipped, 3)
}

func TestExitStatus(t *testing.T) {
	program, err := os.Executable()
	require.NoError(t, err)
	enterTree(t, map[string]string{"file": "x"})
	for _, c := range []struct {
		args   []string
		status int
		output string
	}{
		{[]string{"."}, 0, "Sets of duplicates: 0."},
		{[]string{".", "missing"}, 1, "missing"},
		{[]string{"file"}, 0, "Sets of duplicates: 0."},
		{nil, 2, "usage:"},
	} {
		cmd := exec.Command(program, c.args...)
		cmd.Env = append(os.Environ(), childVariable+"=1")
		output, _ := cmd.CombinedOutput()
		assert.Equal(t, c.status, cmd.ProcessState.ExitCode(), c.args)
		assert.Contains(t, string(output), c.output)
	}
}

func TestPrintable(t *testing.T) {
	for name, want := range map[string]string{
		"café 日本 %s": "café 日本 %s",
		"\x1b[2J":    `"\x1b[2J"`,
		"bad\xff":    `"bad\xff"`,
		"a\u202eb":   `"a\u202eb"`,
		"space ":     `"space "`,
		`"quoted"`:   `"\"quoted\""`,
	} {
		assert.Equal(t, want, printable(name))
	}
}
