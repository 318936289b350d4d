package notification

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/nibs/nibs/foundation/internal/table"
	"github.com/nibs/nibs/internal/hold"
)

// A list has registrations in order of serial number. A reader's slice never
// changes, since writers only append beyond it or move to a new array. Removed
// registrations stay until they are the majority, so adding and removing take
// constant time on average.
type list struct {
	items atomic.Pointer[[]*registration]
	live  int // guarded by registry.mu
}

// listOf makes its list in one allocation, since most never get a second item.
func listOf(r *registration) *list {
	l := &struct {
		list
		slice []*registration
		array [1]*registration
	}{array: [1]*registration{r}}
	l.slice, l.live = l.array[:], 1
	l.items.Store(&l.slice)
	return &l.list
}

func (l *list) load() []*registration {
	if items := l.items.Load(); items != nil {
		return *items
	}
	return nil
}

func (l *list) add(r *registration) {
	l.items.Store(new(append(l.load(), r)))
	l.live++
}

// noteRemoval is called once for each item, after it is marked as removed.
func (l *list) noteRemoval() {
	l.live--
	if l.live == 0 {
		l.items.Store(nil)
	} else if items := l.load(); len(items) > 2*l.live {
		kept := make([]*registration, 0, l.live)
		for _, r := range items {
			if !r.removed() {
				kept = append(kept, r)
			}
		}
		l.items.Store(&kept)
	}
}

func search(items []*registration, serial uint64) (i int, found bool) {
	return slices.BinarySearchFunc(items, serial, func(r *registration, serial uint64) int {
		return cmp.Compare(r.token.serial, serial)
	})
}

// An index has a list for each key in use. Keys may collide, so its users check
// what they find.
type index struct {
	lists *table.Table[uint64, *list]
}

func newIndex() index {
	lists := new(table.Table[uint64, *list])
	lists.Init(table.Config[uint64, *list]{Name: "notification", Keys: hold.Strong[uint64](), Values: hold.Value[*list](), Unlisted: true})
	return index{lists}
}

func (x index) load(key uint64) []*registration {
	if l, ok := x.lists.Load(key); ok {
		return l.load()
	}
	return nil
}

func (x index) add(key uint64, r *registration) {
	if l, ok := x.lists.Load(key); ok {
		l.add(r)
	} else {
		x.lists.Store(key, listOf(r))
	}
}

func (x index) noteRemoval(key uint64) {
	l, _ := x.lists.Load(key)
	if l.noteRemoval(); l.live == 0 {
		x.lists.Delete(key)
	}
}
