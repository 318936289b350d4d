package main

import (
	"errors"
	"fmt"
	"go/scanner"
	"go/token"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sample = `package p

import . "fmt"

// größe in a comment is no use.
func f(größe int) int {
	_, _ = Println("größe", größe)
	return größe
}
`

var sampleTotals = []total{{"größe", 3, 1}, {"int", 2, 1}, {"Println", 1, 1}, {"f", 1, 1}, {"p", 1, 1}}

// TestMain lets a test run this binary as the command.
func TestMain(m *testing.M) {
	if os.Getenv("SYMBOLS_TEST_RUN_MAIN") != "" {
		main()
		return
	}
	m.Run()
}

func writeTree(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	}
	return dir
}

func symlink(t *testing.T, target, link string) {
	t.Helper()
	if err := os.Symlink(target, link); err != nil {
		t.Skip("no symbolic links here:", err)
	}
}

type output struct{ stdout, stderr string }

// mustRun keeps one tree and prints every symbol, unless opts says otherwise.
func mustRun(t *testing.T, opts options) output {
	t.Helper()
	opts.window = max(opts.window, 1)
	if opts.top == 0 {
		opts.top = math.MaxInt
	}
	var stdout, stderr strings.Builder
	require.NoError(t, run(opts, &stdout, &stderr))
	return output{stdout.String(), stderr.String()}
}

func (o output) totals(t *testing.T) (totals []total) {
	t.Helper()
	_, rows, found := strings.Cut(o.stdout, "files  symbol\n")
	require.True(t, found, o.stdout)
	for line := range strings.Lines(rows) {
		var row total
		_, err := fmt.Sscan(line, &row.uses, &row.files, &row.name)
		require.NoError(t, err)
		totals = append(totals, row)
	}
	return totals
}

type entryCounts struct{ notesStored, notesLive, symbolsStored, symbolsLive int }

func (o output) progress(t *testing.T, stage string) (c entryCounts) {
	t.Helper()
	_, row, found := strings.Cut(o.stdout, stage+"  ")
	require.True(t, found, o.stdout)
	_, err := fmt.Sscan(row, &c.notesStored, &c.notesLive, &c.symbolsStored, &c.symbolsLive)
	require.NoError(t, err)
	return c
}

// scanTotals is the model: it counts tokens, with no parser, table or goroutine.
func scanTotals(t *testing.T, dir string) map[string]total {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	require.NoError(t, err)
	totals := map[string]total{}
	for _, path := range paths {
		src, err := os.ReadFile(path)
		require.NoError(t, err)
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile(path, -1, len(src)), src, nil, 0)
		seen := map[string]bool{}
		for _, tok, name := s.Scan(); tok != token.EOF; _, tok, name = s.Scan() {
			if tok != token.IDENT || name == "_" {
				continue
			}
			sum := totals[name]
			sum.name = name
			sum.uses++
			if !seen[name] {
				seen[name] = true
				sum.files++
			}
			totals[name] = sum
		}
	}
	return totals
}

// randomTree draws on enough names that symbols die between uses and are interned again.
func randomTree(t *testing.T) string {
	random := rand.New(rand.NewPCG(1, 2))
	files := map[string]string{}
	for i := range 200 {
		src := "package p\n"
		for range random.IntN(40) {
			src += fmt.Sprintf("var v%d = f%d(x)\n", random.IntN(500), random.IntN(20))
		}
		files[strconv.Itoa(i)+".go"] = src
	}
	return writeTree(t, files)
}

func collectNonstop(t *testing.T) {
	var collecting sync.WaitGroup
	collecting.Go(func() {
		for t.Context().Err() == nil {
			runtime.GC()
		}
	})
	t.Cleanup(collecting.Wait)
}

func TestCountsMatchTheScanner(t *testing.T) {
	goSource, err := sourceRoot("")
	require.NoError(t, err)
	trees := map[string]string{"random": randomTree(t), "go-ast": filepath.Join(goSource, "go", "ast")}
	for name, dir := range trees {
		want := scanTotals(t, dir)
		require.NotEmpty(t, want)
		for _, mode := range []string{"plain", "weak", "weak under nonstop GC"} {
			t.Run(name+"/"+mode, func(t *testing.T) {
				if mode == "weak under nonstop GC" {
					collectNonstop(t)
				}
				got := map[string]total{}
				for _, row := range mustRun(t, options{dir: dir, plain: mode == "plain"}).totals(t) {
					got[row.name] = row
				}
				assert.Equal(t, want, got)
			})
		}
	}
}

func TestOnlyWeakTablesEmptyThemselves(t *testing.T) {
	files := map[string]string{}
	for i := range 20 {
		files[strconv.Itoa(i)+".go"] = fmt.Sprintf("package p; var v%d int", i)
	}
	dir := writeTree(t, files)

	weak := mustRun(t, options{dir: dir, window: 4})
	// A GC at the right moment may make p and int be interned more than once.
	symbolsStored := weak.progress(t, "20/20").symbolsStored
	assert.GreaterOrEqual(t, symbolsStored, 22)
	assert.Equal(t, entryCounts{60, 4 * 3, symbolsStored, 4 + 2}, weak.progress(t, "after GC"))
	assert.Equal(t, entryCounts{60, 0, symbolsStored, 0}, weak.progress(t, "no trees kept"))

	plain := mustRun(t, options{dir: dir, window: 4, plain: true})
	assert.Equal(t, entryCounts{60, 60, 22, 22}, plain.progress(t, "no trees kept"))
}

