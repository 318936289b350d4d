package heap

import (
	"bytes"
	"context"
	"fmt"
	"math"
)

const magic = "go1.7 heap dump\n"

// The kinds of record, as runtime/heapdump.go numbers them.
const (
	tagEnd = iota
	tagObject
	tagOtherRoot
	tagType
	tagGoroutine
	tagFrame
	tagParameters
	tagFinalizer
	tagItab
	tagThread
	tagStatistics
	tagQueuedFinalizer
	tagData
	tagBSS
	tagDefer
	tagPanic
	tagProfile
	tagSample
)

type parser struct {
	reader
	g             *Graph
	argumentBytes func(entry uint64) uint64
	stack         stack // of the goroutine being read
}

// parse checks all of dump, so that the graph can read it again without checks.
func parse(ctx context.Context, dump []byte, argumentBytes func(entry uint64) uint64) (*Graph, error) {
	if start := dump[:min(len(dump), len(magic))]; !bytes.HasPrefix([]byte(magic), start) {
		return nil, fmt.Errorf("%w: %q", errVersion, start)
	} else if len(start) < len(magic) {
		return nil, errTruncated
	}
	g := &Graph{dump: dump, pages: map[uint64]*page{}}
	p := parser{reader: reader{dump: dump, at: len(magic)}, g: g, argumentBytes: argumentBytes}
	p.parameters()
	for records := 0; p.err == nil; records++ {
		if records%(1<<16) == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		tag := p.number()
		if tag == tagEnd {
			break
		}
		p.record(tag)
	}
	if p.at != len(dump) {
		p.reject("early end")
	}
	if p.err != nil {
		return nil, p.err
	}
	p.stack.addGuesses(g)
	return g, nil
}

func (p *parser) parameters() {
	if p.number() != tagParameters {
		p.reject("no parameters")
	}
	p.g.bigEndian = p.number() != 0
	if p.g.wordSize = p.number(); p.g.wordSize != 4 && p.g.wordSize != 8 {
		p.reject("unknown pointer size")
	}
	p.skip(2)
	p.stack.argumentsAt = argumentsAt(string(p.bytes()), p.g.wordSize)
	p.bytes()
	p.skip(1)
}

func (p *parser) record(tag uint64) {
	switch tag {
	case tagObject:
		p.object()
	case tagData, tagBSS:
		p.globals()
	case tagGoroutine:
		p.goroutine()
	case tagFrame:
		p.frame()
	case tagDefer:
		p.skip(4)
		p.stackRoot(Root{Kind: Defer}, p.number())
		p.skip(2)
	case tagPanic:
		p.skip(3)
		p.stackRoot(Root{Kind: Panic}, p.number())
		p.skip(2)
	case tagFinalizer, tagQueuedFinalizer:
		object, function, code := p.number(), p.number(), p.number()
		p.skip(2)
		p.g.addRoot(&p.g.finalizers, Root{Kind: Finalizer, Call: Call{Entry: code}}, object)
		p.g.addRoot(&p.g.finalizers, Root{Kind: Finalizer, Call: Call{Entry: code}}, function)
	case tagOtherRoot:
		p.bytes()
		p.g.addRoot(&p.g.roots, Root{Kind: Unknown}, p.number())
	case tagType:
		p.skip(2)
		p.bytes()
		p.skip(1)
	case tagItab, tagSample:
		p.skip(2)
	case tagThread:
		p.skip(3)
	case tagStatistics:
		p.skip(24 + 256 + 1)
	case tagProfile:
		p.skip(2)
		for frames := p.number(); frames > 0 && p.err == nil; frames-- {
			p.bytes()
			p.bytes()
			p.skip(1)
		}
		p.skip(2)
	default:
		p.reject("unknown kind of record")
	}
}

// fieldOf reads the next pointer field, which must lie in contents.
func (p *parser) fieldOf(contents []byte) (offset uint64, ok bool) {
	if offset, ok = p.field(); ok && !p.g.holdsWord(contents, offset) {
		p.reject("field out of bounds")
		return 0, false
	}
	return offset, ok
}

func (p *parser) object() {
	address, at := p.number(), p.at
	contents := p.bytes()
	for more := true; more; {
		_, more = p.fieldOf(contents)
	}
	size := uint64(len(contents))
	if size < 8 || address == 0 || address+size < address || len(p.g.objects) == math.MaxInt32 {
		p.reject("impossible object")
	} else if p.err == nil && !p.g.add(address, size, at) {
		p.reject("object out of place")
	}
}

func (p *parser) globals() {
	address, contents := p.number(), p.bytes()
	for offset, ok := p.fieldOf(contents); ok; offset, ok = p.fieldOf(contents) {
		p.g.addRoot(&p.g.roots, Root{Kind: Global, Address: address + offset}, p.g.word(contents, offset))
	}
}

func (p *parser) goroutine() {
	p.stack.addGuesses(p.g)
	p.skip(2)
	p.stack = stack{argumentsAt: p.stack.argumentsAt, goroutine: p.number()}
	p.skip(5)
	p.bytes()
	p.stackRoot(Root{Kind: Goroutine}, p.number())
	p.skip(3)
}

func (p *parser) frame() {
	f := frame{bottom: p.number()}
	p.skip(2)
	f.contents = p.bytes()
	f.Entry, f.PC, f.Size = p.number(), p.number(), uint64(len(f.contents))
	p.skip(1)
	f.Function = string(p.bytes())
	f.argumentBytes = p.argumentBytes(f.Entry)
	index := p.stack.push(f)
	for offset, ok := p.field(); ok; offset, ok = p.field() {
		// The runtime lists no field outside a frame of compiled Go, but guesses
		// at others. A preempted frame has no map of its pointers at all.
		if p.g.holdsWord(f.contents, offset) && !p.stack.preempted(index) {
			p.stackRoot(p.stack.slot(index, offset), p.g.word(f.contents, offset))
		}
	}
}

func (p *parser) stackRoot(root Root, pointer uint64) {
	root.Goroutine = p.stack.goroutine
	if !p.g.addRoot(&p.g.roots, root, pointer) && pointer != 0 {
		p.stack.pointers = append(p.stack.pointers, pointer)
	}
}
