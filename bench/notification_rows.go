package main

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/Arceliar/phony"
	"github.com/puzpuzpuz/xsync/v4"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/foundation/notification"
)

func init() {
	widerRows = append(widerRows,
		versus("notification-post", []int{1, 100}, "handrolled", centerPost, weakSlicePost),
		versus("notification-post-named", []int{1, 100}, "handrolled", centerPost, namedListsPost),
		versus("notification-post-from", small, "handrolled", centerPostFrom, addressMapPostFrom),
		versus("notification-add-remove", []int{10000}, "handrolled", centerAddRemove, cleanupMapAddRemove),
		versus("notification-observe-remove", hundreds, "handrolled", stepping(centerObserveRemove), stepping(funcMapAddRemove)),
		versus("notification-observe-post", []int{7}, "handrolled", centerPostToFuncs, funcSlicePost),
		versus("notification-post-on", []int{7}, "phony", centerPostOn, weakSlicePostOn),
		versus("notification-remove-observer", []int{10, 10000}, "handrolled", centerRejoin, namedListsRejoin),
	)
}

type subscriber struct {
	heard int
	_     *int // keeps it out of shared tiny blocks
}

func (s *subscriber) hear(note notification.Note[int]) { s.heard += note.Payload }
func (s *subscriber) hearPlain(payload int)            { s.heard += payload }

func newSubscribers(n int) []*subscriber {
	return generate(n, func(int) *subscriber { return new(subscriber) })
}

var benchNotice = notification.NewName[int]("bench")

const postsPerStep = 1000

// timePosts checks that each call of posts reaches every subscriber so many times.
func timePosts(m *meter, subscribers []*subscriber, each, ops int, posts func()) {
	steps := 0
	m.repeat(func() int { posts(); steps++; return ops })
	for _, s := range subscribers {
		expect("deliveries", s.heard, steps*each)
	}
}

func centerPost(m *meter, size int) {
	c, subscribers := new(notification.Center), newSubscribers(size)
	for _, s := range subscribers {
		notification.AddObserver(c, benchNotice, s, (*subscriber).hear)
	}
	timePosts(m, subscribers, postsPerStep, postsPerStep, func() { postMany(c) })
}

type weakSubscription struct {
	subscriber weak.Pointer[subscriber]
	handler    func(*subscriber, int)
}

func subscribeWeakly(s *subscriber) weakSubscription {
	return weakSubscription{weak.Make(s), (*subscriber).hearPlain}
}

func postToEach(subscriptions []weakSubscription, payload int) {
	for _, w := range subscriptions {
		if s := w.subscriber.Value(); s != nil {
			w.handler(s, payload)
		}
	}
}

// weakSlicePost reads a copy-on-write slice that serves one kind of event.
func weakSlicePost(m *meter, size int) {
	subscribers := newSubscribers(size)
	var published atomic.Pointer[[]weakSubscription]
	published.Store(new(generate(size, func(i int) weakSubscription { return subscribeWeakly(subscribers[i]) })))
	timePosts(m, subscribers, postsPerStep, postsPerStep, func() {
		for range postsPerStep {
			postToEach(*published.Load(), 1)
		}
	})
}

func centerPostFrom(m *meter, size int) {
	c, subscribers, senders := new(notification.Center), newSubscribers(size), newSubscribers(size)
	for i, s := range subscribers {
		notification.AddObserver(c, benchNotice, s, (*subscriber).hear, notification.From(senders[i]))
	}
	timePosts(m, subscribers, 1, size, func() {
		for _, sender := range senders {
			notification.Post(c, benchNotice, sender, 1)
		}
	})
}

func addressMapPostFrom(m *meter, size int) {
	type following struct {
		sender        weak.Pointer[subscriber]
		subscriptions []weakSubscription
	}
	bySender, subscribers, senders := xsync.NewMap[uintptr, *following](), newSubscribers(size), newSubscribers(size)
	for i, sender := range senders {
		bySender.Store(uintptr(unsafe.Pointer(sender)), &following{weak.Make(sender), []weakSubscription{subscribeWeakly(subscribers[i])}})
	}
	timePosts(m, subscribers, 1, size, func() {
		for _, sender := range senders {
			if f, ok := bySender.Load(uintptr(unsafe.Pointer(sender))); ok && f.sender.Value() == sender {
				postToEach(f.subscriptions, 1)
			}
		}
	})
}

