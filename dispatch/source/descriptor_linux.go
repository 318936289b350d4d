package source

import (
	"os"

	"golang.org/x/sys/unix"
)

const (
	readEvents         = unix.POLLIN | unix.POLLRDHUP
	unreadBytesRequest = unix.TIOCINQ
)

var ioctlCount = unix.IoctlGetUint32

// newDescriptorDoorbell makes an epoll set of fd alone. Unlike a duplicate of fd,
// that does not share its blocking mode and does not keep it open.
func newDescriptorDoorbell(fd int, d direction) (doorbell, error) {
	set, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return doorbell{}, os.NewSyscallError("epoll_create1", err)
	}
	wanted := unix.EpollEvent{Events: unix.EPOLLET | unix.EPOLLIN | unix.EPOLLRDHUP}
	if d == writing {
		wanted.Events = unix.EPOLLET | unix.EPOLLOUT
	}
	if err := unix.EpollCtl(set, unix.EPOLL_CTL_ADD, fd, &wanted); err != nil {
		unix.Close(set)
		if err == unix.EPERM {
			return doorbell{}, errNotPollable
		}
		return doorbell{}, os.NewSyscallError("epoll_ctl", err)
	}
	return newNonblockingDoorbell(set)
}

// newNonblockingDoorbell takes over fd, which rings by becoming readable and
// shares its mode with nobody.
func newNonblockingDoorbell(fd int) (doorbell, error) {
	if err := unix.SetNonblock(fd, true); err != nil {
		unix.Close(fd)
		return doorbell{}, os.NewSyscallError("fcntl", err)
	}
	return newDoorbell(fd, reading)
}

// acknowledgeRing empties the epoll set, so that the next change is a new edge.
// If it failed, the cost would be one needless look.
func acknowledgeRing(set int) {
	var rings [1]unix.EpollEvent
	_, _ = unix.EpollWait(set, rings[:], 0)
}

func atEnd(_ int, events int16) bool { return events&(unix.POLLHUP|unix.POLLRDHUP) != 0 }

func roomToWrite(fd int) int {
	if size, err := unix.FcntlInt(uintptr(fd), unix.F_GETPIPE_SZ, 0); err == nil {
		return max(0, size-queuedBytes(fd, unreadBytesRequest))
	}
	// Half of a socket's buffer is meant for the kernel's bookkeeping.
	return max(0, socketOption(fd, unix.SO_SNDBUF)-queuedBytes(fd, unix.TIOCOUTQ)) / 2
}
