package repo

import (
	"go/build"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// looksLikeGo keeps a snippet from escaping the check by another label, or none.
var looksLikeGo = regexp.MustCompile(`(?m) := |^\s*func .*\{`)

func (b block) isGo() bool { return b.language == "go" || looksLikeGo.MatchString(b.text) }

// wholeLines drops indentation, alignment and blank lines, and puts a newline on
// both sides of every other line.
func wholeLines(text string) string {
	var lines strings.Builder
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			lines.WriteString("\n" + strings.Join(words, " "))
		}
	}
	return lines.String() + "\n"
}

// compiledCode returns the files that go test compiles on Linux, in each module.
func compiledCode(t *testing.T) (library, bench string) {
	linux := build.Default
	linux.GOOS, linux.GOARCH = "linux", "amd64"
	code := map[bool][]string{}
	for _, name := range filesEndingIn(t, ".go") {
		built, err := linux.MatchFile(path.Join(root, path.Dir(name)), path.Base(name))
		require.NoError(t, err)
		if built && !hiddenFromGo(name) {
			code[inBench(name)] = append(code[inBench(name)], wholeLines(read(t, name)))
		}
	}
	return strings.Join(code[false], ""), strings.Join(code[true], "")
}

func TestGoSnippetsAreCompiled(t *testing.T) {
	library, bench := compiledCode(t)
	checked := 0
	for _, p := range pages(t) {
		for _, b := range p.blocks {
			if !b.isGo() {
				continue
			}
			checked++
			// Only bench's own pages may quote it, since a module zip has the others without it.
			snippet := wholeLines(b.text)
			if !strings.Contains(library, snippet) && !(inBench(p.name) && strings.Contains(bench, snippet)) {
				t.Errorf("%s:%d: no compiled file has these lines; quote one, or add an Example, as in docs/*_test.go:\n%s", p.name, b.line, b.text)
			}
		}
	}
	assert.Positive(t, checked)
}
