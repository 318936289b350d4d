//go:build darwin || dragonfly || freebsd || netbsd || openbsd

package source

import (
	"os"

	"golang.org/x/sys/unix"
)

const (
	readEvents         = unix.POLLIN
	unreadBytesRequest = 0x4004667f // FIONREAD, which package unix lacks here
)

var ioctlCount = unix.IoctlGetInt

// newDescriptorDoorbell duplicates fd. The copy shares the user's blocking mode,
// which must not change, so the poller takes it only if that is non-blocking.
func newDescriptorDoorbell(fd int, d direction) (doorbell, error) {
	duplicate, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return doorbell{}, os.NewSyscallError("fcntl", err)
	}
	return newDoorbell(duplicate, d)
}

// acknowledgeRing has nothing to do: the poller clears its own events.
func acknowledgeRing(int) {}

// atEnd peeks, since poll need not show that a stream was closed for sending.
func atEnd(fd int, events int16) bool {
	if events&unix.POLLHUP != 0 {
		return true
	}
	if socketOption(fd, unix.SO_TYPE) != unix.SOCK_STREAM {
		return false
	}
	n, _, err := unix.Recvfrom(fd, make([]byte, 1), unix.MSG_PEEK|unix.MSG_DONTWAIT)
	return n == 0 && err == nil
}

// roomToWrite is the least that a writable socket takes.
func roomToWrite(fd int) int { return socketOption(fd, unix.SO_SNDLOWAT) }
