package pointerfunctions_test

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"io"
	"runtime"
	"strings"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/maptable"
	"github.com/nibs/nibs/foundation/pointerfunctions"
)

// Byte slices can be keys once they have an equality, and copy-in frees the
// caller to reuse its buffer.
func Example() {
	keys := pointerfunctions.Value[[]byte]().WithEquality(maphash.Bytes, bytes.Equal).WithCopyIn(bytes.Clone)
	legs := maptable.New(keys, pointerfunctions.Value[int]())

	buffer := []byte("ant")
	legs.Store(buffer, 6)
	copy(buffer, "cat")
	fmt.Println(legs.Load([]byte("ant")))
	// Output: 6 true
}

func ExampleWeakInterface() {
	greetings := maptable.New(pointerfunctions.WeakInterface[io.Writer](), pointerfunctions.Value[string]())
	kept := new(strings.Builder)
	greetings.Store(kept, "hello")
	greetings.Store(new(bytes.Buffer), "goodbye")

	collector.CollectExhaustively()
	for w, greeting := range greetings.All() {
		fmt.Printf("%T %s\n", w, greeting)
	}
	runtime.KeepAlive(kept)
	// Output: *strings.Builder hello
}

func ExampleFunctions_WithOwnership() {
	type Conn struct{ Name string }
	closing := pointerfunctions.Value[*Conn]().WithOwnership(nil, func(c *Conn) { fmt.Println("closed", c.Name) })
	conns := maptable.New(pointerfunctions.Strong[string](), closing)

	conns.Store("db", &Conn{"first"})
	conns.Use("db", func(c *Conn) {
		conns.Store("db", &Conn{"second"})
		fmt.Println("still using", c.Name)
	})
	conns.Clear()
	// Output:
	// still using first
	// closed first
	// closed second
}
