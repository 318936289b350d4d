//go:build unix

package maptable_test

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestForeignMemoryIsRefused(t *testing.T) {
	page, err := syscall.Mmap(-1, 0, 4096, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	require.NoError(t, err)
	assertRefusedWeakly(t, (*[16]byte)(page))
	require.NoError(t, syscall.Munmap(page))
}
