package maptable_test

import (
	"bytes"
	"errors"
	"hash/maphash"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/maptable"
	pf "github.com/nibs/nibs/foundation/pointerfunctions"
)

// pausedLoad starts LoadOrCompute and returns once its loader runs. The function
// that it returns lets the loader end with value and err, and waits for the call.
func pausedLoad[K, V any](table *maptable.Table[K, V], key K, value V, err error) (finish func()) {
	loading, resume := make(chan struct{}), make(chan struct{})
	var call sync.WaitGroup
	call.Go(func() {
		_, _ = table.LoadOrCompute(key, func() (V, error) { close(loading); <-resume; return value, err })
	})
	<-loading
	return sync.OnceFunc(func() { close(resume); call.Wait() })
}

func TestDeleteWinsWhenTheLoaderLandsInTheMiddleOfIt(t *testing.T) {
	var countdown atomic.Int32
	var finish func()
	hash := func(_ maphash.Seed, key int) uint64 {
		if countdown.Add(-1) == 0 {
			finish()
		}
		return uint64(key)
	}
	table := maptable.New(pf.Strong[int]().WithEquality(hash, func(a, b int) bool { return a == b }), pf.Value[string]())
	for nth, landed := int32(1), true; landed; nth++ { // at each of Delete's hashes in turn
		finish = pausedLoad(table, 1, "stale", nil)
		countdown.Store(nth)
		table.Delete(1)
		landed = countdown.Swap(0) <= 0
		finish()
		assert.False(t, found(table.Load(1)), "hash %d", nth)
	}
}

func TestALoadersKeyIsPinnedWhileCompared(t *testing.T) {
	shares := map[*node]*atomic.Int32{}
	first, second := newNode(1), newNode(1)
	shares[first], shares[second] = new(atomic.Int32), new(atomic.Int32)
	var armed atomic.Bool
	var finish func()
	equal := func(held, key *node) bool {
		if armed.CompareAndSwap(true, false) {
			finish()
			assert.Positive(t, shares[held].Load())
		}
		return sameID(held, key)
	}
	keys := pf.Strong[*node]().WithEquality(hashID, equal).
		WithOwnership(func(n *node) { shares[n].Add(1) }, func(n *node) { shares[n].Add(-1) })
	table := maptable.New(keys, pf.Value[int]())
	finish = pausedLoad(table, first, 0, errors.New("no value"))

	armed.Store(true)
	table.Store(second, 1)
	assert.False(t, armed.Load(), "the keys were never compared")
	assert.Zero(t, shares[first].Load())
	runtime.KeepAlive(table)
}

func TestComputeCopiesAReusedBufferOnEachAttempt(t *testing.T) {
	table := maptable.New(pf.Strong[int](), pf.Value[[]byte]().WithCopyIn(bytes.Clone))
	table.Store(1, []byte{0})
	interfere := sync.OnceFunc(func() { table.Store(1, []byte{10}) })
	scratch := make([]byte, 1)
	table.Compute(1, func(old []byte, _ bool) ([]byte, maptable.Op) {
		scratch[0] = old[0] + 1
		interfere()
		return scratch, maptable.Store
	})
	assert.Equal(t, []byte{11}, value(table.Load(1)))
}

func TestDroppedTableRelinquishesThoughAcquireRefersToIt(t *testing.T) {
	var relinquished atomic.Int32
	func() {
		var table *maptable.Table[int, int]
		values := pf.Value[int]().WithOwnership(func(int) { table.Len() }, func(int) { relinquished.Add(1) })
		table = maptable.New(pf.Strong[int](), values)
		table.Store(1, 1)
	}()
	collector.CollectExhaustively()
	assert.EqualValues(t, 1, relinquished.Load())
}

func TestARetryThatMissesForgetsTheValueItSaw(t *testing.T) {
	table, key := maptable.Ephemeron[node, int](), newNode(1)
	var done atomic.Bool
	var clearer sync.WaitGroup
	defer clearer.Wait()
	defer done.Store(true)
	clearer.Go(func() {
		for !done.Load() {
			table.Store(key, 7)
			table.Clear()
		}
	})
	for range 50_000 {
		table.Compute(key, func(old int, loaded bool) (int, maptable.Op) {
			assert.Equal(t, loaded, old == 7)
			return 7, maptable.Store
		})
	}
}

func TestLoadOrComputeNeverReturnsWhatItRelinquished(t *testing.T) {
	adopted := pf.Strong[*node]().WithOwnership(nil, func(n *node) { n.link = "closed" })
	table := maptable.New(pf.Strong[int](), adopted)
	invalidate := sync.OnceFunc(func() { table.Delete(1) })
	var made []*node
	got, err := table.LoadOrCompute(1, func() (*node, error) {
		invalidate()
		made = append(made, newNode(len(made)))
		return made[len(made)-1], nil
	})
	assert.NoError(t, err)
	assert.Equal(t, "closed", made[0].link)
	assert.Same(t, made[1], got)
	assert.Nil(t, got.link)
	table.Clear()

	assert.Panics(t, func() { _, _ = maptable.New(adopted, pf.Value[int]()).LoadOrCompute(newNode(1), nil) })
}

// Store replaces the key too, and a key can differ from its equal.
func TestIterationPairsEachValueWithTheKeyStoredWithIt(t *testing.T) {
	for name, keys := range map[string]pf.Functions[*node]{
		"strong": pf.Value[*node]().WithEquality(hashID, sameID),
		"weak":   weakByID(),
		"owned":  pf.Value[*node]().WithEquality(hashID, sameID).WithOwnership(func(*node) {}, func(*node) {}),
	} {
		table, twins := maptable.New(keys, pf.Value[int]()), []*node{newNode(1), newNode(1)}
		var done atomic.Bool
		go func() {
			defer done.Store(true)
			for i := range 30_000 {
				table.Store(twins[i%2], i%2)
			}
		}()
		var mismatches int
		for !done.Load() {
			for key, i := range table.All() {
				if key != twins[i] {
					mismatches++
				}
			}
		}
		assert.Zero(t, mismatches, name)
	}
}

func TestAWaiterNeverGetsAValueThatWasDeletedAfterItWasStored(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var table *maptable.Table[int, string]
		var deleted atomic.Bool
		hash := func(_ maphash.Seed, key int) uint64 {
			if table.Len() == 1 && !deleted.Swap(true) { // the loader has stored, and not yet landed
				table.Delete(key)
			}
			return uint64(key)
		}
		table = maptable.New(pf.Strong[int]().WithEquality(hash, func(a, b int) bool { return a == b }), pf.Value[string]())
		finish, got := pausedLoad(table, 1, "deleted", nil), make(chan string)
		go func() { got <- value(table.LoadOrCompute(1, func() (string, error) { return "fresh", nil })) }()
		synctest.Wait()
		finish()
		assert.Equal(t, "fresh", <-got)
	})
}
