package coding

import (
	"fmt"
	"iter"
	"reflect"
)

const (
	maxShown = 100 // elements in one String, with those of nested collections
	maxRunes = 200 // in the text of one element
	omitted  = "..."
)

// FormatList returns "name[a b c]", with the elements as fmt prints those of a
// slice. It puts "..." for what is too long, and for a collection within itself.
func FormatList[T any](name string, self any, elements iter.Seq[T]) string {
	return format(name, self, false, withNoValues(elements), showKey)
}

// FormatSet is [FormatList], sorted.
func FormatSet[T any](name string, self any, members iter.Seq[T]) string {
	return format(name, self, true, withNoValues(members), showKey)
}

// FormatMap is [FormatSet] for "name[k:v l:w]".
func FormatMap[K, V any](name string, self any, entries iter.Seq2[K, V]) string {
	return format(name, self, true, entries, func(key K, value V) string { return show(key) + ":" + show(value) })
}

func format[K, V any](name string, self any, sorted bool, entries iter.Seq2[K, V], text func(K, V) string) string {
	n := enter(visit{collection: self})
	if n == nil {
		return name + "[" + omitted + "]"
	}
	defer n.leave()

	var s sheet
	complete := true
	for key, value := range entries {
		if complete = n.shown < maxShown; !complete {
			break
		}
		n.shown++
		s.begin(reflect.ValueOf(key))
		s.WriteString(text(key, value))
		s.end()
	}
	if sorted {
		s.sort()
	}
	if !complete {
		s.begin(reflect.Value{})
		s.WriteString(omitted)
		s.end()
	}
	return string(s.join(name+"[", ' ', "]"))
}

func showKey[T any](key T, _ struct{}) string { return show(key) }

// show prints v inside an array, where fmt follows no pointer: the target may be
// foreign, or changing.
func show[T any](v T) string {
	text := fmt.Sprint([1]T{v})
	text = text[1 : len(text)-1]
	if short := fmt.Sprintf("%.*s", maxRunes, text); len(short) < len(text) {
		return short + omitted
	}
	return text
}

func withNoValues[T any](keys iter.Seq[T]) iter.Seq2[T, struct{}] {
	return func(yield func(T, struct{}) bool) {
		keys(func(key T) bool { return yield(key, struct{}{}) })
	}
}
