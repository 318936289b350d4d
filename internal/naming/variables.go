package naming

import (
	"debug/dwarf"
	"encoding/binary"
	"strings"
)

// A variable is a local or captured variable, seen from one of its words.
type variable struct {
	name   string
	typ    *goType
	offset uint64 // of the word
}

func (p *program) variableOf(e *dwarf.Entry, offset uint64) variable {
	if origin := attr[dwarf.Offset](e, dwarf.AttrAbstractOrigin); origin != 0 {
		if entries := p.tree(origin); len(entries) > 0 {
			e = entries[0]
		}
	}
	// The compiler calls the pointer to a variable that escaped "&name".
	name := strings.TrimPrefix(attr[string](e, dwarf.AttrName), "&")
	return variable{name, p.typeAt(attr[dwarf.Offset](e, dwarf.AttrType)), offset}
}

func (p *program) entriesOf(entryPC uint64) []*dwarf.Entry {
	if f, ok := p.functions[entryPC]; ok {
		return p.tree(f.entry)
	}
	return nil
}

// captured returns the variable at offset in a closure of the function at entryPC.
func (p *program) captured(entryPC, offset uint64) (variable, bool) {
	for _, e := range p.entriesOf(entryPC) {
		if start := uint64(attr[int64](e, attrClosureOffset)); start != 0 {
			if v := p.variableOf(e, offset-start); v.offset < v.typ.size {
				return v, true
			}
		}
	}
	return variable{}, false
}

// local returns the variable that is at the given distance from the top of a
// frame, while the function at entryPC is at pc. Arguments lie above the top.
func (p *program) local(entryPC, pc uint64, distance int64) (variable, bool) {
	for _, e := range p.entriesOf(entryPC) {
		var location []byte
		switch at := e.Val(dwarf.AttrLocation).(type) {
		case []byte:
			location = at
		case int64:
			location = p.locationAt(at, entryPC, pc)
		}
		if offset, ok := findInLocation(location, distance); ok {
			if v := p.variableOf(e, offset); v.offset < v.typ.size {
				return v, true
			}
		}
	}
	return variable{}, false
}

// locationAt returns the expression that a location list has for pc, or nil. It
// knows only the entries that Go's compiler writes.
func (p *program) locationAt(list int64, entryPC, pc uint64) []byte {
	const baseAddressIndex, offsetPair = 1, 4
	in := input(p.locations)
	in.take(uint64(list))
	base := entryPC
	if p.oldLocations {
		base = p.functions[entryPC].unitBase + p.slide
	}
	for len(in) > 0 {
		var begin, end, size uint64
		if p.oldLocations {
			if begin, end = in.word(), in.word(); begin == 0 && end == 0 {
				return nil
			}
			if begin == uint64(^uintptr(0)) {
				base = end + p.slide
				continue
			}
			size = uint64(binary.NativeEndian.Uint16(in.padded(2)))
		} else {
			switch in.padded(1)[0] {
			case baseAddressIndex:
				in.unsigned() // always the function's entry
				continue
			case offsetPair:
				begin, end, size = in.unsigned(), in.unsigned(), in.unsigned()
			default:
				return nil
			}
		}
		if location := in.take(size); base+begin <= pc && pc < base+end {
			return location
		}
	}
	return nil
}

// findInLocation returns the offset in a variable of the stack word at distance
// from the frame's top. The caller checks it against the variable's size.
func findInLocation(in input, distance int64) (offset uint64, ok bool) {
	const opReg0, opReg31, opRegx, opFrameOffset, opPiece, opFrameTop = 0x50, 0x6f, 0x90, 0x91, 0x93, 0x9c
	var start int64 // of the current piece, if it is on the stack
	var onStack bool
	for len(in) > 0 {
		switch op := in.padded(1)[0]; {
		case op == opFrameTop:
			start, onStack = 0, true
		case op == opFrameOffset:
			start, onStack = in.signed(), true
		case op == opPiece:
			size := in.unsigned()
			if within := uint64(distance - start); onStack && within < size {
				return offset + within, true
			}
			offset, onStack = offset+size, false
		case op == opRegx:
			in.unsigned()
		case op < opReg0 || op > opReg31:
			return 0, false
		}
	}
	return uint64(distance - start), onStack && distance >= start
}

// An input is DWARF that is yet to be read. Past its end it reads zeros.
type input []byte

func (in *input) take(n uint64) []byte {
	n = min(n, uint64(len(*in)))
	taken := (*in)[:n]
	*in = (*in)[n:]
	return taken
}

func (in *input) padded(n uint64) []byte {
	b := make([]byte, n)
	copy(b, in.take(n))
	return b
}

func (in *input) word() uint64 { return decodeWord(in.padded(wordSize)) }

func (in *input) unsigned() uint64 {
	v, n := binary.Uvarint(*in)
	in.take(uint64(max(n, 1)))
	return v
}

func (in *input) signed() int64 {
	before := len(*in)
	v := in.unsigned()
	unused := max(64-7*(before-len(*in)), 0)
	return int64(v) << unused >> unused
}
