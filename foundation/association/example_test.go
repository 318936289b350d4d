package association_test

import (
	"bytes"
	"fmt"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/association"
)

// A key adds a field to a type that is not ours.
func Example() {
	name := association.NewKey[bytes.Buffer, string]()

	buffer := new(bytes.Buffer)
	name.Set(buffer, "standard output")
	fmt.Println(name.Get(buffer))

	association.RemoveAll(buffer)
	_, ok := name.Get(buffer)
	fmt.Println(ok)
	// Output:
	// standard output true
	// false
}

// With a header in the owner, a value may point back at it.
func Example_backPointer() {
	type View struct{ collector.Object }
	type Controller struct{ view *View }
	controller := association.NewKey[View, *Controller]()

	view := new(View)
	controller.Set(view, &Controller{view})
	gone := collector.MakeWeak(view)

	collector.CollectExhaustively()
	fmt.Println(gone.Load() == nil)
	controller.Delete(nil) // the key itself lives on
	// Output: true
}
