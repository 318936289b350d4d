package source

import (
	"context"
	"os"

	"golang.org/x/sys/unix"
)

func (k *processKind) start() error {
	pidfd, err := unix.PidfdOpen(k.pid, 0)
	// Some kernels say EINVAL of a process that is being reaped.
	if err == unix.ESRCH || err == unix.EINVAL && unix.Kill(k.pid, 0) == unix.ESRCH {
		k.finish(nil)
		return nil
	}
	if err != nil {
		return k.failure(os.NewSyscallError("pidfd_open", err))
	}
	bell, err := newNonblockingDoorbell(pidfd)
	if err != nil {
		return k.failure(err)
	}
	k.source.spawn(func(ctx context.Context) { k.finish(awaitExit(ctx, bell)) })
	return nil
}

// awaitExit relies on a pidfd being readable from the exit on, reaped or not.
func awaitExit(ctx context.Context, bell doorbell) error {
	defer bell.closeWith(ctx)()
	return bell.await(func(pidfd int) (bool, error) {
		events, err := pollNow(pidfd, unix.POLLIN)
		return events != 0, err
	})
}

func (k *processKind) finish(err error) {
	if err != nil {
		k.source.end(k.failure(err))
		return
	}
	k.source.post(k.pid)
	k.source.end(nil)
}
