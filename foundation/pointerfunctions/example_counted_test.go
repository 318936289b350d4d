package pointerfunctions_test

import (
	"fmt"

	"github.com/nibs/nibs/collector/arc"
	"github.com/nibs/nibs/foundation/maptable"
	"github.com/nibs/nibs/foundation/pointerfunctions"
)

type Connection struct{ arc.Object }

func (*Connection) Dealloc() { fmt.Println("closed") }

func ExampleCounted() {
	open := maptable.New(pointerfunctions.Strong[string](), pointerfunctions.Counted[*Connection]())
	dial := func() (*Connection, error) { return arc.Autorelease(arc.New[Connection]()), nil }

	arc.WithPool(func() { open.LoadOrCompute("primary", dial) })
	open.Use("primary", func(c *Connection) { fmt.Println("counts:", arc.Count(c)) })
	open.Delete("primary")
	// Output:
	// counts: 1
	// closed
}
