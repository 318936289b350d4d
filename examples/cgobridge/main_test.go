//go:build cgo

package main

func Example() {
	main()
	// Output:
	// retained has tick 1
	// retained has tick 2
	// retained is deallocated
	// a tick came with a stale handle
	// unretained has tick 1
	// unretained is deallocated
	// a tick came with a stale handle
}
