package notification

import "github.com/nibs/nibs/dispatch"

// An Option adjusts a registration. Of two senders or queues, the later counts.
type Option struct {
	sender any
	queue  *dispatch.Queue
}

// From limits a registration to posts by sender, a pointer that matches by type
// and address. The sender is held weakly, and its death removes the registration;
// so the handler should take it from [Note.Sender] rather than capture it. A nil
// sender sets no limit.
func From(sender any) Option { return Option{sender: sender} }

// On has the handler run on queue, or on the poster's goroutine if that is nil.
// [Post] doesn't wait for the queue, even when called from it.
//
// A waiting delivery keeps its sender and payload from the GC, though it holds no
// count of them. It is skipped if the observer dies or the registration is removed
// meanwhile.
func On(queue *dispatch.Queue) Option { return Option{queue: queue} }

func merge(options []Option) (merged Option) {
	for _, option := range options {
		if !weakly.IsNil(option.sender) {
			merged.sender = option.sender
		}
		if option.queue != nil {
			merged.queue = option.queue
		}
	}
	return merged
}
