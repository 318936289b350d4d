// Package pointerarray provides concurrent arrays whose elements can be weak.
//
// An array holds nils and duplicates, and counts them. When a weak element dies,
// its slot reads nil and keeps its index until [Array.Compact]. An array made by
// [SelfCompacting] closes such gaps by itself, which suits a list of observers:
//
//	observers := pointerarray.SelfCompacting(pointerfunctions.WeakInterface[Observer]())
//	observers.Append(view)
//	for observer := range observers.Values() {
//		observer.Changed()
//	}
//
// # Concurrency
//
// An Array is safe for concurrent use. A call that takes an index is atomic, and
// a write synchronizes before any read that sees it. But an index may be out of
// date as soon as you have it: where others insert or delete, go by value, with
// [Array.Remove] and [Array.Contains]. Reads take no lock and, unless they pin an
// owned element, write no shared memory.
//
// No lock is held while your code runs: loop bodies and pointer functions may
// use the array, panic or call [runtime.Goexit].
//
// # Costs
//
// Appending, and deleting the first or last element, take amortized constant
// time. Elements lie in pages of about a thousand, so growing never copies a large
// array, and inserting or deleting elsewhere copies only a page and the list of
// pages. Storage shrinks with the length, and an element is no longer reachable
// from the array once the call that deleted or overwrote it has returned.
//
// # Ownership
//
// With [pointerfunctions.Functions.WithOwnership], [Array.At] only lends an
// element: it is relinquished when it is deleted or overwritten, or the array
// dies. [Array.Use] and iteration pin it while your code runs. Pointer functions
// never see a nil, and padding is neither acquired nor relinquished.
package pointerarray
