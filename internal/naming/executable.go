package naming

import (
	"bytes"
	"compress/zlib"
	"debug/dwarf"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"encoding/binary"
	"io"
	"os"
	"runtime"
)

// An executable is the running program's file.
type executable struct {
	io.Closer
	dwarf func() (*dwarf.Data, error)
	// section opens a section by its whole name, and returns nil if there is none.
	section func(name string) io.Reader
	prefix  string // of the names of sections
}

func openExecutable() (*executable, error) {
	path, err := os.Executable()
	if runtime.GOOS == "linux" {
		path, err = "/proc/self/exe", nil // still the running program after its file is replaced
	}
	if err != nil {
		return nil, err
	}
	switch runtime.GOOS {
	case "darwin", "ios":
		f, err := macho.Open(path)
		if err != nil {
			return nil, err
		}
		return &executable{f, f.DWARF, opener(f.Section), "__"}, nil
	case "windows":
		f, err := pe.Open(path)
		if err != nil {
			return nil, err
		}
		return &executable{f, f.DWARF, opener(f.Section), "."}, nil
	}
	f, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	return &executable{f, f.DWARF, opener(f.Section), "."}, nil
}

func opener[S interface {
	*elf.Section | *macho.Section | *pe.Section
	Open() io.ReadSeeker
}](find func(string) S) func(string) io.Reader {
	return func(name string) io.Reader {
		if s := find(name); s != nil {
			return s.Open()
		}
		return nil
	}
}

// debugSection returns a section that package dwarf doesn't read, or nil.
func (e *executable) debugSection(name string) []byte {
	r := e.section(e.prefix + "debug_" + name)
	if r == nil {
		r = e.section(e.prefix + "zdebug_" + name)
	}
	if r == nil {
		return nil
	}
	data, err := io.ReadAll(r)
	if rest, compressed := bytes.CutPrefix(data, []byte("ZLIB")); compressed && len(rest) > 8 {
		if r, err = zlib.NewReader(bytes.NewReader(rest[8:])); err == nil { // after the size
			data, err = io.ReadAll(r)
		}
	}
	if err != nil {
		return nil
	}
	return data
}

// decodeWord returns the word at the start of b, which must be long enough.
func decodeWord(b []byte) uint64 {
	if wordSize == 4 {
		return uint64(binary.NativeEndian.Uint32(b))
	}
	return binary.NativeEndian.Uint64(b)
}
