package repo

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	module = "github.com/nibs/nibs"
	root   = "../.."
)

// tree names files by slash-separated paths from the root, on every platform.
var tree = os.DirFS(root)

// filesEndingIn lists the files with any of the extensions. It fails t if there
// are none, so that no check passes for want of input.
func filesEndingIn(t *testing.T, extensions ...string) (names []string) {
	t.Helper()
	require.NoError(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name == ".git":
			return fs.SkipDir
		case slices.Contains(extensions, path.Ext(name)):
			names = append(names, name)
		}
		return nil
	}))
	require.NotEmpty(t, names)
	return names
}

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := fs.ReadFile(tree, name)
	require.NoError(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func inBench(name string) bool { return strings.HasPrefix(name+"/", "bench/") }

// hiddenFromGo reports whether the pattern ./... passes over a file.
func hiddenFromGo(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "testdata" || part[0] == '.' || part[0] == '_'
	})
}

// sources parses the root module's files but its tests, whatever their build
// constraints.
func sources(t *testing.T) map[string]*ast.File {
	t.Helper()
	files := map[string]*ast.File{}
	for _, name := range filesEndingIn(t, ".go") {
		if inBench(name) || hiddenFromGo(name) || strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, read(t, name), parser.ParseComments|parser.SkipObjectResolution)
		require.NoError(t, err)
		files[name] = file
	}
	return files
}