func centerAddRemove(m *meter, size int) {
	c, tokens := new(notification.Center), make([]notification.Token, size)
	m.repeat(func() int {
		subscribers := newSubscribers(size)
		for i, s := range subscribers {
			tokens[i] = notification.AddObserver(c, benchNotice, s, (*subscriber).hear)
		}
		for _, token := range tokens {
			token.Remove()
		}
		runtime.KeepAlive(subscribers)
		expect("registrations", c.Len(), 0)
		return size
	})
}

// cleanupMapAddRemove drops dead subscribers too, but keeps no order, and a post
// would need its lock.
func cleanupMapAddRemove(m *meter, size int) {
	var mu sync.Mutex
	subscriptions, cleanups := map[int]weakSubscription{}, make([]runtime.Cleanup, size)
	remove := func(id int) {
		mu.Lock()
		delete(subscriptions, id)
		mu.Unlock()
	}
	m.repeat(func() int {
		subscribers := newSubscribers(size)
		for id, s := range subscribers {
			w := subscribeWeakly(s)
			mu.Lock()
			subscriptions[id] = w
			mu.Unlock()
			cleanups[id] = runtime.AddCleanup(s, remove, id)
		}
		for id, cleanup := range cleanups {
			cleanup.Stop()
			remove(id)
		}
		runtime.KeepAlive(subscribers)
		expect("registrations", len(subscriptions), 0)
		return size
	})
}

func ignoreNote(notification.Note[int]) {}

func centerObserveRemove(size int) func() {
	c, tokens := new(notification.Center), make([]notification.Token, size)
	return func() {
		for i := range tokens {
			tokens[i] = notification.Observe(c, benchNotice, ignoreNote)
		}
		for _, token := range tokens {
			must(token.Remove())
		}
	}
}

func funcMapAddRemove(size int) func() {
	var mu sync.Mutex
	handlers := map[int]func(notification.Note[int]){}
	return func() {
		for id := range size {
			mu.Lock()
			handlers[id] = ignoreNote
			mu.Unlock()
		}
		for id := range size {
			mu.Lock()
			delete(handlers, id)
			mu.Unlock()
		}
	}
}

func centerPostToFuncs(m *meter, size int) {
	c, subscribers := new(notification.Center), newSubscribers(size)
	for _, s := range subscribers {
		notification.Observe(c, benchNotice, s.hear)
	}
	timePosts(m, subscribers, postsPerStep, postsPerStep, func() { postMany(c) })
}

func postMany(c *notification.Center) {
	for range postsPerStep {
		notification.Post(c, benchNotice, nil, 1)
	}
}

func funcSlicePost(m *meter, size int) {
	subscribers := newSubscribers(size)
	var published atomic.Pointer[[]func(int)]
	published.Store(new(generate(size, func(i int) func(int) { return subscribers[i].hearPlain })))
	timePosts(m, subscribers, postsPerStep, postsPerStep, func() {
		for range postsPerStep {
			for _, handler := range *published.Load() {
				handler(1)
			}
		}
	})
}

func centerPostOn(m *meter, size int) {
	c, q, subscribers := new(notification.Center), dispatch.NewSerial("bench"), newSubscribers(size)
	for _, s := range subscribers {
		notification.AddObserver(c, benchNotice, s, (*subscriber).hear, notification.On(q))
	}
	timePosts(m, subscribers, postsPerStep, postsPerStep, func() { postMany(c); q.Sync(doNothing) })
}

// weakSlicePostOn sends a task for each observer, as each may have its own queue.
func weakSlicePostOn(m *meter, size int) {
	inbox, subscribers := new(phony.Inbox), newSubscribers(size)
	subscriptions := generate(size, func(i int) weakSubscription { return subscribeWeakly(subscribers[i]) })
	post := func(payload int) {
		for i := range subscriptions {
			one := subscriptions[i : i+1]
			inbox.Act(nil, func() { postToEach(one, payload) })
		}
	}
	timePosts(m, subscribers, postsPerStep, postsPerStep, func() {
		for range postsPerStep {
			post(1)
		}
		phony.Block(inbox, doNothing)
	})
}
