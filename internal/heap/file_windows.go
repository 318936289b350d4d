package heap

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// createPrivate makes a file that no one else can open, and that the system
// deletes when it is closed, also by a crash.
func createPrivate() (*os.File, error) {
	path := filepath.Join(os.TempDir(), "nibs-heap-"+rand.Text())
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	const unshared = 0
	h, err := windows.CreateFile(name, windows.GENERIC_READ|windows.GENERIC_WRITE, unshared, nil,
		windows.CREATE_NEW, windows.FILE_ATTRIBUTE_TEMPORARY|windows.FILE_FLAG_DELETE_ON_CLOSE, 0)
	if err != nil {
		return nil, &os.PathError{Op: "create", Path: path, Err: err}
	}
	return os.NewFile(uintptr(h), path), nil
}

func load(f *os.File, size int) (dump []byte, release func(), err error) {
	dump = make([]byte, size)
	_, err = f.ReadAt(dump, 0)
	return dump, func() { clear(dump) }, err
}
