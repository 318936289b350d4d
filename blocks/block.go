package blocks

import (
	"fmt"
	"reflect"

	"github.com/nibs/nibs/collector/arc"
)

// A Block is a function of type F with an identity and a reference count. Make one
// with [NewBlock]. It is safe for concurrent use by those who hold a count.
//
// A *Block is a counted object like any other: it can be compared, autoreleased,
// kept in an [arc.Slot], captured by another block and held weakly. Weak references
// read nil from its last release; call through one with [arc.LoadRetained].
//
// A queue takes no count, so a task that calls a block needs one of its own:
//
//	held := b.Copy()
//	q.Async(func() { defer held.Release(); held.Func()() })
type Block[F any] struct {
	arc.Object
	fn       F
	captures []arc.Counted
}

// NewBlock returns a block for fn, with a count of 1. It panics unless fn is a
// function that is not nil.
//
// Go can't tell what a closure captures, so list the counted objects that fn uses.
// The block retains them until its last release, and ignores nil ones. Leave out
// those that fn holds weakly.
func NewBlock[F any](fn F, captures ...arc.Counted) *Block[F] {
	if t := reflect.TypeFor[F](); t.Kind() != reflect.Func {
		panic(fmt.Sprintf("blocks: NewBlock is given a value of type %v; give a function", t))
	}
	mustBeGiven("NewBlock", !reflect.ValueOf(fn).IsNil())

	retained := make([]arc.Counted, 0, len(captures))
	defer func() { releaseAll(retained) }() // if a capture turns out to be dead
	for _, capture := range captures {
		if v := reflect.ValueOf(capture); v.IsValid() && !v.IsZero() {
			arc.Retain(capture)
			retained = append(retained, capture)
		}
	}
	b := arc.New[Block[F]]()
	b.fn, b.captures, retained = fn, retained, nil
	return b
}

// Copy returns b itself, counted once more. The copy of nil is nil.
func (b *Block[F]) Copy() *Block[F] {
	arc.Retain(b)
	return b
}

// Release gives up one count. The last lets go of the function and releases the
// captures. Releasing nil does nothing.
func (b *Block[F]) Release() { arc.Release(b) }

// Func returns the function, to be called while the caller holds a count of b. It
// panics if b is nil or has had its last release.
func (b *Block[F]) Func() F {
	if b == nil {
		panic("blocks: Func of a nil Block; check for nil first")
	}
	if arc.Count(b) == 0 {
		panic(fmt.Sprintf("blocks: Func of a %T that is dead or was not made by NewBlock; keep a Copy for as long as it is used", b))
	}
	return b.fn
}

// Dealloc is for the last release to call.
func (b *Block[F]) Dealloc() {
	if arc.Count(b) > 0 {
		panic("blocks: Block.Dealloc is called directly; call Release instead")
	}
	var none F
	captures := b.captures
	b.fn, b.captures = none, nil
	releaseAll(captures)
}

// releaseAll goes on past a Dealloc that panics or exits.
func releaseAll(objects []arc.Counted) {
	for _, object := range objects {
		defer arc.Release(object)
	}
}
