// Package fifo has a queue for lists that may grow to millions under a lock.
// Unlike a slice it never copies its elements, and gives memory back as it empties.
package fifo

// A Queue is a list of chunks, none of them empty. The zero Queue is ready. It
// takes no locks.
type Queue[T any] struct {
	first, last *chunk[T]
	spare       *chunk[T] // so that popping and pushing in turn makes no garbage
	len         int
}

type chunk[T any] struct {
	next       *chunk[T]
	begin, end int32
	elements   [125]T // with the fields above, nearly fills a size class
}

// Len returns the number of elements.
func (q *Queue[T]) Len() int { return q.len }

// Push adds v at the back.
func (q *Queue[T]) Push(v T) {
	if q.last == nil || int(q.last.end) == len(q.last.elements) {
		c := q.spare
		if q.spare = nil; c == nil {
			c = new(chunk[T])
		}
		q.link(c, c)
	}
	q.last.elements[q.last.end] = v
	q.last.end++
	q.len++
}

func (q *Queue[T]) link(first, last *chunk[T]) {
	if q.last == nil {
		q.first = first
	} else {
		q.last.next = first
	}
	q.last = last
}

// Pop removes the element at the front, which must exist.
func (q *Queue[T]) Pop() (v T) {
	c := q.first
	v, c.elements[c.begin] = c.elements[c.begin], v
	if c.begin++; c.begin == c.end {
		if q.first = c.next; q.first == nil {
			q.last = nil
		}
		c.next, c.begin, c.end, q.spare = nil, 0, 0, c
	}
	q.len--
	return v
}

// Take moves all of other to the back of q, in constant time.
func (q *Queue[T]) Take(other *Queue[T]) {
	if other.len > 0 {
		q.link(other.first, other.last)
		q.len += other.len
		other.first, other.last, other.len = nil, nil, 0
	}
}

// Filter drops the elements for which keep returns false, asking in order.
func (q *Queue[T]) Filter(keep func(T) bool) {
	for range q.len {
		if v := q.Pop(); keep(v) {
			q.Push(v)
		}
	}
}
