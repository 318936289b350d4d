// Package nibs has no code of its own. Its subdirectories give Go what Cocoa
// programmers had: weak collections that clean themselves, reference counts,
// blocks and dispatch queues.
//
// Start with one of these:
//
//   - [github.com/nibs/nibs/foundation/maptable]: maps with weak keys or values
//   - [github.com/nibs/nibs/foundation/hashtable]: weak sets, and interning
//   - [github.com/nibs/nibs/foundation/pointerarray]: weak lists
//   - [github.com/nibs/nibs/collector]: weak references and finalizers
//   - [github.com/nibs/nibs/collector/collectortest]: tests that find leaks
//   - [github.com/nibs/nibs/collector/arc]: objects that must die on time
//   - [github.com/nibs/nibs/dispatch]: serial and concurrent queues
package nibs
