package naming

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// Whole paths are tested in package collectortest, with and without symbols.

func TestShortKeepsOnlyPackageNames(t *testing.T) {
	assert.Equal(t, "map[http.Cookie]*v2.Cache[y.Z]", short("map[net/http.Cookie]*example.com/a-b/v2.Cache[x/y.Z]"))
}

func TestFindInLocation(t *testing.T) {
	const missing = -1
	for name, c := range map[string]struct {
		location input
		distance int64
		want     int
	}{
		"at the top":            {input{0x9c}, 8, 8},
		"below the top":         {input{0x91, 0x68}, -16, 8},
		"far below the top":     {input{0x91, 0xb8, 0x7e}, -200, 0},
		"before the variable":   {input{0x91, 0x68}, -32, missing},
		"in a register":         {input{0x50}, 0, missing},
		"piece after register":  {input{0x50, 0x93, 8, 0x91, 0x10, 0x93, 8}, 16, 8},
		"piece after lost one":  {input{0x93, 8, 0x9c, 0x93, 8}, 0, 8},
		"past the last piece":   {input{0x9c, 0x93, 8}, 8, missing},
		"an unknown operation":  {input{0x9c, 0x06}, 0, missing},
		"no location at the pc": {nil, 0, missing},
	} {
		offset, ok := findInLocation(c.location, c.distance)
		if assert.Equal(t, c.want != missing, ok, name) && ok {
			assert.EqualValues(t, c.want, offset, name)
		}
	}
}

func TestLocationListsEndAtBadData(t *testing.T) {
	list := []byte{1, 0, 4, 0, 16, 1, 0x50, 4, 16, 32, 1, 0x9c, 0}
	p := &program{locations: list}
	assert.Equal(t, []byte{0x9c}, p.locationAt(0, 0x1000, 0x1010))
	assert.Empty(t, p.locationAt(0, 0x1000, 0x1020))
	assert.Empty(t, p.locationAt(100, 0x1000, 0x1010))
	for n := range len(list) - 1 {
		p.locations = list[:n]
		assert.Empty(t, p.locationAt(0, 0x1000, 0x1010), n)
	}
}

func TestPeekSurvivesABadAddress(t *testing.T) {
	_, ok := peek(8)
	assert.False(t, ok)
}
