package main

import (
	"sync"
	"sync/atomic"

	"github.com/nibs/nibs/foundation/maptable"
	"github.com/nibs/nibs/foundation/pointerfunctions"
)

// A leased value counts those who hold it.
type leased struct{ holders atomic.Int32 }

func (l *leased) acquire()    { l.holders.Add(1) }
func (l *leased) relinquish() { l.holders.Add(-1) }

func (l *leased) mustBeHeld() { expect("as least holders", min(int(l.holders.Load()), 1), 1) }

type owningTable = *maptable.Table[int, *leased]

func fullOwningTable(keys []int) owningTable {
	t := maptable.New(pointerfunctions.Strong[int](), pointerfunctions.Strong[*leased]().WithOwnership((*leased).acquire, (*leased).relinquish))
	each(keys, func(k int) { replaceOwned(t, k) })
	return t
}

func replaceOwned(t owningTable, key int) { t.Store(key, new(leased)) }
func useOwned(t owningTable, key int)     { t.Use(key, (*leased).mustBeHeld) }

// An owningMap needs its lock so that a reader acquires a value before a writer
// can relinquish it.
type owningMap struct {
	mu     sync.RWMutex
	values map[int]*leased
}

func fullOwningMap(keys []int) *owningMap {
	m := &owningMap{values: map[int]*leased{}}
	each(keys, m.replace)
	return m
}

func (m *owningMap) replace(key int) {
	fresh := new(leased)
	fresh.acquire()
	m.mu.Lock()
	old := m.values[key]
	m.values[key] = fresh
	m.mu.Unlock()
	if old != nil {
		old.relinquish()
	}
}

func (m *owningMap) use(key int) {
	m.mu.RLock()
	value := m.values[key]
	value.acquire()
	m.mu.RUnlock()
	defer value.relinquish()
	value.mustBeHeld()
}
