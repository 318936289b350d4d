package main

import (
	"runtime"
	"time"
)

// These workloads find the slowest single call on a table.

// worstInsert fills a table.
func worstInsert[K, V any](m *meter, s subject[K, V], size int) {
	onNewEntries(m, s, size, func(keys []K, values []V) func() {
		t := s.newTable()
		return func() {
			for i := range keys {
				m.timeCall(func() { t.storeEach(keys[i:i+1], values[i:]) })
			}
		}
	})
}

// worstDelete empties a table.
func worstDelete[K, V any](m *meter, s subject[K, V], size int) {
	onNewEntries(m, s, size, func(keys []K, values []V) func() {
		t := s.tableOf(keys, values)
		return func() {
			for i := range keys {
				m.timeCall(func() { t.deleteEach(keys[i : i+1]) })
			}
		}
	})
}

// worstWhileSwept reads and overwrites a few entries while all the others die and go.
func worstWhileSwept[K, V any](m *meter, s subject[K, V], size int) {
	for m.more() {
		keys, values := s.entries(size)
		t := s.tableOf(keys, values)
		kept := min(size, 1000)
		clear(keys[kept:])
		swept := make(chan struct{})
		go func() {
			defer close(swept)
			for t.Len() > kept {
				runtime.GC()
				time.Sleep(100 * time.Millisecond) // a pace that lets cleanups keep up
			}
		}()
		m.time(func() (ops int) {
			for ; ops == 0 || !isClosed(swept); ops++ {
				key := keys[ops%kept:][:1]
				m.timeCall(func() { expectHits(t, key, 1) })
				m.timeCall(func() { t.storeEach(key, values[(ops+1)%size:]) })
			}
			return ops
		})
	}
}
