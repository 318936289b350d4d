//go:build unix

package heap

import (
	"os"
	"syscall"
)

// createPrivate removes the file's name before anything is written, so that not
// even a crash leaves a dump behind.
func createPrivate() (*os.File, error) {
	f, err := os.CreateTemp("", "nibs-heap-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(f.Name()); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// load maps the file, which keeps a copy of the heap out of the heap.
func load(f *os.File, size int) (dump []byte, release func(), err error) {
	dump, err = syscall.Mmap(int(f.Fd()), 0, size, syscall.PROT_READ, syscall.MAP_SHARED)
	return dump, func() { _ = syscall.Munmap(dump) }, os.NewSyscallError("mmap", err)
}
