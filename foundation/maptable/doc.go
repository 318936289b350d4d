// Package maptable provides concurrent maps whose keys or values can be weak.
//
// An entry goes when its weak key or weak value dies. From that moment no
// method shows it, and after a few GC cycles the table has let go of its other
// half and of its storage, with no call from you. A dropped table is collected
// like any other object; there is nothing to close.
//
//	notes := maptable.WeakToStrong[ast.Ident, string]()
//	notes.Store(ident, "unused") // for as long as ident lives
//
// # Choosing a table
//
// [WeakToStrong] attaches data to objects, [StrongToWeak] finds objects that
// are in use elsewhere, and [WeakToWeak] links two objects without owning
// either. A strong value that points at its own weak key keeps the entry alive
// for good; [Ephemeron] is the table for that. [New] takes any
// [pointerfunctions.Functions], for custom equality, copying and ownership.
//
// # Concurrency
//
// A Table is safe for concurrent use. Operations on one key are linearizable,
// with a death counting as a delete, and a write synchronizes before any read
// that sees it. Lookups write no shared memory, unless they pin an owned element.
// They wait for nothing, unless a counted element dies just as it is replaced.
//
// No lock is held while your code runs: loop bodies, callbacks, loaders, hooks
// and pointer functions may all use the table, panic or call [runtime.Goexit].
//
// # Ownership
//
// With [pointerfunctions.Functions.WithOwnership], Load and the other methods
// that return a value only lend it: it is relinquished when its entry goes or
// the table dies. [Table.Use], [Table.Compute] and iteration pin the entry while
// your function runs. [Table.Swap] and [Table.LoadAndDelete] give you a share
// to relinquish.
//
// # JSON
//
// A Table is written as a Go map is, or as a list of pairs if its keys don't
// allow that. To decode, make the table first; in a struct, keep it in a field of
// type *Table. A table with a weak side needs [Table.DecodeJSON], which hands you
// the references that keep the entries alive.
package maptable
