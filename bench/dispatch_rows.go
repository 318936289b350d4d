package main

import "slices"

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

		noWorse    = timesBest(1)
		nearMutex  = timesPeer(1/1.3, "mutex")
		likeAPool  = []target{timesPeer(1, "pond"), atMost(8, peakGoroutines)}
		shortBurst = 1000
	)
	timed := func(name string, size int, contenders []contender, targets ...target) row {
		return row{name: "dispatch-" + name, sizes: []int{size}, unit: wallTime, contenders: contenders, targets: targets}
	}
	alsoShort := func(r row) row {
		r.sizes = slices.Insert(r.sizes, 0, shortBurst)
		return r
	}
	weighed := func(name string, size int, contenders []contender, targets ...target) row {
		r := timed(name, size, contenders, targets...)
		r.unit, r.steady = heapBytes, true
		return r
	}

	defaultRows = append(defaultRows,
		alsoShort(timed("serial-async", 1e6, doing(serialBursts, serial...), timesBest(2), noAllocation)),
		timed("serial-sync", 1e4, doing(uncontended, locks...), nearMutex),
		alsoShort(timed("concurrent-async", 1e5, doing(concurrentBursts(nil), pools...), timesBest(2))),
		timed("sleepers", 1e4, doing(concurrentBursts(sleeping), unlimitedPools...), timesPeer(1.0/3, "go")),
		timed("compute", 1e4, doing(concurrentBursts(computing(1e4)), pools...), likeAPool...),
		timed("shared-mutex", 1e5, doing(concurrentBursts(computingUnderOneMutex(500)), pools...), likeAPool...),
		timed("apply-tiny", 1e5, doing(looping(tinyLoop), loopers...), timesPeer(8, "conc")),
		timed("apply-uneven", 1e3, doing(looping(unevenLoop), loopers...), timesPeer(1.8, "loop")),
		timed("once", 1e6, []contender{{"nibs", ours, dispatchOnce}, {"sync", usual, syncOnce}}, noWorse),
	)

	widerRows = append(widerRows,
		timed("several-producers", 1e5, doing(severalProducers, serial...), noWorse),
		timed("contended-sync", 1e4, doing(contended, locks...), nearMutex),
		timed("ping-pong", 1e4, doing(pingPong, serial...), noWorse),
		timed("target-async", 1e6, doing(serialBursts, targeted...), noWorse),
		timed("barrier", 1e3, doing(readMostly, rwLocks...), timesBest(1/1.3)),
		timed("long-compute", 200, doing(concurrentBursts(computing(1e6)), pools...), likeAPool...),
		timed("long-shared-mutex", 200, doing(concurrentBursts(computingUnderOneMutex(5e5)), pools...), likeAPool...),
		timed("group", 1e4, doing(uncontended, groups...), noWorse),
		timed("group-async", 1e4, []contender{{"nibs", ours, groupFanOut}, {"waitgroup", usual, waitGroupFanOut}}, noWorse),
		timed("semaphore", 1e4, doing(uncontended, semaphores...), noWorse),
		timed("contended-semaphore", 1e4, doing(contended, semaphores...), noWorse),
		timed("many-queues", 1e5, doing(manyQueues, serialQueue, smallWorker, actor, serialPond), noWorse),
		row{name: "dispatch-slowest-async", sizes: []int{1e7}, unit: worstTime, steady: true, contenders: doing(slowestAsync, unbounded...), targets: []target{noWorse}},
		weighed("idle-queue-bytes", 1e5, doing(idleQueueBytes, unbounded...), under(256, heapBytes)),
		weighed("waiting-task-bytes", 1e7, doing(waitingTaskBytes, unbounded...), noWorse),
		weighed("drained-task-bytes", 1e7, doing(drainedTaskBytes, unbounded...), under(0.01, heapBytes)),
	)
}
