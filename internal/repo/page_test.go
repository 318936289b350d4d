package repo

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A page is a Markdown file, split into its fenced blocks and the rest.
type page struct {
	name   string
	prose  string
	blocks []block
}

type block struct {
	line           int
	language, text string
}

var (
	openingFence = regexp.MustCompile("^\\s*(```+|~~~+)\\s*(\\w*)")
	codeSpan     = regexp.MustCompile("`[^`]+`")
)

func parsePage(name, text string) page {
	p := page{name: name}
	var fence string
	for i, line := range strings.SplitAfter(text, "\n") {
		switch opening := openingFence.FindStringSubmatch(line); {
		case fence == "" && opening == nil:
			p.prose += line
		case fence == "":
			fence = opening[1]
			p.blocks = append(p.blocks, block{line: i + 1, language: opening[2]})
		case strings.HasPrefix(strings.TrimSpace(line), fence):
			fence = ""
		default:
			p.blocks[len(p.blocks)-1].text += line
		}
	}
	return p
}

func pages(t *testing.T) (all []page) {
	t.Helper()
	for _, name := range filesEndingIn(t, ".md") {
		all = append(all, parsePage(name, read(t, name)))
	}
	return all
}

func TestPagesSplitAtFences(t *testing.T) {
	p := parsePage("p", "one\n```go\na()\n```\n- two\n  ~~~\n  ```\n  ~~~\nthree")
	assert.Equal(t, "one\n- two\nthree", p.prose)
	assert.Equal(t, []block{{2, "go", "a()\n"}, {6, "", "  ```\n"}}, p.blocks)
}
