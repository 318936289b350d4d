// Package coding turns collections into JSON and readable text, and JSON back
// into elements.
//
// An element is written while its iterator yields it, because an owned one is
// pinned only then. Decoding never touches a collection: it returns elements for
// the caller to check and then store, so bad input changes nothing.
//
// A parameter called name is the public package's, for messages, and self is the
// pointer to the collection, by which cycles are found.
package coding
