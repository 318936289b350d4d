package naming

import (
	"cmp"
	"debug/dwarf"
	"math/bits"
	"reflect"
	"runtime"
	"slices"
	"sort"
	"sync"
)

const wordSize = bits.UintSize / 8

// Go's extensions of DWARF, from cmd/internal/dwarf.
const (
	attrKind          dwarf.Attr = 0x2900
	attrElem          dwarf.Attr = 0x2902
	attrRuntimeType   dwarf.Attr = 0x2904
	attrClosureOffset dwarf.Attr = 0x2907

	opAddr = 0x03
)

// A program is an index of the executable's DWARF. Its addresses are those of
// the running process. The zero program, that of a stripped executable, knows
// nothing.
type program struct {
	data         *dwarf.Data
	globals      []global // by address
	functions    map[uint64]function
	typesByName  map[string]dwarf.Offset
	runtimeTypes map[uint64]dwarf.Offset // by the address of the runtime's descriptor
	slide        uint64                  // what the loader added to the file's addresses
	locations    []byte                  // the section of location lists
	oldLocations bool                    // it has the format of DWARF 4

	types map[dwarf.Offset]*goType // those read so far
}

type global struct {
	name    string
	address uint64
	typ     dwarf.Offset
}

type function struct {
	entry    dwarf.Offset
	unitBase uint64 // in the file
}

var running = sync.OnceValue(func() *program {
	if p := load(); p != nil {
		return p
	}
	return new(program)
})

// load returns nil unless the executable has DWARF that describes this package.
func load() *program {
	file, err := openExecutable()
	if err != nil {
		return nil
	}
	defer file.Close()
	p := &program{
		functions:    map[uint64]function{},
		types:        map[dwarf.Offset]*goType{},
		typesByName:  map[string]dwarf.Offset{},
		runtimeTypes: map[uint64]dwarf.Offset{},
	}
	if p.data, err = file.dwarf(); err != nil || !p.index() {
		return nil
	}
	if p.locations = file.debugSection("loclists"); p.locations == nil {
		p.locations, p.oldLocations = file.debugSection("loc"), true
	}
	return p
}

// This function and the type uintptr have addresses that are known both in the
// file and in the process, and so show how far everything has moved.
func anchorFunction() {}

func (p *program) index() bool {
	anchorPC := reflect.ValueOf(anchorFunction).Pointer()
	anchorName := runtime.FuncForPC(anchorPC).Name()
	anchor := reflect.TypeFor[uintptr]()

	var unitBase, typeSlide uint64
	var anchored bool
	for r := p.data.Reader(); ; {
		e, err := r.Next()
		if err != nil {
			return false
		}
		if e == nil {
			break
		}
		name := attr[string](e, dwarf.AttrName)
		switch e.Tag {
		case dwarf.TagCompileUnit:
			unitBase = attr[uint64](e, dwarf.AttrLowpc)
			continue
		case dwarf.TagSubprogram:
			pc := attr[uint64](e, dwarf.AttrLowpc)
			if pc == 0 {
				break
			}
			p.functions[pc] = function{e.Offset, unitBase}
			if name == anchorName {
				p.slide, anchored = uint64(anchorPC)-pc, true
			}
		case dwarf.TagVariable:
			if at := attr[[]byte](e, dwarf.AttrLocation); len(at) == 1+wordSize && at[0] == opAddr {
				p.globals = append(p.globals, global{name, decodeWord(at[1:]), attr[dwarf.Offset](e, dwarf.AttrType)})
			}
		default:
			if e.Val(attrKind) == nil {
				break
			}
			p.typesByName[name] = e.Offset
			if at := attr[uint64](e, attrRuntimeType); at != 0 {
				p.runtimeTypes[at] = e.Offset
				if name == anchor.Name() {
					typeSlide = uint64(reflect.ValueOf(anchor).Pointer()) - at
				}
			}
		}
		r.SkipChildren()
	}

	p.functions, p.runtimeTypes = moved(p.functions, p.slide), moved(p.runtimeTypes, typeSlide)
	for i := range p.globals {
		p.globals[i].address += p.slide
	}
	slices.SortFunc(p.globals, func(a, b global) int { return cmp.Compare(a.address, b.address) })
	return anchored
}

func moved[V any](byAddress map[uint64]V, slide uint64) map[uint64]V {
	out := make(map[uint64]V, len(byAddress))
	for address, v := range byAddress {
		out[address+slide] = v
	}
	return out
}

// attr returns an attribute of e, or zero if it has none of that type.
func attr[T any](e *dwarf.Entry, a dwarf.Attr) T {
	v, _ := e.Val(a).(T)
	return v
}

// globalAt returns the variable that covers address.
func (p *program) globalAt(address uint64) (global, bool) {
	i := sort.Search(len(p.globals), func(i int) bool { return p.globals[i].address > address })
	// Variables of size zero share their neighbour's address.
	for last := i - 1; i > 0 && p.globals[i-1].address == p.globals[last].address; i-- {
		if g := p.globals[i-1]; address-g.address < p.typeAt(g.typ).size {
			return g, true
		}
	}
	return global{}, false
}

// tree returns the entry at offset, then all its descendants.
func (p *program) tree(offset dwarf.Offset) (entries []*dwarf.Entry) {
	r := p.data.Reader()
	r.Seek(offset)
	for depth := 0; depth > 0 || len(entries) == 0; {
		e, err := r.Next()
		switch {
		case e == nil || err != nil:
			return entries
		case e.Tag == 0:
			depth--
			continue
		case e.Children:
			depth++
		}
		entries = append(entries, e)
	}
	return entries
}
