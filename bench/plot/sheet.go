package main

import (
	"bytes"
	"cmp"
	"image/color"
	"math"
	"os"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/nibs/nibs/bench/internal/results"
)

// A sheet is one picture: a heading, a grid of panels, and one legend beside them.
type sheet struct {
	suffix      string // of the file's name
	title       string
	notes       []string
	contenders  []string
	panels      []panel
	sharedY     bool
	panelHeight vg.Length
}

type panel struct {
	title  string
	unit   results.Unit
	x      xAxis
	series []series // by contender
}

// A series is one contender's marks, as the plotters want them.
type series []mark

type mark struct {
	x float64
	results.Spread
}

func (s series) Len() int                { return len(s) }
func (s series) XY(i int) (x, y float64) { return s[i].x, s[i].Median }
func (s series) YError(i int) (below, above float64) {
	return s[i].Median - s[i].Least, s[i].Most - s[i].Median
}

// add adds a panel, unless it would be empty.
func (s *sheet) add(title string, u results.Unit, x xAxis, figure func(contender string, tick int) (results.Spread, bool)) {
	p := panel{title, u, x, make([]series, len(s.contenders))}
	for c, contender := range s.contenders {
		// A small shift keeps equal figures from hiding each other.
		shift := 0.1 * ((float64(c)+0.5)/float64(len(s.contenders)) - 0.5)
		for i, tick := range x.ticks {
			if spread, ok := figure(contender, i); ok {
				p.series[c] = append(p.series[c], mark{tick.Value + shift, spread})
			}
		}
		slices.SortFunc(p.series[c], func(a, b mark) int { return cmp.Compare(a.x, b.x) })
	}
	if len(slices.Concat(p.series...)) > 0 {
		s.panels = append(s.panels, p)
	}
}

func extent(panels ...panel) (least, most float64) {
	least, most = math.Inf(1), math.Inf(-1)
	for _, p := range panels {
		for _, m := range slices.Concat(p.series...) {
			least, most = min(least, m.Least), max(most, m.Most)
		}
	}
	return least, most
}

const (
	panelWidth         vg.Length = 270
	margin, lineHeight vg.Length = 14, 16
)

func init() { plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"} }

func (s sheet) save(path, format, yScale string) error {
	styles := stylesOf(s.contenders)
	legend := plot.NewLegend()
	legend.Top, legend.Left, legend.Padding, legend.ThumbnailWidth = true, true, 6, 26
	for i, name := range s.contenders {
		legend.Add(name, &plotter.Line{LineStyle: styles[i].line}, &plotter.Scatter{GlyphStyle: styles[i].glyph})
	}
	columns := min(len(s.panels), 3)
	if len(s.panels) == 4 {
		columns = 2
	}
	grid := make([][]*plot.Plot, (len(s.panels)+columns-1)/columns)
	for row := range grid {
		grid[row] = make([]*plot.Plot, columns)
	}
	for i, p := range s.panels {
		drawn, err := p.plot(styles)
		if err != nil {
			return err
		}
		least, most := extent(p)
		if s.sharedY {
			least, most = extent(s.panels...)
		}
		setYAxis(&drawn.Y, p.unit, least, most, yScale)
		grid[i/columns][i%columns] = drawn
	}

	legendWidth := legend.Rectangle(draw.Canvas{}).Size().X + margin
	headingHeight := vg.Length(len(s.notes)+2) * lineHeight
	const leastWidth = 2 * panelWidth // for the heading
	width := max(vg.Length(columns)*panelWidth, leastWidth) + legendWidth + 2*margin
	height := vg.Length(len(grid))*s.panelHeight + headingHeight + 2*margin
	var picture vg.CanvasWriterTo = vgsvg.New(width, height)
	if format == "png" {
		picture = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(144))}
	}
	whole := draw.New(picture)
	whole.SetColor(color.White)
	whole.Fill(whole.Rectangle.Path())
	inside := draw.Crop(whole, margin, -margin, margin, -margin)
	s.drawHeading(inside)
	body := draw.Crop(inside, 0, 0, 0, -headingHeight)
	legend.Draw(draw.Crop(body, body.Size().X-legendWidth+margin, 0, 0, -lineHeight))
	tiles := draw.Tiles{Rows: len(grid), Cols: columns, PadX: margin, PadY: margin}
	for row, canvases := range plot.Align(grid, tiles, draw.Crop(body, 0, -legendWidth, 0, 0)) {
		for column, canvas := range canvases {
			if p := grid[row][column]; p != nil {
				p.Draw(canvas)
			}
		}
	}

	var content bytes.Buffer
	if _, err := picture.WriteTo(&content); err != nil {
		return err
	}
	// Few machines have the font, and a browser would fall back on one with serifs.
	output := content.Bytes()
	if format == "svg" {
		output = bytes.ReplaceAll(output, []byte("font-family:Liberation Sans"), []byte("font-family:Liberation Sans,Arial,sans-serif"))
	}
	return os.WriteFile(path, output, 0o666)
}

func (s sheet) drawHeading(c draw.Canvas) {
	style := text.Style{Color: color.Black, Font: font.From(plot.DefaultFont, 15), YAlign: draw.YTop, Handler: plot.DefaultTextHandler}
	at := vg.Point{X: c.Min.X, Y: c.Max.Y}
	c.FillText(style, at, s.title)
	style.Color, style.Font.Size = color.Gray{90}, 10
	at.Y -= lineHeight / 3
	for _, note := range s.notes {
		at.Y -= lineHeight
		c.FillText(style, at, note)
	}
}

func (p panel) plot(styles []style) (*plot.Plot, error) {
	drawn := plot.New()
	drawn.Title.Text, drawn.Title.Padding = p.title, 6
	drawn.X.Label.Text, drawn.X.Tick.Marker = p.x.title, p.x.ticks
	for _, axis := range []*plot.Axis{&drawn.X, &drawn.Y} {
		axis.Label.TextStyle.Font.Size, axis.Tick.Label.Font.Size = 10, 9
		axis.Label.Padding, axis.Padding = 4, 0
	}
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = color.Gray{210}, nil
	drawn.Add(grid)
	// The first contender is drawn last, on top.
	for i, marks := range slices.Backward(p.series) {
		if len(marks) == 0 {
			continue
		}
		line, points, lineErr := plotter.NewLinePoints(marks)
		bars, barsErr := plotter.NewYErrorBars(marks)
		if err := cmp.Or(lineErr, barsErr); err != nil {
			return nil, err
		}
		line.LineStyle, points.GlyphStyle = styles[i].line, styles[i].glyph
		bars.Color, bars.Width, bars.CapWidth = line.Color, 0.6, 3
		drawn.Add(bars, line, points)
	}
	drawn.X.Min, drawn.X.Max = min(drawn.X.Min, 0)-0.04, max(drawn.X.Max, 1)+0.04
	return drawn, nil
}
