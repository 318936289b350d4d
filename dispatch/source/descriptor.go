package source

import (
	"fmt"
	"io"
	"syscall"

	"github.com/nibs/nibs/dispatch"
)

// NewReadable returns an inactive source whose handler runs whenever one read
// of conn would not block. conn is a pipe, terminal, connection or listener,
// such as an [os.File] or a [net.TCPConn]. The handler gets an estimate of the
// bytes that wait, which is zero if there is none to be had, as for a listener.
// If it leaves some unread it is called again, and never before it has returned.
//
// The source ends with one of these errors:
//   - [io.EOF] itself, when the other side has closed and all has been read;
//   - one that wraps [io.ErrUnexpectedEOF], when the connection broke; a read
//     then tells why;
//   - one that wraps [os.ErrClosed], within a quarter of a second, if conn is
//     closed under it;
//   - one that wraps [errors.ErrUnsupported], if conn cannot be polled, like a
//     regular file. macOS and the BSDs poll only what is in non-blocking mode,
//     and other systems but Linux poll nothing.
//
// The source never reads or closes conn, nor changes its deadlines or blocking
// mode. Close conn in the cancel handler ([WithCancelHandler]) or after
// [Source.Done]. The source holds a descriptor of its own and no thread.
func NewReadable(q *dispatch.Queue, conn syscall.Conn, handler func(available int, err error), options ...Option) *Source[int] {
	return newDescriptorSource(q, conn, reading, handler, options)
}

// NewWritable returns an inactive source whose handler runs whenever conn has
// room for a write. It gets an estimate of that room in bytes, or zero if there
// is none to be had; a write that turns out not to fit blocks as usual. It is
// called again for as long as there is room, so suspend the source while there
// is nothing to write.
//
// When the reader has gone, the source ends with an error that wraps
// [io.ErrClosedPipe]. A socket that is only half closed still shows room, so
// cancel the source when a write fails. In all else it is like [NewReadable].
func NewWritable(q *dispatch.Queue, conn syscall.Conn, handler func(room int, err error), options ...Option) *Source[int] {
	return newDescriptorSource(q, conn, writing, handler, options)
}

type direction string

const (
	reading direction = "reading"
	writing direction = "writing"
)

type descriptorKind struct {
	defaults[int]
	source    *Source[int]
	conn      syscall.Conn
	direction direction
	// unheard is set if there is no handler. Nobody would ever drain conn, so
	// events would spin; the source then waits only for its end.
	unheard bool
	raw     syscall.RawConn // set by start
	handled chan struct{}   // holds a token once the posted event is consumed
}

func newDescriptorSource(q *dispatch.Queue, conn syscall.Conn, d direction, handler func(int, error), options []Option) *Source[int] {
	if conn == nil {
		panic("source: the connection is nil; give the file or connection to watch")
	}
	k := &descriptorKind{conn: conn, direction: d, unheard: handler == nil, handled: make(chan struct{}, 1)}
	k.source = newSource[int](q, k, handler, options)
	return k.source
}

func (k *descriptorKind) start() (err error) {
	if k.raw, err = k.conn.SyscallConn(); err == nil {
		err = k.startWatching()
	}
	return k.failure(err)
}

func (k *descriptorKind) consumed() {
	select {
	case k.handled <- struct{}{}:
	default:
	}
}

func (k *descriptorKind) failure(err error) error {
	if err == nil || err == io.EOF {
		return err
	}
	return fmt.Errorf("source: watch descriptor for %s: %w", k.direction, err)
}
