package main

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/nibs/nibs/blocks"
)

func init() {
	fewAndMany := []int{300, 3e5}
	widerRows = append(widerRows,
		versus("blocks-cell-load", small, "mutex", stepping(cellLoad), stepping(lockedLoad)),
		versus("blocks-cell-read", medium, "mutex", stepping(onEveryCore(cellLoad)), stepping(onEveryCore(lockedLoad))),
		versus("blocks-cell-store", small, "mutex", stepping(cellStore), stepping(lockedStore)),
		versus("blocks-cell-update", small, "mutex", stepping(cellUpdate), stepping(mutexClosure)),
		versus("blocks-weak-call", small, "weak", stepping(weakCall(blocks.Weak[counter])), stepping(weakCall(weakByHand))),
		versus("blocks-weak1-call", hundreds, "weak", stepping(weak1Call(blocks.Weak1[counter, int])), stepping(weak1Call(weak1ByHand))),
		versus("blocks-weak2-call", hundreds, "weak", stepping(weak2Call(blocks.Weak2[counter, int, int])), stepping(weak2Call(weak2ByHand))),
		versus("blocks-weak-make", small, "weak", stepping(making(blocks.Weak[counter])), stepping(making(weakByHand))),
		versus("blocks-capture", small, "closure", stepping(making(blocks.Capture[*counter])), stepping(making(captureByHand))),
		versus("blocks-block-life", small, "counted", stepping(blockLife), stepping(countedFuncLife)),
		versus("blocks-block-call", small, "counted", stepping(blockCall), stepping(countedFuncCall)),
		versus("blocks-each", fewAndMany, "loop", stepping(overNumbers(eachNumber)), stepping(overNumbers(eachByHand))),
		versus("blocks-seq2-each", thousands, "loop", stepping(overNumbers(eachPair)), stepping(overNumbers(eachByHand))),
		versus("blocks-first", fewAndMany, "slices", stepping(overNumbers(firstNumber)), stepping(overNumbers(firstByHand))),
		versus("blocks-matches", fewAndMany, "loop", stepping(overNumbers(matchNumbers)), stepping(overNumbers(matchByHand))),
		versus("blocks-sorted", []int{300, 1e5}, "slices", stepping(overNumbers(sortNumbers)), stepping(overNumbers(sortByHand))),
		versus("blocks-sorted-concurrent", medium, "slices", stepping(overNumbers(sortConcurrently)), stepping(overNumbers(sortByHand))),
		versus("blocks-each-concurrent", []int{300, 3e4}, "shares", stepping(overNumbers(spreadSlice)), stepping(overNumbers(spreadByShares))),
		versus("blocks-seq-concurrent", []int{300, 3e4}, "channel", stepping(overNumbers(spreadSeq)), stepping(overNumbers(spreadByChannel))),
	)
}

func cellLoad(size int) func() {
	c := blocks.NewCell(1)
	return repeating(size, func() { expect("value", c.Load(), 1) })
}

func lockedLoad(size int) func() {
	mu, c := new(sync.Mutex), &counter{n: 1}
	return repeating(size, func() {
		mu.Lock()
		n := c.n
		mu.Unlock()
		expect("value", n, 1)
	})
}

func cellStore(size int) func() {
	c := blocks.NewCell(0)
	return repeating(size, func() { c.Store(size) })
}

func lockedStore(size int) func() {
	mu, c := new(sync.Mutex), new(counter)
	return repeating(size, func() { mu.Lock(); c.n = size; mu.Unlock() })
}

func cellUpdate(size int) func() {
	c := blocks.NewCell(0)
	return repeating(size, func() { c.Update(func(n int) int { return n + 1 }) })
}

// A binder ties a method to its receiver.
type binder func(*counter, func(*counter)) func()

func weakByHand(self *counter, fn func(*counter)) func() {
	ref := weak.Make(self)
	return func() {
		if self := ref.Value(); self != nil {
			fn(self)
		}
	}
}

func weak1ByHand(self *counter, fn func(*counter, int)) func(int) {
	ref := weak.Make(self)
	return func(a int) {
		if self := ref.Value(); self != nil {
			fn(self, a)
		}
	}
}

func weak2ByHand(self *counter, fn func(*counter, int, int)) func(int, int) {
	ref := weak.Make(self)
	return func(a, b int) {
		if self := ref.Value(); self != nil {
			fn(self, a, b)
		}
	}
}

func captureByHand(self *counter, fn func(*counter)) func() { return func() { fn(self) } }

func weakCall(bind binder) routine {
	return func(size int) func() {
		c := new(counter)
		step := repeating(size, bind(c, (*counter).increment))
		return func() { c.count(size, step) }
	}
}

