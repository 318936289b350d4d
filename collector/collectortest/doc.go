// Package collectortest checks in tests that objects are freed, and says what
// holds those that are not.
//
//	func TestCloseForgetsSession(t *testing.T) {
//		server := NewServer()
//		session := server.Open("ada")
//		collectortest.ExpectFreed(t, session, server) // while server lives on
//		session.Close()
//	}
//
// [ExpectFreed] checks when the test ends, and [Watch] wherever you choose.
// Neither sleeps, and both work in parallel tests and in synctest bubbles. A
// check that passes costs a few GC cycles. One that fails also dumps the heap, as
// package inspect does, to print the chain from a root to the object.
//
// # Names
//
// Plain "go test" strips the test of its debug information. A chain then has
// the kind of its root, and the function and line of a frame or closure. For the
// names of globals, variables, types and fields, have go test keep the binary,
// or tell the linker not to strip it:
//
//	go test -o leak.test
//	go test -ldflags='-s=false -w=false' ./...
//
// # What is not a leak
//
// Wait for the goroutines that use the object before the check: one that is
// still at work holds it. The runtime may keep the function of a stopped
// [time.AfterFunc] until the timer would have fired. And a build without
// optimization, as for a debugger, keeps variables to the end of their function.
//
// # Counted objects
//
// An object made by arc.New is freed at its last release, whoever still points to
// it, and has leaked if it becomes garbage without one. A failure shows its count
// and, if arc.Debug's History was on, each retain and release.
package collectortest
