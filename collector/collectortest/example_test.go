package collectortest_test

import (
	"fmt"
	"slices"

	"github.com/nibs/nibs/collector/collectortest"
)

func ExampleExpectFreed() {
	t := new(recorder) // in a test, its *testing.T

	s := &session{user: "ada"}
	collectortest.ExpectFreed(t, s)
	byUser = map[string]*session{s.user: s}
	delete(byUser, s.user)

	fmt.Printf("failures when the test ends: %q\n", t.end())
	// Output: failures when the test ends: ""
}

func ExampleWatch() {
	t := new(recorder) // in a test, its *testing.T

	stack = []*session{{user: "ada"}}
	popped := collectortest.Watch(stack[0])

	stack = stack[:0] // the slice's array still has the pointer
	fmt.Println(popped.AssertFreed(t))

	stack = slices.Delete(stack[:1], 0, 1) // this clears it
	fmt.Println(popped.AssertFreed(t))
	// Output:
	// false
	// true
}
