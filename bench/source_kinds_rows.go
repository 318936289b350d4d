package main

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/dispatch/source"
)

func init() {
	widerRows = append(widerRows,
		versus("source-or", small, "doorbell", stepping(mergingInto(source.NewOr[int])), stepping(oringByHand)),
		versus("source-replace", small, "doorbell", stepping(mergingInto(source.NewReplace[int])), stepping(replacingByHand)),
		versus("source-channel", []int{8, 1e3}, "loop", stepping(channelSource), stepping(channelByHand)),
		versus("source-timer-set", hundreds, "afterfunc", stepping(setRepeating), stepping(resetAfterFunc)),
		versus("source-timer-context", hundreds, "afterfunc", stepping(timerWithContext), stepping(afterFuncWithContext)),
		versus("source-memory-pressure", []int{70}, "ticker", stepping(watchMemory), stepping(pollMemory)),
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

// setRepeating gives an interval and leeway, which Reset does not.
func setRepeating(size int) func() {
	t, sets := source.NewTimer(dispatch.NewSerial("bench"), func(uint64) {}), 0
	t.Activate()
	return repeating(size, func() { sets++; t.Set(distantDelay(sets), time.Hour, time.Second) })
}

func resetAfterFunc(size int) func() {
	t, sets := time.AfterFunc(time.Hour, doNothing), 0
	return repeating(size, func() { sets++; t.Reset(distantDelay(sets)) })
}

func timerWithContext(size int) func() {
	q, ctx := dispatch.NewSerial("bench"), cancellable()
	return repeating(size, func() {
		t := source.NewTimer(q, func(uint64) {}, source.WithContext(ctx))
		t.Reset(time.Hour)
		t.Activate()
		t.Cancel()
	})
}

func afterFuncWithContext(size int) func() {
	ctx := cancellable()
	return repeating(size, func() {
		t := time.AfterFunc(time.Hour, doNothing)
		unlink := context.AfterFunc(ctx, func() { t.Stop() })
		must(unlink() && t.Stop())
	})
}

func watchMemory(size int) func() {
	q := dispatch.NewSerial("bench")
	return repeating(size, func() {
		s := source.NewMemoryPressure(q, func(source.MemoryPressure) {})
		s.Activate()
		s.Cancel()
		<-s.Done()
	})
}

// pollMemory looks once at the start, as the source does.
func pollMemory(size int) func() {
	return repeating(size, func() {
		stop, done := make(chan struct{}), make(chan struct{})
		go func() {
			defer close(done)
			ticker := time.NewTicker(time.Second)
			defer ticker.Stop()
			for {
				readHeapMetrics()
				select {
				case <-ticker.C:
				case <-stop:
					return
				}
			}
		}()
		close(stop)
		<-done
	})
}
