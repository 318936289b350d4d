package coding

import (
	"encoding/json"
	"errors"
	"iter"
	"reflect"
	"slices"
)

// MarshalList returns a JSON array of the elements, in their order.
func MarshalList[T any](name string, self any, elements iter.Seq[T]) ([]byte, error) {
	return marshal(name, self, list, withNoValues(elements))
}

// MarshalUnpinned is a quicker [MarshalList] for elements that stay valid after
// their turn: it encodes them all in one call.
func MarshalUnpinned[T any](name string, self any, elements iter.Seq[T]) ([]byte, error) {
	if isPlainInteger[T]() { // a slice of bytes would be written as a string
		return marshalIntegers(elements, false), nil
	}
	nested, err := MarshalList(name, self, slices.Values([][]T{slices.AppendSeq([]T{}, elements)}))
	if err != nil {
		return nil, err
	}
	return nested[1 : len(nested)-1], nil
}

// MarshalSet returns a sorted JSON array: numbers and strings by value, and
// other members by their JSON.
func MarshalSet[T any](name string, self any, members iter.Seq[T]) ([]byte, error) {
	if isPlainInteger[T]() {
		return marshalIntegers(members, true), nil
	}
	return marshal(name, self, set, withNoValues(members))
}

// MarshalMap returns the JSON object that a Go map would give or, if K can't
// name a member of one, an array of [key, value] sorted as in [MarshalSet].
func MarshalMap[K, V any](name string, self any, entries iter.Seq2[K, V]) ([]byte, error) {
	if namesMembers[K]() {
		return marshal(name, self, object, entries)
	}
	return marshal(name, self, pairs, entries)
}

type shape uint8

const (
	list shape = iota
	set
	pairs
	object
)

type cycleError struct{ name string }

func (e cycleError) Error() string {
	return e.name + `: the collection contains itself, or is nested too deeply for JSON; tag the field that points back with json:"-"`
}

func marshal[K, V any](name string, self any, as shape, entries iter.Seq2[K, V]) ([]byte, error) {
	n := enter(visit{collection: self, asJSON: true})
	if n == nil {
		return nil, cycleError{name}
	}
	defer n.leave()

	w := &entryWriter[K, V]{shape: as}
	w.encoder = json.NewEncoder(&w.sheet)
	w.encoder.SetEscapeHTML(false) // the caller's encoder escapes our output if it is set to
	for w.key, w.value = range entries {
		if w.writeEntry(); w.err != nil {
			if cycle, ok := errors.AsType[cycleError](w.err); ok {
				return nil, cycle // without a wrapper for each level
			}
			return nil, w.err
		}
	}
	if as != list {
		w.sort()
	}
	if as == object {
		return w.join("{", ',', "}"), nil
	}
	return w.join("[", ',', "]"), nil
}

// An entryWriter encodes through pointers to its own fields, which allocates
// nothing and finds the methods that have pointer receivers.
type entryWriter[K, V any] struct {
	sheet
	shape   shape
	encoder *json.Encoder
	err     error

	key   K
	name  string // of key, in an object
	value V
}

func (w *entryWriter[K, V]) writeEntry() {
	key := reflect.ValueOf(&w.key).Elem()
	switch w.shape {
	case list, set:
		w.begin(key)
		w.encode(&w.key)
	case pairs:
		w.begin(key)
		w.WriteByte('[')
		w.encode(&w.key)
		w.WriteByte(',')
		w.encode(&w.value)
		w.WriteByte(']')
	case object:
		w.name, w.err = nameOf(key)
		w.begin(reflect.ValueOf(&w.name).Elem())
		w.encode(&w.name)
		w.WriteByte(':')
		w.encode(&w.value)
	}
	w.end()
}

func (w *entryWriter[K, V]) encode(pointer any) {
	if w.err != nil {
		return
	}
	if w.err = w.encoder.Encode(pointer); w.err == nil {
		w.Truncate(w.Len() - len("\n"))
	}
}
