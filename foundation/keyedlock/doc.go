// Package keyedlock provides a lock for each key, with storage only for the keys
// that are held. With pointers as keys it is Objective-C's @synchronized.
//
//	var accounts keyedlock.Locks[string]
//
//	accounts.Do(id, func() { ... }) // alone among the callers with this id
//
// # Ownership
//
// Like @synchronized, and unlike [sync.Mutex], a lock belongs to the goroutine
// that took it and is re-entrant: the holder may take it again, and it is free
// after as many unlocks. Unlocking from another goroutine panics, so a lock can't
// be handed over; nor do the goroutines that a holder starts share its hold. A
// goroutine that ends without unlocking leaves the key locked. The tasks of a
// dispatch queue change goroutines, so a hold must end within its task.
//
// Waiters get a lock in order of arrival, and none starves: other goroutines can
// get ahead of the first only for as long as it takes to wake. An unlock
// synchronizes before the next lock of that key. Different keys never wait for
// each other's holders, but goroutines that take several must agree on an order,
// as with any locks.
package keyedlock
