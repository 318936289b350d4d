package repo

import (
	"io/fs"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var (
	link        = regexp.MustCompile(`(?m)(?:\]\(|^\[[^\]]+\]: +|<img src=")([^\s")]+)`)
	heading     = regexp.MustCompile(`(?m)^#+ +(.*)`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchors returns the names that GitHub gives to the headings of p.
func (p page) anchors() (names []string) {
	for _, match := range heading.FindAllStringSubmatch(p.prose, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func TestRelativeLinksResolve(t *testing.T) {
	_, noBench := fs.Stat(tree, "bench")
	for _, p := range pages(t) {
		// Code such as NewKey[T, V](policy) looks like a link.
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(p.prose, "code"), -1) {
			file, anchor, _ := strings.Cut(match[1], "#")
			target := p.name
			if file != "" {
				target = path.Join(path.Dir(p.name), file)
			}
			if strings.Contains(file, ":") || inBench(target) && noBench != nil {
				continue
			}
			_, err := fs.Stat(tree, target)
			if assert.NoError(t, err, "a link in %s", p.name) && anchor != "" && path.Ext(target) == ".md" {
				assert.Contains(t, parsePage(target, read(t, target)).anchors(), anchor, "%s links to %s", p.name, match[1])
			}
		}
	}
}
