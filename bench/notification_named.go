package main

import (
	"slices"
	"sync/atomic"
	"weak"

	"github.com/puzpuzpuz/xsync/v4"

	"github.com/nibs/nibs/foundation/notification"
)

// namedLists is a center as an expert would write it for one type of observer and
// payload: a copy-on-write list for each name, with sender filters, and removal
// that takes effect in mid-post. It has no wildcards or queues, and never sweeps.
type namedLists struct {
	*xsync.Map[*notification.Name[int], []*namedSubscription]
}

type namedSubscription struct {
	removed            atomic.Bool
	subscriber, sender weak.Pointer[subscriber] // the sender may be absent
	handler            func(*subscriber, notification.Note[int])
}

func newNamedLists() namedLists {
	return namedLists{xsync.NewMap[*notification.Name[int], []*namedSubscription]()}
}

func (c namedLists) add(name *notification.Name[int], s *subscriber) {
	added := &namedSubscription{subscriber: weak.Make(s), handler: (*subscriber).hear}
	c.Compute(name, func(list []*namedSubscription, _ bool) ([]*namedSubscription, xsync.ComputeOp) {
		return append(list, added), xsync.UpdateOp
	})
}

func (c namedLists) remove(name *notification.Name[int], s *subscriber) {
	c.Compute(name, func(list []*namedSubscription, _ bool) ([]*namedSubscription, xsync.ComputeOp) {
		list = slices.DeleteFunc(slices.Clone(list), func(w *namedSubscription) bool {
			return w.subscriber.Value() == s && !w.removed.Swap(true)
		})
		if len(list) == 0 {
			return nil, xsync.DeleteOp
		}
		return list, xsync.UpdateOp
	})
}

func (c namedLists) post(name *notification.Name[int], sender any, payload int) {
	list, _ := c.Load(name)
	for _, w := range list {
		if w.removed.Load() || w.sender != (weak.Pointer[subscriber]{}) && sender != any(w.sender.Value()) {
			continue
		}
		if s := w.subscriber.Value(); s != nil {
			w.handler(s, notification.Note[int]{Name: name, Sender: sender, Payload: payload})
		}
	}
}

func namedListsPost(m *meter, size int) {
	c, subscribers := newNamedLists(), newSubscribers(size)
	for _, s := range subscribers {
		c.add(benchNotice, s)
	}
	timePosts(m, subscribers, postsPerStep, postsPerStep, func() {
		for range postsPerStep {
			c.post(benchNotice, nil, 1)
		}
	})
}

// rejoin has an observer of size names leave each in turn, and join it again.
func rejoin(m *meter, size int, add, remove func(*notification.Name[int], *subscriber)) {
	s, names := new(subscriber), generate(size, func(int) *notification.Name[int] { return notification.NewName[int]("bench") })
	for _, name := range names {
		add(name, s)
	}
	names = randomOrder(names)
	m.repeat(func() int {
		for _, name := range names {
			remove(name, s)
			add(name, s)
		}
		return len(names)
	})
}

func centerRejoin(m *meter, size int) {
	c := new(notification.Center)
	rejoin(m, size,
		func(name *notification.Name[int], s *subscriber) {
			notification.AddObserver(c, name, s, (*subscriber).hear)
		},
		func(name *notification.Name[int], s *subscriber) {
			expect("removed", c.RemoveObserver(s, name, nil), 1)
		})
}

func namedListsRejoin(m *meter, size int) {
	c := newNamedLists()
	rejoin(m, size, c.add, c.remove)
}
