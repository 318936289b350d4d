package main

import (
	"sync"
	"time"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/dispatch/source"
)

func init() {
	adders := []entrant[summing]{{"nibs", ours, sourceSumming}, {"channel", usual, channelSumming}}
	timers := []entrant[timerStarter]{{"nibs", ours, sourceTimers}, {"afterfunc", usual, runtimeTimers}}
	nearAfterFunc := timesBest(1 / 1.5)

	widerRows = append(widerRows,
		newRow("source-merge", medium, doing(merging(alone), adders...), timesBest(2)),
		newRow("source-merge-contended", medium, doing(merging(crowd), adders...), timesBest(2)),
		newRow("source-timers-fire", medium, doing(firingTimers, timers...), nearAfterFunc),
		newRow("source-timers-cancel", medium, doing(cancellingTimers, timers...), nearAfterFunc),
		newRow("source-timers-reset", medium, doing(resettingTimers, timers...), nearAfterFunc),
		newRow("source-timer-bytes", medium, doing(waitingTimerBytes, timers...), nearAfterFunc).in(heapBytes).steadily(),
	)
}

// A summing hands the sums of what is merged to handle, one call at a time.
type summing func(handle func(sum int)) (merge func(int), stop func())

func sourceSumming() summing {
	return func(handle func(int)) (func(int), func()) {
		s := source.NewAdd(dispatch.NewSerial("sum"), handle)
		s.Activate()
		return s.Merge, s.Cancel
	}
}

func channelSumming() summing {
	return func(handle func(int)) (func(int), func()) {
		values := make(chan int, roomyBuffer)
		go func() {
			for sum := range values {
				for range len(values) {
					sum += <-values
				}
				handle(sum)
			}
		}()
		return func(value int) { values <- value }, func() { close(values) }
	}
}

func merging(producers func() int) func(*meter, func() summing, int) {
	return func(m *meter, open func() summing, size int) {
		total, seen, allSeen := size*producers(), 0, make(chan struct{})
		merge, stop := open()(func(sum int) {
			if seen += sum; seen == total {
				seen = 0
				allSeen <- struct{}{}
			}
		})
		defer stop()
		m.repeat(func() int {
			together(producers(), func(int) {
				for range size {
					merge(1)
				}
			})
			<-allSeen
			return total
		})
	}
}

// A timerStarter returns a function that starts one-shot timers, which call fired.
type timerStarter func(fired func()) (start func(time.Duration) oneShot)

type oneShot interface {
	reset(time.Duration)
	cancel()
}

type sourceTimer struct{ *source.Timer }

func (t sourceTimer) reset(delay time.Duration) { t.Reset(delay) }
func (t sourceTimer) cancel()                   { t.Cancel() }

func sourceTimers() timerStarter {
	return func(fired func()) func(time.Duration) oneShot {
		q, handler := dispatch.NewSerial("timers"), func(uint64) { fired() }
		return func(delay time.Duration) oneShot {
			t := source.NewTimer(q, handler)
			t.Reset(delay)
			t.Activate()
			return sourceTimer{t}
		}
	}
}

type runtimeTimer struct{ *time.Timer }

func (t runtimeTimer) reset(delay time.Duration) { t.Reset(delay) }
func (t runtimeTimer) cancel()                   { t.Stop() }

func runtimeTimers() timerStarter {
	return func(fired func()) func(time.Duration) oneShot {
		return func(delay time.Duration) oneShot { return runtimeTimer{time.AfterFunc(delay, fired)} }
	}
}

func firingTimers(m *meter, open func() timerStarter, size int) {
	var left sync.WaitGroup // the runtime's timers fire side by side
	start := open()(left.Done)
	m.repeat(func() int {
		left.Add(size)
		for i := range size {
			start(scattered(i, 10*time.Millisecond))
		}
		left.Wait()
		return size
	})
}

func startDistant(timers []oneShot, start func(time.Duration) oneShot) {
	for i := range timers {
		timers[i] = start(distantDelay(i))
	}
}

func cancelTimers(timers []oneShot) {
	for _, t := range timers {
		t.cancel()
	}
}

func cancellingTimers(m *meter, open func() timerStarter, size int) {
	timers, start := make([]oneShot, size), open()(doNothing)
	m.repeat(func() int {
		startDistant(timers, start)
		cancelTimers(timers)
		return size
	})
}

func resettingTimers(m *meter, open func() timerStarter, size int) {
	timers := make([]oneShot, size)
	startDistant(timers, open()(doNothing))
	defer cancelTimers(timers)
	resets := size
	m.repeat(func() int {
		for _, t := range timers {
			resets++
			t.reset(distantDelay(resets))
		}
		return size
	})
}

func waitingTimerBytes(m *meter, open func() timerStarter, size int) {
	timers, start := make([]oneShot, size), open()(doNothing)
	for m.more() {
		m.weigh(size, func() any {
			startDistant(timers, start)
			return timers
		})
		cancelTimers(timers)
		clear(timers)
	}
}
