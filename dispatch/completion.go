package dispatch

import (
	"context"
	"fmt"
	"sync"
)

// A completion is whoever waits for something to end. Its owner's lock guards it.
type completion struct {
	done    chan struct{} // exists only while someone waits, so it never outlives a synctest bubble
	waiters int
	notices []notice
}

type notice struct {
	queue *Queue
	task  func()
}

func newNotice(q *Queue, task func()) notice {
	mustBeTask(task)
	mustBeQueue("Notify", q)
	return notice{q, task}
}

func mustBeQueue(call string, q *Queue) {
	if q == nil || q.kind == 0 {
		panic(fmt.Sprintf("dispatch: %s needs a queue to run its task on; give one, such as Global(Default)", call))
	}
}

// wait releases mu, the owner's lock, until the next fire or until ctx is done.
func (c *completion) wait(ctx context.Context, mu *sync.Mutex) error {
	if c.waiters++; c.waiters == 1 {
		c.done = make(chan struct{})
	}
	done := c.done
	mu.Unlock()
	defer mu.Lock()
	return await(ctx, done, mu.Lock, mu.Unlock, func() {
		if c.waiters--; c.waiters == 0 {
			c.done = nil
		}
	})
}

// fire queues the notices, wakes the waiters and forgets them all.
func (c *completion) fire() {
	for _, n := range c.notices {
		n.queue.Async(n.task)
	}
	if c.done != nil {
		close(c.done)
	}
	*c = completion{}
}
