package dispatch

import "context"

// A completion is whoever waits for something to end. Its owner's lock guards it.
type completion struct {
	done    chan struct{} // made by the first waiter
	notices []notice
}

type notice struct {
	queue *Queue
	task  func()
}

func newNotice(q *Queue, task func()) notice {
	mustBeTask(task)
	if q == nil || q.kind == 0 {
		panic("dispatch: Notify needs a queue to run its task on; give one, such as Global(Default)")
	}
	return notice{q, task}
}

func (c *completion) channel() <-chan struct{} {
	if c.done == nil {
		c.done = make(chan struct{})
	}
	return c.done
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

// waitFor prefers done to ctx. A nil done has already happened.
func waitFor(ctx context.Context, done <-chan struct{}) error {
	if done == nil {
		return nil
	}
	select {
	case <-done:
	case <-ctx.Done():
		if !isClosed(done) {
			return ctx.Err()
		}
	}
	return nil
}
