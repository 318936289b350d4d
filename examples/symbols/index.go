package main

import (
	"go/ast"
	"iter"
	"strings"
	"sync/atomic"

	"github.com/nibs/nibs/foundation/maptable"
)

// A symbol is an interned name: identifiers that are spelled alike share one.
//
// It is the note on an identifier, so it must not point back into the syntax
// tree: a value that refers to its weak key keeps both alive. (For that, there
// is [maptable.Ephemeron].)
type symbol struct{ name string }

// An index attaches a symbol to each identifier, as if [ast.Ident] had a field for it.
type index struct {
	notes   table[*ast.Ident, *symbol]
	symbols table[string, *symbol]

	notesStored, symbolsStored atomic.Int64
}

func newWeakIndex() *index {
	return &index{
		notes:   maptable.WeakToStrong[ast.Ident, *symbol](), // An entry lasts as long as its identifier.
		symbols: maptable.StrongToWeak[string, symbol](),     // An entry lasts as long as its symbol.
	}
}

// annotate hangs a note on every identifier in file. It is safe for concurrent use.
func (x *index) annotate(file *ast.File) {
	for ident := range identifiers(file) {
		x.notesStored.Add(1)
		x.notes.Store(ident, x.intern(ident.Name))
	}
}

func (x *index) intern(name string) *symbol {
	if sym, ok := x.symbols.Load(name); ok {
		return sym
	}
	name = strings.Clone(name) // A substring would keep its whole source alive.
	sym, loaded := x.symbols.LoadOrStore(name, &symbol{name})
	if !loaded {
		x.symbolsStored.Add(1)
	}
	return sym
}

// uses reads back the notes of an annotated file and counts each symbol. The
// caller holds the tree, so none of its notes can have gone.
func (x *index) uses(file *ast.File) map[*symbol]int {
	uses := map[*symbol]int{}
	for ident := range identifiers(file) {
		sym, _ := x.notes.Load(ident)
		uses[sym]++
	}
	return uses
}

// identifiers leaves out the blank identifier and the dot of a dot import, which name nothing.
func identifiers(file *ast.File) iter.Seq[*ast.Ident] {
	return func(yield func(*ast.Ident) bool) {
		for node := range ast.Preorder(file) {
			ident, ok := node.(*ast.Ident)
			if ok && ident.Name != "_" && ident.Name != "." && !yield(ident) {
				return
			}
		}
	}
}
