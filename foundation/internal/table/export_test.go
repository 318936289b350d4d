package table

import (
	"errors"
	"reflect"
	"slices"

	"github.com/nibs/nibs/internal/sweep"
)

// EngineOf returns the engine of a public collection.
func EngineOf[K, V any](collection any) *Table[K, V] {
	field := reflect.ValueOf(collection).Elem().FieldByName("engine")
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Interface().(*Table[K, V])
}

// UseConstantHash makes all keys collide. Call it before the first use.
func (t *Table[K, V]) UseConstantHash() { t.spread = 0 }

// Slots returns how many slots the table has, full or not.
func (s *storage) Slots() (n int) {
	for seg := range s.dir.Load().all {
		n += seg.size()
	}
	return n
}

// Audit checks the invariants of the directory and its segments.
func (s *storage) Audit() error {
	dir := s.dir.Load()
	segments := slices.Collect(dir.all)
	for _, seg := range segments {
		seg.mu.Lock()
	}
	current := dir == s.dir.Load()
	var err error
	if current {
		err = s.auditLocked(dir, segments)
	}
	for _, seg := range segments {
		seg.mu.Unlock()
	}
	if !current { // the sweeper has resized it
		return s.Audit()
	}
	return err
}

type findings []error

func (f *findings) expect(ok bool, invariant string) {
	if !ok && len(*f) < 5 {
		*f = append(*f, errors.New("broken invariant: "+invariant))
	}
}

func (s *storage) auditLocked(dir *directory, segments []*segment) error {
	var f findings
	var covered uint64
	var live, depth int
	for _, seg := range segments {
		f.expect(uint64(seg.prefix) == covered, "segments tile the prefixes")
		run := dir.segments[dir.place(covered):][:dir.place(seg.span())]
		f.expect(!slices.ContainsFunc(run, func(other *segment) bool { return other != seg }), "a segment fills its run")
		covered += seg.span()
		live, depth = live+int(seg.live), max(depth, int(seg.depth))
		seg.audit(&f)
	}
	f.expect(covered == prefixes, "segments cover every prefix")
	f.expect(len(dir.segments) == 1<<depth, "the directory is no longer than it need be")
	f.expect(live == s.count.load(), "the count is the number of full slots")
	return errors.Join(f...)
}

func (s *segment) audit(f *findings) {
	var live, young, empty int
	for index := range s.size() {
		tag, c := s.tag(index), s.slot(index).load(s.layout)
		if tag < tagFull {
			f.expect((c.key == nil || s.layout&scalarKey != 0) && (c.value == nil || s.layout&cellValue == 0), "a vacant slot holds nothing")
			if tag == tagEmpty {
				empty++
			}
			continue
		}
		live++
		m := s.marks[index]
		if m.age() != sweep.Old {
			young++
		}
		f.expect(c.present(), "a full slot has both cells")
		f.expect(uint64(m.hash()>>32)&^(s.span()-1) == uint64(s.prefix), "an entry has its segment's prefix")
		for group, step := s.home(m.hash()), 1; group != groupOf(index) && step <= len(s.controls); group, step = s.next(group, step), step+1 {
			f.expect(!s.control(group).hasEmpty(), "no search ends short of an entry")
		}
	}
	f.expect(s.heirs == nil, "a current segment has no heirs")
	f.expect(live == int(s.live), "live counts the full slots")
	f.expect(young == int(s.young), "young counts the young entries")
	f.expect(0 <= s.room && int(s.room) < empty, "filling the room leaves an empty slot")
}
