// Package header holds the fields behind collector.Object: values that live
// inside the object they describe, so that they may point back at it.
//
// A header is a linked list of nodes, at most one for each ID. Readers walk it
// with atomic loads alone. Writers hold a lock chosen by the header's address.
// A node's ID and value never change, and an unlinked node keeps its next
// pointer, so a reader that stands on one still finds the rest of the list.
//
// Every node names the header that it was linked into. A header whose nodes
// name another one has been copied with its struct, and counts as empty.
package header

import (
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Header is the embeddable list. It has no exported methods, because they
// would be promoted to users' types.
type Header struct {
	first atomic.Pointer[Node]
}

func (*Header) embedsCollectorObject() {}

// Holder is satisfied by pointers to the types that embed a Header. The
// compiler names its method to those who forget to.
type Holder interface{ embedsCollectorObject() }

// An ID names one kind of value, such as the values of one table.
type ID uint64

var lastID atomic.Uint64

// NewID returns an ID that has never been used.
func NewID() ID { return ID(lastID.Add(1)) }

// A Node is the untyped part of a list element.
type Node struct {
	owner *Header // a real pointer, so that its address can't be reused under a copy
	id    ID
	next  atomic.Pointer[Node]
}

type valueNode[V any] struct {
	Node
	value V
}

// NewNode returns an unlinked node that holds value.
func NewNode[V any](value V) *Node { return &(&valueNode[V]{value: value}).Node }

// ValueOf returns the value of a node that NewNode[V] made.
func ValueOf[V any](n *Node) V { return (*valueNode[V])(unsafe.Pointer(n)).value }

// Find returns the node for id, or nil.
func Find(h *Header, id ID) *Node {
	for n := h.first.Load(); n != nil; n = n.next.Load() {
		if n.owner != h {
			h.first.CompareAndSwap(n, nil) // let go of the original's values
			break
		}
		if n.id == id {
			return n
		}
	}
	return nil
}

// Peek is the first step of Find, small enough to inline. Nil means "ask Find".
func Peek(h *Header, id ID) *Node {
	if n := h.first.Load(); n != nil && n.id == id && n.owner == h {
		return n
	}
	return nil
}

var locks [64]struct {
	sync.Mutex
	_ [56]byte // one to a cache line
}

// Set makes the unlinked node the one for id. A nil node removes it.
func Set(h *Header, id ID, node *Node) {
	lock := &locks[uint32(uintptr(unsafe.Pointer(h)))*0x9e3779b1>>26]
	lock.Lock()
	defer lock.Unlock()

	old := Find(h, id)
	link := &h.first
	rest := link.Load()
	if old != nil {
		for link.Load() != old {
			link = &link.Load().next
		}
		rest = old.next.Load()
	}
	if node != nil {
		node.owner, node.id = h, id
		node.next.Store(rest)
		rest = node
	}
	link.Store(rest)
}

// Offset returns where in a value of type t its Header lies. It fails if t
// embeds none, or reaches one only through a pointer.
func Offset(t reflect.Type) (offset uintptr, ok bool) {
	return promoted(t, func(f reflect.StructField) bool { return f.Anonymous && f.Type == reflect.TypeFor[Header]() })
}

// promoted finds the shallowest wanted field in t and the structs that it embeds,
// as Go does when it promotes a method.
func promoted(t reflect.Type, wanted func(reflect.StructField) bool) (offset uintptr, ok bool) {
	for queue := []reflect.StructField{{Type: t}}; len(queue) > 0; queue = queue[1:] {
		outer := queue[0]
		if outer.Type.Kind() != reflect.Struct {
			continue
		}
		for field := range outer.Type.Fields() {
			if field.Offset += outer.Offset; wanted(field) {
				return field.Offset, true
			} else if field.Anonymous {
				queue = append(queue, field)
			}
		}
	}
	return 0, false
}

// At returns the Header that lies at offset in object.
func At(object unsafe.Pointer, offset uintptr) *Header {
	return (*Header)(unsafe.Add(object, offset))
}
