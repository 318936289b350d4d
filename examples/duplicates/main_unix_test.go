//go:build linux || darwin

package main

import (
	"io"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLinksAndPipesAreNotCopies(t *testing.T) {
	enterTree(t, map[string]string{"dir/a": "xy", "dir/two\nlines": "xy", "dir/only": "123"})
	require.NoError(t, os.Link("dir/a", "dir/hard"))
	require.NoError(t, os.Link("dir/only", "dir/only too"))
	require.NoError(t, syscall.Mkfifo("dir/pipe", 0o644))
	for link, target := range map[string]string{"dir/soft": "a", "dir/loop": ".", "dir/dangling": "nowhere", "root": "dir"} {
		require.NoError(t, os.Symlink(target, link))
	}
	stdout, stderr := mustRun(t, "root")
	assert.Equal(t, `2 copies of 2 bytes
  dir/a
  "dir/two\nlines"
Sets of duplicates: 1. Bytes in extra copies: 2. Skipped: 0.
`, stdout)
	assert.Empty(t, stderr)
}

func TestRootsMayLeadThroughLinks(t *testing.T) {
	enterTree(t, map[string]string{"far/dir/a": "xy", "far/b": "xy", "c": "xy"})
	require.NoError(t, os.Symlink("far/dir", "link"))
	require.NoError(t, os.Symlink("c", "file"))
	stdout, stderr := mustRun(t, "link/..", "file")
	assert.Contains(t, stdout, "3 copies of 2 bytes\n  far/b\n  far/dir/a\n  file\n")
	assert.Empty(t, stderr)
}

func TestWhatCannotBeReadIsReportedAndSkipped(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root can read everything")
	}
	enterTree(t, map[string]string{"a": "xy", "b": "xy", "se\ncret": "xy"})
	require.NoError(t, os.Chmod("se\ncret", 0))
	require.NoError(t, os.Mkdir("locked", 0))
	stdout, stderr := mustRun(t, ".")
	assert.Equal(t, "2 copies of 2 bytes\n  a\n  b\nSets of duplicates: 1. Bytes in extra copies: 2. Skipped: 2.\n", stdout)
	assert.Equal(t, `duplicates: skipped: open locked: permission denied
duplicates: skipped: "open se\ncret: permission denied"
`, stderr)
	assert.ErrorIs(t, run([]string{"locked"}, io.Discard, io.Discard), os.ErrPermission)
}
