package main

import "github.com/nibs/nibs/dispatch"

func init() {
	var (
		serialQueue = entrant[executor]{"nibs", ours, newSerialQueue}
		worker      = entrant[executor]{"channel", usual, func() executor { return newChannelExecutor(1, roomyBuffer) }}
		smallWorker = entrant[executor]{"channel", usual, func() executor { return newChannelExecutor(1, tasksPerSmallQueue) }}
		actor       = entrant[executor]{"phony", expert, func() executor { return new(phonyExecutor) }}
		serialPond  = entrant[executor]{"pond", expert, func() executor { return newPond(1) }}

		serial    = []entrant[executor]{serialQueue, worker, actor, serialPond}
		unbounded = []entrant[executor]{serialQueue, actor, serialPond}
		targeted  = []entrant[executor]{{"nibs", ours, newTargetedQueue}, worker, actor, serialPond}

		concurrentQueue = entrant[executor]{"nibs", ours, newConcurrentQueue}
		goroutines      = entrant[executor]{"go", usual, func() executor { return goExecutor{} }}

		pools = []entrant[executor]{
			concurrentQueue,
			goroutines,
			{"channel", usual, func() executor { return newChannelExecutor(cores(), roomyBuffer) }},
			{"errgroup", usual, newErrgroup},
			{"pond", expert, func() executor { return newPond(cores()) }},
			{"ants", expert, func() executor { return newAnts(cores()) }},
			{"conc", expert, newConc},
		}
		unlimitedPools = []entrant[executor]{
			concurrentQueue,
			goroutines,
			{"pond", expert, func() executor { return newPond(0) }},
			{"ants", expert, func() executor { return newAnts(0) }},
		}

		locks      = []entrant[guard]{{"nibs", ours, queueGuard}, {"mutex", usual, mutexGuard}, {"channel", usual, channelGuard}, {"phony", expert, phonyGuard}}
		semaphores = []entrant[guard]{{"nibs", ours, semaphoreGuard}, {"channel", usual, channelGuard}}
		groups     = []entrant[guard]{{"nibs", ours, groupGuard}, {"waitgroup", usual, waitGroupGuard}}
		rwLocks    = []entrant[readWriteGuard]{{"nibs", ours, barrierGuard}, {"rwmutex", usual, rwMutexGuard}}
		loopers    = []entrant[looper]{{"nibs", ours, applyLooper}, {"loop", usual, plainLooper}, {"shares", usual, sharesLooper}, {"conc", expert, concLooper}}

		nearMutex = timesPeer(1/1.3, "mutex")
		likeAPool = []target{timesPeer(1, "pond"), atMost(8, peakGoroutines)}
	)

	withOption := func(name string, option dispatch.Option, peers ...entrant[executor]) row {
		return newRow(name, thousands, append(doing(serialBursts, queueWith(dispatch.NewSerial, option)), doing(serialBursts, peers...)...), noWorse)
	}
	inPlaceOfQueue := func(name string, own entrant[executor], peers []entrant[executor]) row {
		return newRow(name, thousands, doing(concurrentBursts(nil), append([]entrant[executor]{own}, peers...)...), noWorse)
	}

	defaultRows = append(defaultRows,
		newRow("dispatch-serial-async", smallAndLarge, doing(serialBursts, serial...), timesBest(2), noAllocation),
		newRow("dispatch-serial-sync", []int{1e4}, doing(uncontended, locks...), nearMutex),
		newRow("dispatch-concurrent-async", smallAndMedium, doing(concurrentBursts(nil), pools...), timesBest(2)),
		newRow("dispatch-sleepers", []int{1e4}, doing(concurrentBursts(sleeping), unlimitedPools...), timesPeer(1.0/3, "go")),
		newRow("dispatch-compute", []int{1e4}, doing(concurrentBursts(computing(1e4)), pools...), likeAPool...),
		newRow("dispatch-shared-mutex", medium, doing(concurrentBursts(computingUnderOneMutex(500)), pools...), likeAPool...),
		newRow("dispatch-apply-tiny", medium, doing(looping(tinyLoop), loopers...), timesPeer(8, "conc")),
		newRow("dispatch-apply-uneven", small, doing(looping(unevenLoop), loopers...), timesPeer(1.8, "loop")),
		versus("dispatch-once", large, "sync", dispatchOnce, syncOnce),
	)

	widerRows = append(widerRows,
		newRow("dispatch-several-producers", medium, doing(severalProducers, serial...), noWorse),
		newRow("dispatch-contended-sync", []int{1e4}, doing(contended, locks...), nearMutex),
		newRow("dispatch-ping-pong", []int{1e4}, doing(pingPong, serial...), noWorse),
		newRow("dispatch-target-async", large, doing(serialBursts, targeted...), noWorse),
		inPlaceOfQueue("dispatch-global-async", entrant[executor]{"nibs", ours, func() executor { return globalExecutor{} }}, pools[1:]),
		inPlaceOfQueue("dispatch-width-async", queueWith(dispatch.NewConcurrent, dispatch.WithWidth(cores())), pools[2:]),
		withOption("dispatch-pool-async", dispatch.WithAutoreleasePool(), wrapping(worker, draining), wrapping(actor, draining)),
		withOption("dispatch-profiling-async", dispatch.WithProfiling(), entrant[executor]{"channel", usual, newLabelledWorker}, wrapping(actor, labelled)),
		withOption("dispatch-panic-handler-async", dispatch.WithPanicHandler(func(any) { must(false) }), wrapping(worker, recovering), wrapping(actor, recovering)),
		newRow("dispatch-barrier", small, doing(readMostly, rwLocks...), timesBest(1/1.3)),
		newRow("dispatch-long-compute", []int{200}, doing(concurrentBursts(computing(1e6)), pools...), likeAPool...),
		newRow("dispatch-long-shared-mutex", []int{200}, doing(concurrentBursts(computingUnderOneMutex(5e5)), pools...), likeAPool...),
		newRow("dispatch-group", []int{1e4}, doing(uncontended, groups...), noWorse),
		versus("dispatch-group-async", []int{1e4}, "waitgroup", groupFanOut, waitGroupFanOut),
		newRow("dispatch-semaphore", []int{1e4}, doing(uncontended, semaphores...), noWorse),
		newRow("dispatch-contended-semaphore", []int{1e4}, doing(contended, semaphores...), noWorse),
		newRow("dispatch-many-queues", medium, doing(manyQueues, serialQueue, smallWorker, actor, serialPond), noWorse),
		newRow("dispatch-worst-async", huge, doing(worstAsync, unbounded...), noWorse).in(worstTime).steadily(),
		newRow("dispatch-idle-queue-bytes", medium, doing(idleQueueBytes, unbounded...), under(256, heapBytes)).in(heapBytes).steadily(),
		newRow("dispatch-waiting-task-bytes", huge, doing(waitingTaskBytes, unbounded...), noWorse).in(heapBytes).steadily(),
		newRow("dispatch-drained-task-bytes", huge, doing(drainedTaskBytes, unbounded...), under(0.01, heapBytes)).in(heapBytes).steadily(),
	)
}
