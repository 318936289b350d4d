package main

import (
	"hash/crc32"
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

type style struct {
	line  draw.LineStyle
	glyph draw.GlyphStyle
}

// The contenders that come with bench have the first colours. Most are Okabe
// and Ito's, which the colour-blind can tell apart.
var (
	builtIn = []string{"nibs", "mutex", "syncmap", "xsync", "expert"}
	colours = []uint32{0x0072b2, 0xd55e00, 0xe69f00, 0xcc79a7, 0x009e73, 0x000000, 0x56b4e9, 0x882255, 0x999933, 0x888888}
	shapes  = []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, diamond{}, draw.RingGlyph{}, draw.SquareGlyph{}, draw.TriangleGlyph{}}
)

// stylesOf goes by a contender's name, so that it looks the same in every
// study. Only of two added names that hash alike does the later one move on.
func stylesOf(contenders []string) (styles []style) {
	var taken []int
	for _, name := range contenders {
		i := slices.Index(builtIn, name)
		if i < 0 {
			spare := uint32(len(colours) - len(builtIn))
			for i = len(builtIn) + int(crc32.ChecksumIEEE([]byte(name))%spare); slices.Contains(taken, i); {
				i++
			}
		}
		taken = append(taken, i)
		rgb := colours[i%len(colours)]
		colour := color.RGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 0xff}
		styles = append(styles, style{
			draw.LineStyle{Color: colour, Width: vg.Points(1.4)},
			draw.GlyphStyle{Color: colour, Radius: vg.Points(3), Shape: shapes[i%len(shapes)]},
		})
	}
	return styles
}

// diamond is a fourth solid shape; the library has three.
type diamond struct{}

func (diamond) DrawGlyph(c *draw.Canvas, s draw.GlyphStyle, at vg.Point) {
	dx, dy := vg.Point{X: 1.2 * s.Radius}, vg.Point{Y: 1.2 * s.Radius}
	c.FillPolygon(s.Color, []vg.Point{at.Add(dx), at.Add(dy), at.Sub(dx), at.Sub(dy)})
}
