package notification

import (
	"reflect"
	"unsafe"

	"github.com/nibs/nibs/internal/census"
	"github.com/nibs/nibs/internal/handle"
	"github.com/nibs/nibs/internal/hold"
)

func (g *registry) list() {
	if census.Wanted() {
		handlers := census.Side{Type: reflect.TypeFor[func(Note[any])](), Kind: hold.Direct}
		g.record = census.Add(g, census.Shape{Package: "notification", Keys: census.SideOf(weakly), Values: handlers})
	}
}

// Ties implements census.Tier: a handler is tied to its observer. With a sender
// it is not, since the sender's death would free them both.
func (*registry) Ties(m handle.Memory, at uintptr, _ census.Shape, yield func(census.Tie)) {
	const wordSize = unsafe.Sizeof(at)
	var (
		g *registry
		r *registration
	)
	items := m(at + unsafe.Offsetof(g.all) + unsafe.Offsetof(g.all.items))
	for i := range m(items + wordSize) {
		item := m(m(items) + i*wordSize)
		if m(item+unsafe.Offsetof(r.sender)+unsafe.Offsetof(r.sender.cell)) != 0 {
			continue
		}
		cell := m(item + unsafe.Offsetof(r.observer) + unsafe.Offsetof(r.observer.cell))
		if observer, counted := weakly.Kind().TargetIn(m, cell); observer != 0 {
			yield(census.Tie{Key: observer, Counted: counted, Value: item + unsafe.Offsetof(r.handler), Size: wordSize})
		}
	}
}
