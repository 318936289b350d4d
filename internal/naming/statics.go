package naming

import (
	"reflect"
	"strconv"
)

// The linker lays out what a global's initializer points to, as in
// "var cache = &Cache{}", among the globals but without a name. Such a static is
// found by following pointers from the named ones.

// A static is a value among the globals, and the expression that reaches it.
type static struct {
	name string
	view view
}

// staticAt returns the global or unnamed static that covers address.
func (p *program) staticAt(address uint64) (static, bool) {
	if g, ok := p.globalAt(address); ok {
		return static{g.name, one(p.typeAt(g.typ), g.address)}, true
	}
	var queue []static
	for _, g := range p.globals {
		queue = append(queue, static{g.name, one(p.typeAt(g.typ), g.address)})
	}
	live := walk{program: p, memory: peek, table: blind}
	seen := map[uint64]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if s.view.covers(address) {
			return s, true
		}
		const mostWords = 512 // large arrays are tables of the runtime's, more often than not
		for i := range min(s.view.typ.size*s.view.count/wordSize, mostWords) {
			at := s.view.start + i*wordSize
			if target := live.word(at); !seen[target] && p.isUnnamedStatic(target) {
				name, l := s.part(p, at)
				if kind := l.typ.kind; kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Interface {
					seen[target] = true
					queue = append(queue, static{name, live.through(blind, l, at)})
				}
			}
		}
	}
	return static{}, false
}

func (p *program) isUnnamedStatic(address uint64) bool {
	if address < p.globals[0].address || address > p.globals[len(p.globals)-1].address {
		return false
	}
	_, named := p.globalAt(address)
	return !named
}

// part returns the expression for the word at address, and its leaf.
func (s static) part(p *program, address uint64) (string, leaf) {
	offset, size := address-s.view.start, s.view.typ.size
	l := p.descend(s.view.typ, offset%size)
	if s.view.role == elements {
		return s.name + "[" + strconv.FormatUint(offset/size, 10) + "]" + l.path, l
	}
	return s.name + l.path, l
}
