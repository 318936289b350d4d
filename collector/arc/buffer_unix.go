//go:build unix

package arc

import (
	"os"

	"golang.org/x/sys/unix"
)

func mapPages(size int) ([]byte, error) {
	pages, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	return pages, os.NewSyscallError("mmap", err)
}

func forbidPages(pages []byte) error {
	return os.NewSyscallError("mprotect", unix.Mprotect(pages, unix.PROT_NONE))
}

func unmapPages(pages []byte) error { return os.NewSyscallError("munmap", unix.Munmap(pages)) }
