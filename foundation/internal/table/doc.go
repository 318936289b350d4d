// Package table is the concurrent hash table under maptable and hashtable.
//
// # Layout
//
// The top bits of a hash choose a segment through a directory. A segment is a
// small open-addressed table with its own lock: groups of eight slots, each
// group with a control word of one tag byte per slot. A slot has a word for the
// key and one for the value. Each is a cell (see package hold) or, for a small
// scalar, the element itself; a string key takes two. The value needs no word if
// it is empty, or lives in the key's box or header.
//
// Segments are about √n in size, and the table grows, shrinks and is swept one
// segment at a time, so no call waits for the whole of a large table.
//
// # Readers
//
// Readers take no lock and write nothing. An entry is present exactly while its
// slot's tag is full: a writer fills a slot before it sets the tag, and clears
// the tag before the slot. Entries never move within a segment. A slot may be
// emptied and reused while it is read, so the segment counts removals, and a
// reader believes what it found only if that count is as it was before the tag
// was read.
//
// Directories are immutable. To resize, a writer copies a locked segment and
// publishes a new directory, after which the old segment is retired and never
// changes. A reader may finish on it: it shows a state that was current during
// the read. But death doesn't freeze, so a reader that finds a dead element
// believes it only if the slot is still current and unchanged.
//
// Most replacements are one store. Two kinds take several steps, during which the
// segment's count of steps is odd. A counted element can die between the writer's
// last check and its store, so a reader that finds one dead waits for that store.
// And an equal key can be a different one, so an iterator, which alone yields both
// words, waits rather than pair the old key with the new value.
//
// A retired segment records where each entry went. Iterators walk the directory
// that they began with and follow those records, so they meet every entry once
// without hashing or comparing it.
//
// # Writers
//
// Writers are optimistic. They look up the key as a reader does, prepare new
// cells, then lock the segment, check that what they saw still stands, and
// commit or look again. So no user code ever runs under a lock, and no lock
// needs a deferred unlock. Clear retires segments instead of emptying them: all
// in one step, unless the entries need attention.
//
// Lock order: segments by rising prefix, then storage.publishing or a header's
// lock, then the locks of package sweep.
//
// # Parts
//
// The type storage is untyped and moves cells. Table adds the types and the
// policies, and runs user code.
package table
