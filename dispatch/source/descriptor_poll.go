//go:build linux || darwin || dragonfly || freebsd || netbsd || openbsd

package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Waiting on the user's descriptor through RawConn.Read would hold its read lock,
// obey its deadline and be impossible to interrupt. So a watcher waits on a
// doorbell of its own, and at each ring asks poll(2) about the user's descriptor.
// It posts one event, and looks again only when that has been consumed.

// closedCheckInterval is how often an idle watcher looks without a ring, since
// neither the kernel nor the runtime announces that a descriptor was closed.
const closedCheckInterval = 250 * time.Millisecond

func (k *descriptorKind) startWatching() error {
	var bell doorbell
	err := k.control(func(fd int) (err error) {
		if err = mustBeOpenFor(k.direction == reading, fd); err != nil {
			return err
		}
		bell, err = newDescriptorDoorbell(fd, k.direction)
		return err
	})
	if err == nil {
		k.source.spawn(func(ctx context.Context) { k.source.end(k.failure(k.watch(ctx, bell))) })
	}
	return err
}

// mustBeOpenFor refuses the wrong end of a pipe, which would never be ready.
func mustBeOpenFor(reads bool, fd int) error {
	flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
	if mode := flags & unix.O_ACCMODE; err == nil && mode != unix.O_RDWR && (mode == unix.O_RDONLY) != reads {
		return fmt.Errorf("it is open only for the other direction: %w", unix.EBADF)
	}
	return err
}

func (k *descriptorKind) watch(ctx context.Context, bell doorbell) error {
	defer bell.closeWith(ctx)()
	for {
		if err := bell.file.SetDeadline(time.Now().Add(closedCheckInterval)); err != nil {
			return err
		}
		err := bell.await(func(own int) (bool, error) {
			acknowledgeRing(own)
			_, ready, err := k.probe()
			return ready && !k.unheard, err
		})
		if errors.Is(err, os.ErrDeadlineExceeded) {
			continue
		}
		if err != nil {
			return err
		}
		k.source.post(0)
		select {
		case <-k.handled:
		case <-ctx.Done():
			return nil
		}
	}
}

// collect looks again, because the event may have waited long: a handler that
// acted on a stale one would block its queue. The watcher finds any error anew.
func (k *descriptorKind) collect(int) (int, bool) {
	estimate, ready, _ := k.probe()
	return estimate, ready
}

// probe never blocks. An error ends the source.
func (k *descriptorKind) probe() (estimate int, ready bool, err error) {
	err = k.control(func(fd int) (err error) {
		if k.direction == reading {
			estimate, ready, err = probeReadable(fd)
		} else {
			estimate, ready, err = probeWritable(fd)
		}
		return err
	})
	return estimate, ready, err
}

// control keeps the user's descriptor open, and so its number from being reused,
// while use runs.
func (k *descriptorKind) control(use func(fd int) error) (err error) {
	if closed := k.raw.Control(func(fd uintptr) { err = use(int(fd)) }); closed != nil {
		// For a file, Control's error matches nothing that is exported.
		return fmt.Errorf("%w: %w", os.ErrClosed, closed)
	}
	return err
}

func probeReadable(fd int) (available int, ready bool, err error) {
	events, err := pollNow(fd, readEvents)
	if events == 0 {
		return 0, false, err
	}
	// Counted after the poll, so that nothing sent before a hangup is missed.
	available = queuedBytes(fd, unreadBytesRequest)
	switch {
	case available > 0 || !atEnd(fd, events):
		return available, true, nil
	case events&unix.POLLERR != 0:
		// Asking for the cause would clear it, and the user's read would see a clean end.
		return 0, false, io.ErrUnexpectedEOF
	}
	return 0, false, io.EOF
}

func probeWritable(fd int) (room int, ready bool, err error) {
	events, err := pollNow(fd, unix.POLLOUT)
	if events == 0 {
		return 0, false, err
	}
	// A socket gets over an error without a hangup, such as a refused datagram.
	if events&unix.POLLHUP != 0 || events&unix.POLLERR != 0 && socketOption(fd, unix.SO_TYPE) == 0 {
		return 0, false, io.ErrClosedPipe
	}
	return roomToWrite(fd), true, nil
}

// queuedBytes returns zero if fd does not know the request.
func queuedBytes(fd int, request uint) int {
	n, err := ioctlCount(fd, request)
	if err != nil {
		return 0
	}
	return int(n)
}

// socketOption returns zero if fd is not a socket.
func socketOption(fd, option int) int {
	value, err := unix.GetsockoptInt(fd, unix.SOL_SOCKET, option)
	if err != nil {
		return 0
	}
	return value
}
