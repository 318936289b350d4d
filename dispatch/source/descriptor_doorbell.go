//go:build linux || darwin || dragonfly || freebsd || netbsd || openbsd

package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

var errNotPollable = fmt.Errorf("it cannot be polled: %w", errors.ErrUnsupported)

// A doorbell is a descriptor of our own on the runtime's poller. It rings when
// what is watched may have changed, and closing it ends a wait.
type doorbell struct {
	file      *os.File
	direction direction
}

// newDoorbell takes over fd, also if it fails.
func newDoorbell(fd int, d direction) (doorbell, error) {
	file := os.NewFile(uintptr(fd), "doorbell")
	// NewFile keeps quiet if the poller refuses fd, but then there are no deadlines.
	if file.SetDeadline(time.Time{}) != nil {
		file.Close()
		return doorbell{}, errNotPollable
	}
	return doorbell{file, d}, nil
}

// closeWith closes b when ctx is done. The function that it returns closes b in
// any case, and returns only when the descriptor is gone.
func (b doorbell) closeWith(ctx context.Context) (closeNow func()) {
	closed := make(chan struct{})
	closeFile := func() {
		b.file.Close()
		close(closed)
	}
	stop := context.AfterFunc(ctx, closeFile)
	return func() {
		if stop() {
			closeFile()
		}
		<-closed
	}
}

// await calls check with b's descriptor, at once and after each ring, until it
// reports true or an error.
func (b doorbell) await(check func(fd int) (bool, error)) error {
	raw, err := b.file.SyscallConn()
	if err != nil {
		return err
	}
	wait := raw.Read
	if b.direction == writing {
		wait = raw.Write
	}
	interrupted := wait(func(fd uintptr) (done bool) {
		done, err = check(int(fd))
		return done || err != nil
	})
	if interrupted != nil {
		return interrupted
	}
	return err
}

// pollNow returns which of the wanted events, errors and hangups hold for fd.
func pollNow(fd int, wanted int16) (int16, error) {
	fds := []unix.PollFd{{Fd: int32(fd), Events: wanted}}
	for {
		switch _, err := unix.Poll(fds, 0); {
		case err == unix.EINTR:
		case err != nil:
			return 0, os.NewSyscallError("poll", err)
		case fds[0].Revents&unix.POLLNVAL != 0:
			return 0, os.ErrClosed
		default:
			return fds[0].Revents, nil
		}
	}
}
