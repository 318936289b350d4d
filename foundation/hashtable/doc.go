// Package hashtable provides concurrent sets whose members can be weak.
//
// A weak member goes when it dies. From that moment no method shows it, and
// after a few GC cycles its storage is gone too, with no call from you. A dropped
// set is collected like any other object; there is nothing to close.
//
//	open := hashtable.Weak[Window]()
//	open.Insert(window) // for as long as window lives
//
// [New] takes any [pointerfunctions.Functions], for custom equality, copying and
// ownership. With an equality of its own, a set picks one canonical member from
// each group of equal values: see [Table.Intern] and [InternBytes].
//
// # Concurrency
//
// A Table is safe for concurrent use. Operations on one member are linearizable,
// with a death counting as a delete. Those on whole sets, such as [Table.Union]
// and [Table.Equal], go member by member and take no snapshot.
//
// No lock is held while your code runs: loop bodies, callbacks and pointer
// functions may all use the set, panic or call [runtime.Goexit].
//
// # Ownership
//
// With [pointerfunctions.Functions.WithOwnership], Member, Intern and Any only
// lend what they return: it is relinquished when it leaves the set or the set
// dies. [Table.Use] and iteration pin the member while your function runs.
//
// # JSON
//
// A Table is written as a sorted array. To decode, make the set first; in a
// struct, keep it in a field of type *Table. A weak set needs [Table.DecodeJSON],
// which hands you the references that keep the members alive.
package hashtable
