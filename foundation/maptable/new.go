package maptable

import (
	"fmt"
	"reflect"

	"github.com/nibs/nibs/foundation/internal/table"
	"github.com/nibs/nibs/foundation/pointerfunctions"
	"github.com/nibs/nibs/internal/header"
	"github.com/nibs/nibs/internal/hold"
)

// New returns an empty table that holds its keys and values as described. It
// panics if the keys can't be compared, or if a weak side has copy-in or
// ownership.
func New[K, V any](keys pointerfunctions.Functions[K], values pointerfunctions.Functions[V], options ...Option) *Table[K, V] {
	return build(table.Config[K, V]{Keys: hold.Policy[K](keys), Values: hold.Policy[V](values)}, options)
}

// StrongToStrong returns a table that behaves as a concurrent Go map.
func StrongToStrong[K comparable, V any](options ...Option) *Table[K, V] {
	return New(pointerfunctions.Strong[K](), pointerfunctions.Value[V](), options...)
}

// WeakToStrong returns a table whose entries last as long as their keys, which
// match by address. A value must not refer to its key: see [Ephemeron].
func WeakToStrong[K, V any](options ...Option) *Table[*K, V] {
	return New(pointerfunctions.Weak[K](), pointerfunctions.Value[V](), options...)
}

// StrongToWeak returns a table whose entries last as long as their values.
func StrongToWeak[K comparable, V any](options ...Option) *Table[K, *V] {
	return New(pointerfunctions.Strong[K](), pointerfunctions.Weak[V](), options...)
}

// WeakToWeak returns a table whose entries last until key or value dies.
func WeakToWeak[K, V any](options ...Option) *Table[*K, *V] {
	return New(pointerfunctions.Weak[K](), pointerfunctions.Weak[V](), options...)
}

// Ephemeron is [WeakToStrong] for values that may refer to their keys. It
// compiles only if Node embeds collector.Object; leave P to be inferred.
//
// Each value is kept inside its key, so a lookup does no hashing, but takes one
// step for each other ephemeron table that holds the key. When the table dies,
// its values leave the keys that live on. A value that refers to the table
// keeps it alive until that entry is deleted or its key dies. A copy of a Node
// is a new key with no entries.
func Ephemeron[Node, V any, P interface {
	*Node
	header.Holder
}](options ...Option) *Table[*Node, V] {
	return build(table.Config[*Node, V]{Keys: hold.Weakly[*Node]("maptable.Ephemeron"), Values: hold.Value[V](), Ephemeron: true}, options)
}

func build[K, V any](config table.Config[K, V], options []Option) *Table[K, V] {
	config.Name = "maptable"
	for _, option := range options {
		config.Capacity = max(config.Capacity, option.capacity)
		if option.onRemove == nil {
			continue
		}
		hook, ok := option.onRemove.(func(K, V, Cause))
		if !ok {
			panic(fmt.Sprintf("maptable: the removal hook is a %T; this table needs a %v", option.onRemove, reflect.TypeOf(hook)))
		}
		earlier := config.OnRemove
		config.OnRemove = func(key K, value V, cause table.Cause) {
			if earlier != nil {
				earlier(key, value, cause)
			}
			hook(key, value, Cause(cause))
		}
	}
	t := new(Table[K, V])
	t.engine.Init(config)
	return t
}
