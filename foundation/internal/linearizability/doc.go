// Package linearizability has only tests. They record concurrent calls on maps,
// sets and arrays of every personality, through the public API, and have
// Porcupine check each history against a sequential model.
//
// While the calls run, the collection grows and shrinks, elements die and the
// sweeper passes. A death counts as a delete, or in an array as a set to nil. It
// comes after the test dropped its last reference, and before the test saw a weak
// pointer read nil or the last release return.
//
// Iteration counts as a read of each key at some moment of the call, and Clear as
// a delete.
//
// Each test goes on until its histories show that all those races took place.
// For a longer run:
//
//	go test ./foundation/internal/linearizability -histories 100
package linearizability
