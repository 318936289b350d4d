package inspect

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/nibs/nibs/internal/census"
	"github.com/nibs/nibs/internal/hold"
)

func init() { census.Enable() }

// A Census is a snapshot of the live collections. It refers to none of them, and
// marshals as JSON.
type Census struct {
	// Collections has the largest first, and equals in the order they were made.
	Collections []Collection
	// Partial is set if some may be missing. That takes more than 256 collections
	// made by packages that Go initialized before this one.
	Partial bool
}

// A Collection describes a table, array, cache, association key or notification
// center.
type Collection struct {
	Origin
	Len       int           // may count dead entries that have not been swept
	Deaths    uint64        // entries removed so far because a weak side died
	SweepTime time.Duration // spent on it so far by the sweeper

	site *census.Site
}

// An Origin says what sort a collection is and where it was made.
type Origin struct {
	Kind     string // its package, such as "maptable"
	Elements string // how it holds which types, such as "weak *main.View to strong int"
	Function string // the caller of its constructor or, for a center, of its first registration
	File     string
	Line     int
}

// String describes the collection in one line.
func (o Origin) String() string {
	return fmt.Sprintf("%s (%s) made at %s:%d", o.Kind, o.Elements, o.File, o.Line)
}

// Collections lists the collections that the garbage collector has not freed. It
// needs no heap dump and stops nothing. To serve it as an expvar:
//
//	expvar.Publish("collections", expvar.Func(func() any { return inspect.Collections() }))
//
// For this, a program that imports inspect records each collection as it is made,
// which takes about a microsecond and 60 bytes. Using it costs no more than before.
func Collections() Census {
	snapshot := Census{Partial: census.Overflowed()}
	known := origins{}
	for _, record := range census.Records() {
		if live := record.Collection(); live != nil {
			c := Collection{Origin: known.of(record.Site), Len: live.Len(), site: record.Site}
			c.Deaths, c.SweepTime = record.Totals()
			snapshot.Collections = append(snapshot.Collections, c)
		}
	}
	slices.SortStableFunc(snapshot.Collections, func(a, b Collection) int { return cmp.Compare(b.Len, a.Len) })
	return snapshot
}

// String returns a table with a row for each collection.
func (c Census) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "LEN\tDEATHS\tSWEEP TIME\tCOLLECTION")
	for _, row := range c.Collections {
		fmt.Fprintf(table, "%d\t%d\t%v\t%v\n", row.Len, row.Deaths, row.SweepTime, row.Origin)
	}
	table.Flush()
	if c.Partial {
		text.WriteString(partialNote + "\n")
	}
	return text.String()
}

const partialNote = "Some collections made during package initialization are left out."

// origins remembers the sites that have been resolved.
type origins map[*census.Site]Origin

func (known origins) of(site *census.Site) Origin {
	origin, ok := known[site]
	if !ok {
		maker := makersOf(site)[0]
		origin = Origin{site.Package, describeElements(site.Shape), maker.Function, maker.File, maker.Line}
		known[site] = origin
	}
	return origin
}

// makersOf returns the stack of a site without its constructors. It is not empty.
func makersOf(site *census.Site) (stack []runtime.Frame) {
	pcs := site.Stack[:]
	if end := slices.Index(pcs, 0); end >= 0 {
		pcs = pcs[:end]
	}
	for frames, more := runtime.CallersFrames(pcs), true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); len(stack) > 0 || !more || !inFoundation(frame) {
			stack = append(stack, frame)
		}
	}
	return stack
}

// modulePath also holds in a fork.
var modulePath = path.Dir(path.Dir(reflect.TypeFor[Census]().PkgPath()))

func inFoundation(frame runtime.Frame) bool {
	return strings.HasPrefix(frame.Function, modulePath+"/foundation/") && !strings.HasSuffix(frame.File, "_test.go")
}

func describeElements(shape census.Shape) string {
	switch {
	case shape.Package == "notification":
		return "weak observers to strong handlers"
	case shape.Package == "hashtable":
		return describeSide(shape.Keys)
	case shape.Keys.Type == nil:
		return describeSide(shape.Values)
	case shape.Ephemeron:
		return fmt.Sprintf("%s to ephemeral %v", describeSide(shape.Keys), shape.Values.Type)
	}
	return describeSide(shape.Keys) + " to " + describeSide(shape.Values)
}

func describeSide(side census.Side) string {
	switch {
	case side.Kind.IsWeak():
		return "weak " + side.Type.String()
	case side.Kind == hold.Owned:
		return "owned " + side.Type.String()
	}
	return "strong " + side.Type.String()
}
