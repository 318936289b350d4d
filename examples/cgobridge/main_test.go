//go:build cgo

package main

func Example() {
	main()
	// Output:
	// retained has tick 1
	// retained has tick 2
	// retained is deallocated
	// a late tick is safely ignored: its handle is stale
	// unretained has tick 1
	// unretained is deallocated
	// a late tick is safely ignored: its handle is stale
}
