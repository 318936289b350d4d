package pointerfunctions_test

import (
	"fmt"
	"hash/maphash"
	"runtime"
	"strings"

	"github.com/nibs/nibs/foundation/maptable"
	"github.com/nibs/nibs/foundation/pointerfunctions"
)

// A Tag ignores case.
type Tag struct{ Name string }

func (t *Tag) folded() string                { return strings.ToLower(t.Name) }
func (t *Tag) Hash(seed maphash.Seed) uint64 { return maphash.String(seed, t.folded()) }
func (t *Tag) Equal(other *Tag) bool         { return t.folded() == other.folded() }

func ExampleByMethods() {
	colours := maptable.New(pointerfunctions.ByMethods(pointerfunctions.Weak[Tag]()), pointerfunctions.Value[string]())
	urgent := &Tag{"Urgent"}
	colours.Store(urgent, "red")
	fmt.Println(colours.Load(&Tag{"URGENT"}))
	runtime.KeepAlive(urgent)
	// Output: red true
}
