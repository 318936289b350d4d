package arc

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

func mapPages(size int) ([]byte, error) {
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, os.NewSyscallError("VirtualAlloc", err)
	}
	// The memory is not Go's, so its address is a valid pointer, which vet can't know.
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size), nil
}

func forbidPages(pages []byte) error {
	var previous uint32
	err := windows.VirtualProtect(addressOfPages(pages), uintptr(len(pages)), windows.PAGE_NOACCESS, &previous)
	return os.NewSyscallError("VirtualProtect", err)
}

func unmapPages(pages []byte) error {
	return os.NewSyscallError("VirtualFree", windows.VirtualFree(addressOfPages(pages), 0, windows.MEM_RELEASE))
}

func addressOfPages(pages []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(pages))) }
