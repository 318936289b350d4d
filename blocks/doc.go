// Package blocks adds to Go's closures what Cocoa's blocks have and they lack.
//
// A closure shares the variables that it captures. [Capture] gives it a snapshot
// instead, a [Cell] makes the sharing safe across queues, and [Weak] keeps a
// callback from keeping its object alive.
//
// A [Block] is a closure with an identity and a reference count. It can be compared
// and held weakly, and it retains the counted objects that it captures until its
// last release.
//
// An [Enumerator] runs a function over a slice or over any collection's iterator:
// forwards or in reverse, one element at a time or concurrently.
//
//	i, word, ok := blocks.Slice(words).Reverse().First(isPalindrome)
//	keys, _ := blocks.Seq2(table.All()).Concurrent().Matches(isStale)
package blocks