func TestTopCutsTheRanking(t *testing.T) {
	dir := writeTree(t, map[string]string{"a.go": sample})
	assert.Equal(t, sampleTotals[:3], mustRun(t, options{dir: dir, top: 3}).totals(t))
}

func TestWaysOfSavingAFile(t *testing.T) {
	for name, src := range map[string]string{
		"as it is":         sample,
		"byte-order mark":  "\uFEFF" + sample,
		"CRLF":             strings.ReplaceAll(sample, "\n", "\r\n"),
		"no final newline": strings.TrimSpace(sample),
		"trailing spaces":  strings.ReplaceAll(sample, "\n", "  \n"),
	} {
		t.Run(name, func(t *testing.T) {
			out := mustRun(t, options{dir: writeTree(t, map[string]string{"a.go": src})})
			assert.Equal(t, sampleTotals, out.totals(t))
			assert.Empty(t, out.stderr)
		})
	}
}

func TestBadFilesAreReportedAndSkipped(t *testing.T) {
	write := func(src string) func(*testing.T, string) {
		return func(t *testing.T, path string) { require.NoError(t, os.WriteFile(path, []byte(src), 0o644)) }
	}
	for name, create := range map[string]func(t *testing.T, path string){
		"syntax error":        write(sample + "func ("),
		"line directive":      write(sample + "//line grammar.y:1\nfunc ("),
		"CR line ends":        write(strings.ReplaceAll(sample, "\n", "\r")),
		"NUL":                 write(sample + "// \x00"),
		"empty":               write(""),
		"Latin-1":             write(strings.ReplaceAll(sample, "öß", "\xf6\xdf")),
		"UTF-16":              write("\xff\xfep\x00a\x00c\x00k\x00a\x00g\x00e\x00 \x00p\x00"),
		"dangling link":       func(t *testing.T, path string) { symlink(t, "missing", path) },
		"link to a directory": func(t *testing.T, path string) { symlink(t, ".", path) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := writeTree(t, map[string]string{"good.go": sample})
			create(t, filepath.Join(dir, "bad.go"))
			out := mustRun(t, options{dir: dir})
			assert.Equal(t, sampleTotals, out.totals(t))
			assert.Regexp(t, `^symbols: skipped: .*bad\.go.*\n$`, out.stderr)
			assert.Contains(t, out.stdout, "parsed: 1, skipped: 1")
		})
	}
}

func TestIgnoresWhatTheGoCommandIgnores(t *testing.T) {
	files := map[string]string{"_root/sub.go/a.go": sample}
	for _, name := range []string{"testdata/a.go", "sub.go/testdata/a.go", ".git/a.go", "_old/a.go", "._a.go", "_a.go", "a.txt"} {
		files["_root/"+name] = sample
	}
	out := mustRun(t, options{dir: filepath.Join(writeTree(t, files), "_root")})
	assert.Equal(t, sampleTotals, out.totals(t))
	assert.Empty(t, out.stderr)
}

func TestRootMayBeALink(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	symlink(t, writeTree(t, map[string]string{"a.go": sample}), link)
	assert.Equal(t, sampleTotals, mustRun(t, options{dir: link}).totals(t))
}

func TestCommandLine(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	dir := writeTree(t, map[string]string{"good/a.go": sample, "bad/a.go": "?", "none/a.txt": ""})
	for _, c := range []struct {
		args, want string
		exitCode   int
	}{
		{"good", "weak tables", 0},
		{"-plain good", "plain maps", 0},
		{".", "skipped: " + filepath.Join("bad", "a.go"), 0},
		{"missing", "cannot read directory", 1},
		{"good/a.go", "good/a.go is not a directory", 1},
		{"none", "no Go files in none", 1},
		{"bad", "none of the Go files in bad could be parsed", 1},
		{"-window 0 good", "must be at least 1", 1},
		{"-top -1 good", "must be at least 1", 1},
		{"good -plain", "usage:", 2},
	} {
		t.Run(c.args, func(t *testing.T) {
			cmd := exec.Command(self, strings.Fields(c.args)...)
			cmd.Dir = dir
			// By default the race detector sleeps for a second at exit.
			cmd.Env = append(os.Environ(), "SYMBOLS_TEST_RUN_MAIN=1", "GORACE=atexit_sleep_ms=0")
			out, err := cmd.CombinedOutput()
			if _, exited := errors.AsType[*exec.ExitError](err); !exited {
				require.NoError(t, err)
			}
			assert.Equal(t, c.exitCode, cmd.ProcessState.ExitCode())
			assert.Contains(t, string(out), c.want)
		})
	}
}
