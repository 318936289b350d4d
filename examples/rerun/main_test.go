//go:build unix

package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/dispatch/source"
)

func TestMain(m *testing.M) {
	if os.Getenv("RERUN_TEST_MAIN") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// A program is rerun in a process of its own.
type program struct {
	cmd    *exec.Cmd
	input  io.Writer
	output *bufio.Reader
}

func start(t *testing.T, args ...string) program {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, os.Args[0], args...)
	cmd.Env = append(os.Environ(), "RERUN_TEST_MAIN=1", "GORACE=atexit_sleep_ms=0")
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	cmd.Stderr = cmd.Stdout
	require.NoError(t, cmd.Start())
	context.AfterFunc(ctx, func() { input.Close() })
	return program{cmd, input, bufio.NewReader(output)}
}

func (p program) expect(t *testing.T, want string) {
	t.Helper()
	line, err := p.output.ReadString('\n')
	require.NoError(t, err)
	require.Equal(t, want+"\n", line)
}

func (p program) wait() (rest string, status int) {
	text, _ := io.ReadAll(p.output)
	p.cmd.Wait()
	return string(text), p.cmd.ProcessState.ExitCode()
}

func TestChangesDuringARunCauseAnotherAfterIt(t *testing.T) {
	dir := t.TempDir()
	p := start(t, "-quiet", "0s", dir, "sh", "-c", "echo begin; read line; echo end; exit 3")
	for _, name := range []string{"a", "a/b", "a/b/c"} {
		p.expect(t, "begin")
		require.NoError(t, os.Mkdir(filepath.Join(dir, name), 0o700))
		_, err := io.WriteString(p.input, "\n")
		require.NoError(t, err)
		p.expect(t, "end")
		p.expect(t, "rerun: sh: exit status 3")
	}
	p.expect(t, "begin")
	require.NoError(t, p.cmd.Process.Signal(os.Interrupt))
	rest, status := p.wait()
	assert.Empty(t, rest)
	assert.Zero(t, status)
}

func TestNoRunBeforeTheTreeIsQuiet(t *testing.T) {
	dir := t.TempDir()
	p := start(t, "-quiet", "1h", dir, "echo", "ran")
	p.expect(t, "ran")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "f"), nil, 0o600))
	require.NoError(t, os.RemoveAll(dir))
	rest, status := p.wait()
	assert.Equal(t, "rerun: watch "+dir+": file does not exist\n", rest)
	assert.Equal(t, 1, status)
}

func TestBadArguments(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []struct {
		args    []string
		message string
		status  int
	}{
		{[]string{dir}, "usage:", 2},
		{[]string{dir, "-quiet", "1s", "echo"}, "put -quiet before the directory", 2},
		{[]string{"-quiet", "-1s", dir, "echo"}, "negative", 2},
		{[]string{dir, "--", "no-such-command"}, `"no-such-command": executable file not found`, 1},
		{[]string{dir + "/missing", "echo"}, "missing: no such file or directory", 1},
		{[]string{dir, "no-such-command"}, `"no-such-command": executable file not found`, 1},
	} {
		output, status := start(t, c.args...).wait()
		assert.Contains(t, output, c.message)
		assert.Equal(t, c.status, status, output)
	}
}

func TestHiddenPathsAreIgnored(t *testing.T) {
	for path, want := range map[string]bool{".d": true, ".d/a.go": true, ".d/.git/index": false, ".d/a/.b.swp": false} {
		changes := source.FileChanges{Paths: map[string]source.FileOp{path: source.FileWritten}}
		assert.Equal(t, want, anyVisible(".d", changes), path)
	}
}
