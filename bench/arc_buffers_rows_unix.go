//go:build unix

package main

import (
	"syscall"

	"github.com/nibs/nibs/collector/arc"
)

func init() {
	// A step makes a buffer of size bytes, touches it and frees it.
	over := func(cycle func(size int) error) workload {
		return func(m *meter, size int) {
			calling(func() { exitOn(cycle(size)) })(m, 20)
		}
	}
	widerRows = append(widerRows, versus("arc-buffer", []int{100, 1 << 20}, "mmap", over(cycleBuffer), over(cycleMapping)))
}

func cycleBuffer(size int) error {
	b, err := arc.NewBuffer(size)
	if err == nil {
		b.Bytes()[0]++
		arc.Release(b)
	}
	return err
}

func cycleMapping(size int) error {
	pages, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return err
	}
	pages[0]++
	return syscall.Munmap(pages)
}
