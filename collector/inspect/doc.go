// Package inspect says why an object is still alive, in a running program.
//
// [PathTo] gives the shortest chain of pointers from a root to an object,
// [ReferrersOf] says what points at it, and [RetainedBy] how much it alone keeps
// alive. Answers print as text, and chains also as Graphviz DOT. [Collections]
// lists the live collections. In a test, use package collectortest.
//
// A question takes a [collector.Weak], so asking doesn't keep the object alive,
// and neither does keeping the answer. An object that is gone gives [ErrFreed].
//
// # Cost
//
// A question collects exhaustively, and then stops the world while the runtime
// writes the whole heap to a file. On two cores, that pause was 0.1 s for a
// million objects of 32 bytes, and a path took 0.35 s in all. Time, memory and
// the file grow in step with the heap. A context can end a question before or
// after the pause, but not during it.
//
// Questions may be asked from any goroutine, except in a finalizer or other
// background hook, and take turns.
//
// The dump holds all the process's secrets. It goes to a file in [os.TempDir]
// that no other process can open by name, and that is gone when the question
// ends or the process dies. Answers hold names, addresses and sizes, never
// contents. A full disk gives an error. Platforms other than Unix and Windows
// give [errors.ErrUnsupported].
//
// # Names
//
// Globals, variables, types and fields are named from the executable's symbols
// and DWARF. Plain go test and go run strip those; a chain then has the kind of
// its root, a frame's function and line, and each object's size.
//
// The dump leaves out two sorts of root. For a variable that is live only through
// a pointer to it, the answer names a likely frame and says "probably". For the
// function and argument of a [runtime.AddCleanup], it says "root unknown" and
// starts at the topmost holder.
//
// # Leaks and live collections
//
// [Leaks] finds the entries, associations and counted objects that keep
// themselves alive. [Collections] lists the live collections, without a dump.
package inspect
