package naming

import (
	"debug/dwarf"
	"reflect"
	"regexp"
	"strings"
)

// A goType is a type as DWARF describes it. Types refer to each other by offset,
// so that only those on a path are read.
type goType struct {
	name   string
	kind   reflect.Kind
	size   uint64
	elem   dwarf.Offset // of a pointer, array, slice, channel or map
	inner  dwarf.Offset // the runtime's representation of a channel, map or interface
	fields []field

	// A long path asks the same of a few types again and again.
	short    string
	lastLeaf *leaf
	lastAt   uint64
}

type field struct {
	name   string
	offset uint64
	typ    dwarf.Offset
}

// unknown has size zero, and so covers no address.
var unknown = new(goType)

func (p *program) typeAt(offset dwarf.Offset) *goType {
	if offset == 0 {
		return unknown
	}
	t := p.types[offset]
	if t == nil {
		t = p.readType(offset)
		p.types[offset] = t
	}
	return t
}

func (p *program) typeNamed(name string) *goType { return p.typeAt(p.typesByName[name]) }

// runtimeType returns the type whose descriptor is at address. Any other address
// gives unknown.
func (p *program) runtimeType(address uint64) *goType { return p.typeAt(p.runtimeTypes[address]) }

func (p *program) readType(offset dwarf.Offset) *goType {
	entries := p.tree(offset)
	if len(entries) == 0 {
		return unknown
	}
	e := entries[0]
	target := attr[dwarf.Offset](e, dwarf.AttrType)
	t := &goType{
		name: attr[string](e, dwarf.AttrName),
		kind: reflect.Kind(attr[int64](e, attrKind)), // the runtime numbers kinds as reflect does
		size: uint64(attr[int64](e, dwarf.AttrByteSize)),
		elem: attr[dwarf.Offset](e, attrElem),
	}
	switch e.Tag {
	case dwarf.TagTypedef:
		if t.kind == reflect.Invalid {
			return p.typeAt(target)
		}
		t.inner, t.size = target, p.typeAt(target).size
	case dwarf.TagPointerType:
		t.kind, t.size, t.elem = reflect.Pointer, wordSize, target
		if target == 0 {
			t.kind = reflect.UnsafePointer
		}
	case dwarf.TagArrayType:
		t.kind, t.elem = reflect.Array, target
	case dwarf.TagStructType:
		if t.kind == reflect.Invalid {
			t.kind = reflect.Struct
		}
		for _, member := range entries[1:] {
			t.fields = append(t.fields, field{
				attr[string](member, dwarf.AttrName),
				uint64(attr[int64](member, dwarf.AttrDataMemberLoc)),
				attr[dwarf.Offset](member, dwarf.AttrType),
			})
		}
	}
	return t
}

// member returns the offset and type of a field of t, which may be nested.
func (p *program) member(t *goType, names ...string) (offset uint64, _ *goType) {
	for _, name := range names {
		fields := t.fields
		t = unknown
		for _, f := range fields {
			if f.name == name {
				offset, t = offset+f.offset, p.typeAt(f.typ)
			}
		}
	}
	return offset, t
}

// arguments returns the bracketed type arguments of t, if it is an instance of
// the generic type with the given full name.
func (t *goType) arguments(generic string) (string, bool) {
	rest, ok := strings.CutPrefix(t.name, generic)
	return rest, ok && strings.HasPrefix(rest, "[")
}

// isTables reports whether t is the hash table's type of that name.
func (t *goType) isTables(name string) bool {
	rest, ok := strings.CutPrefix(t.name, tablePackage)
	return ok && rest == name
}

// isDirect reports whether an interface holds a t in its own data word.
func (p *program) isDirect(t *goType) bool {
	if t.size != wordSize {
		return false
	}
	switch leaf := p.descend(t, 0); leaf.typ.kind {
	case reflect.Pointer, reflect.UnsafePointer, reflect.Chan, reflect.Map, reflect.Func:
		return true
	}
	return false
}

func (p *program) alignment(t *goType) uint64 {
	align := uint64(1)
	switch {
	case strings.HasSuffix(t.name, "/atomic.align64"):
		return 8
	case t.kind == reflect.Array:
		return p.alignment(p.typeAt(t.elem))
	case t.kind == reflect.Complex64:
		return 4
	case t.kind != reflect.Struct:
		return max(min(t.size, wordSize), align)
	}
	for _, f := range t.fields {
		align = max(align, p.alignment(p.typeAt(f.typ)))
	}
	return align
}

func (t *goType) shortName() string {
	if t.short == "" {
		t.short = short(t.name)
	}
	return t.short
}

var directories = regexp.MustCompile(`(?:[\w.~%-]+/)+`)

// short drops the directories from the import paths in a name.
func short(name string) string {
	if !strings.Contains(name, "/") {
		return name
	}
	return directories.ReplaceAllString(name, "")
}
