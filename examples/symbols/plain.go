package main

import (
	"go/ast"
	"sync"
)

// table is the part of a maptable.Table that an index uses, so that -plain can
// put a built-in map in its place.
type table[K comparable, V any] interface {
	Load(key K) (value V, ok bool)
	Store(key K, value V)
	LoadOrStore(key K, value V) (actual V, loaded bool)
	Len() int
}

func newPlainIndex() *index {
	return &index{
		notes:   &plainMap[*ast.Ident, *symbol]{entries: map[*ast.Ident]*symbol{}},
		symbols: &plainMap[string, *symbol]{entries: map[string]*symbol{}},
	}
}

type plainMap[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]V
}

func (m *plainMap[K, V]) Load(key K) (V, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	value, ok := m.entries[key]
	return value, ok
}

func (m *plainMap[K, V]) Store(key K, value V) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.entries[key] = value
}

func (m *plainMap[K, V]) LoadOrStore(key K, value V) (V, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if old, ok := m.entries[key]; ok {
		return old, true
	}
	m.entries[key] = value
	return value, false
}

func (m *plainMap[K, V]) Len() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.entries)
}