func weak1Call(bind func(*counter, func(*counter, int)) func(int)) routine {
	return weakCall(func(self *counter, _ func(*counter)) func() {
		add := bind(self, func(c *counter, n int) { c.n += n })
		return func() { add(1) }
	})
}

func weak2Call(bind func(*counter, func(*counter, int, int)) func(int, int)) routine {
	return weakCall(func(self *counter, _ func(*counter)) func() {
		add := bind(self, func(c *counter, a, b int) { c.n += a - b })
		return func() { add(3, 2) }
	})
}

func making(bind binder) routine {
	return func(size int) func() {
		c := new(counter)
		return repeating(size, func() { bind(c, (*counter).increment)() })
	}
}

func blockLife(size int) func() {
	return repeating(size, func() { blocks.NewBlock(doNothing).Release() })
}

func blockCall(size int) func() {
	b := blocks.NewBlock(doNothing)
	return repeating(size, func() { b.Copy().Func()(); b.Release() })
}

type countedFunc struct {
	count atomic.Int64
	fn    func()
}

//go:noinline
func newCountedFunc(fn func()) *countedFunc { // on the heap, as one that is shared would be
	f := &countedFunc{fn: fn}
	f.count.Store(1)
	return f
}

func (f *countedFunc) release() {
	if f.count.Add(-1) == 0 {
		f.fn = nil
	}
}

func countedFuncLife(size int) func() {
	return repeating(size, func() { newCountedFunc(doNothing).release() })
}

func countedFuncCall(size int) func() {
	f := newCountedFunc(doNothing)
	return repeating(size, func() { f.count.Add(1); f.fn(); f.release() })
}

func overNumbers(work func(numbers []int)) routine {
	return func(size int) func() {
		numbers := generate(size, func(i int) int { return int(scattered(i, 1e9)) })
		return func() { work(numbers) }
	}
}

func isNegative(n int) bool { return n < 0 }
func isRare(n int) bool     { return n%16 == 0 }

func eachNumber(numbers []int) {
	seen := 0
	blocks.Slice(numbers).Reverse().Each(func(_, n int) bool { seen++; return !isNegative(n) })
	expect("numbers seen", seen, len(numbers))
}

func eachPair(numbers []int) {
	seen := 0
	blocks.Seq2(slices.Backward(numbers)).Each(func(_, n int) bool { seen++; return !isNegative(n) })
	expect("numbers seen", seen, len(numbers))
}

func eachByHand(numbers []int) {
	seen := 0
	for _, n := range slices.Backward(numbers) {
		if seen++; isNegative(n) {
			break
		}
	}
	expect("numbers seen", seen, len(numbers))
}

func firstNumber(numbers []int) {
	i, _, _ := blocks.Slice(numbers).First(func(_, n int) bool { return isNegative(n) })
	expect("index", i, 0)
}

func firstByHand(numbers []int) { expect("index", slices.IndexFunc(numbers, isNegative), -1) }

func matchNumbers(numbers []int) {
	indexes, values := blocks.Slice(numbers).Matches(func(_, n int) bool { return isRare(n) })
	expect("matches", len(indexes), len(values))
}

func matchByHand(numbers []int) {
	var indexes, values []int
	for i, n := range numbers {
		if isRare(n) {
			indexes, values = append(indexes, i), append(values, n)
		}
	}
	expect("matches", len(indexes), len(values))
}

func sortNumbers(numbers []int)      { blocks.Slice(numbers).Sorted(cmp.Compare) }
func sortConcurrently(numbers []int) { blocks.Slice(numbers).Concurrent().Sorted(cmp.Compare) }
func sortByHand(numbers []int)       { slices.SortStableFunc(slices.Clone(numbers), cmp.Compare) }

// ponder takes about a microsecond.
func ponder(_, _ int) bool { burn(700); return true }

func spreadSlice(numbers []int) { blocks.Slice(numbers).Concurrent().Each(ponder) }
func spreadSeq(numbers []int)   { blocks.Seq(slices.Values(numbers)).Concurrent().Each(ponder) }

func spreadByShares(numbers []int) {
	sharesLooper()(loop{visits: numbers, byIndex: func(i int) { ponder(i, numbers[i]) }})
}

func spreadByChannel(numbers []int) {
	waiting := make(chan int, 32*cores())
	go func() {
		defer close(waiting)
		for n := range slices.Values(numbers) {
			waiting <- n
		}
	}()
	together(cores(), func(int) {
		for n := range waiting {
			ponder(0, n)
		}
	})
}
