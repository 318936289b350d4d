package repo

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// layers lists every package, from the top down. One may import only those of
// lower layers, except that the internal packages of a layer may import each other.
var layers = [][]string{
	programs: {".", "examples/*", "bench", "internal/soak", "internal/repo", "foundation/internal/linearizability", "foundation/internal/testkit"},
	{"foundation/association", "foundation/cache", "foundation/keyedlock", "foundation/notification"},
	{"foundation/maptable", "foundation/hashtable", "foundation/pointerarray"},
	{"foundation/internal/table", "foundation/internal/coding"},
	{"foundation/pointerfunctions", "dispatch/source", "blocks"},
	{"dispatch", "collector/collectortest"},
	{"collector/arc", "collector/inspect"},
	{"collector"},
	{"internal/handle", "internal/hold", "internal/header", "internal/sweep", "internal/local", "internal/census", "internal/heap", "internal/naming", "internal/fifo", "internal/typemap"},
}

const (
	unlisted = iota - 1
	programs // every other layer is the library
)

func layerOf(dir string) int {
	return slices.IndexFunc(layers, func(patterns []string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			matched, _ := path.Match(pattern, dir)
			return matched
		})
	})
}

func isInternal(name string) bool { return strings.Contains("/"+name, "/internal/") }

func mayImport(from, to string) bool {
	return layerOf(from) < layerOf(to) || layerOf(from) == layerOf(to) && isInternal(from) && isInternal(to)
}

func TestImportsKeepToTheLayers(t *testing.T) {
	for name, file := range sources(t) {
		dir := path.Dir(name)
		if layerOf(dir) == unlisted {
			t.Errorf("%s is in no layer; add its package here and in docs/architecture.md", name)
		}
		for _, spec := range file.Imports {
			if to, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module+"/"); ours && !mayImport(dir, to) {
				t.Errorf("%s imports %s, which is not in a lower layer", name, to)
			}
		}
	}
}

func TestLayersHaveNoPackageThatIsGone(t *testing.T) {
	files := filesEndingIn(t, ".go")
	for _, dir := range slices.Concat(layers[programs+1:]...) {
		assert.True(t, slices.ContainsFunc(files, func(name string) bool { return path.Dir(name) == dir }), dir)
	}
}

func TestArchitecturePageShowsTheLayers(t *testing.T) {
	numberedRow := regexp.MustCompile(`(?m)^\| \d+ \|([^|]*)\|`)
	var shown [][]string
	for _, row := range numberedRow.FindAllStringSubmatch(read(t, "docs/architecture.md"), -1) {
		shown = append(shown, strings.Fields(strings.NewReplacer("`", "", ",", "").Replace(row[1])))
	}
	assert.Equal(t, layers, shown)
}

func TestLibraryIsPlainGo(t *testing.T) {
	for _, name := range filesEndingIn(t, ".go", ".s", ".S", ".sx", ".syso", ".c", ".h") {
		if path.Ext(name) != ".go" && !inBench(name) && layerOf(path.Dir(name)) != programs {
			t.Errorf("%s is not Go", name)
		}
	}
	for name, file := range sources(t) {
		if layerOf(path.Dir(name)) == programs {
			continue
		}
		for _, spec := range file.Imports {
			assert.NotEqual(t, `"C"`, spec.Path.Value, "%s uses cgo", name)
		}
		for _, group := range file.Comments {
			for _, comment := range group.List {
				assert.False(t, strings.HasPrefix(comment.Text, "//go:linkname"), "%s has %s", name, comment.Text)
			}
		}
	}
}
