package main

import (
	"sync"
	"sync/atomic"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/dispatch/source"
)

func init() {
	widerRows = append(widerRows,
		versus("source-or", small, "doorbell", stepping(mergingInto(source.NewOr[int])), stepping(oringByHand)),
		versus("source-replace", small, "doorbell", stepping(mergingInto(source.NewReplace[int])), stepping(replacingByHand)),
		versus("source-channel", []int{8, 1e3}, "loop", stepping(channelSource), stepping(channelByHand)),
		versus("source-suspend", small, "mutex", stepping(suspendSource), stepping(pauseUnderMutex)),
	)
}

//go:noinline
func mergingInto(newData func(*dispatch.Queue, func(int), ...source.Option) *source.Data[int]) routine {
	return func(size int) func() {
		s := newData(dispatch.NewSerial("bench"), func(int) {})
		s.Activate()
		return repeating(size, func() { s.Merge(1) })
	}
}

// newDoorbell returns a function that has collect called soon, on a goroutine that waits for that.
func newDoorbell(collect func()) (ring func()) {
	bell := newChannelExecutor(1, 1)
	return func() {
		select {
		case bell <- collect:
		default:
		}
	}
}

func oringByHand(size int) func() {
	var bits atomic.Int64
	ring := newDoorbell(func() { bits.Swap(0) })
	return repeating(size, func() {
		if bits.Or(1) == 0 {
			ring()
		}
	})
}

func replacingByHand(size int) func() {
	var mu sync.Mutex // as for a value of any type
	var latest int
	ring := newDoorbell(func() { mu.Lock(); expect("latest", latest, 1); mu.Unlock() })
	return repeating(size, func() { mu.Lock(); latest = 1; mu.Unlock(); ring() })
}

// In the channel rows the size is the buffer's too.
func channelSource(size int) func() {
	values := make(chan int, size)
	source.NewChannel(dispatch.NewSerial("bench"), values, func([]int) {}).Activate()
	return repeating(size, func() { values <- 1 })
}

func channelByHand(size int) func() {
	values := make(chan int, size)
	go func() {
		for range values {
		}
	}()
	return repeating(size, func() { values <- 1 })
}

func suspendSource(size int) func() {
	s := source.NewAdd[int](dispatch.NewSerial("bench"), nil)
	s.Activate()
	return repeating(size, func() { s.Suspend(); s.Resume() })
}
