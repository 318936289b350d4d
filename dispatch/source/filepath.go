package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

const (
	fileSeparator = string(filepath.Separator)
	maxFileLinks  = 255
)

var errFileLinkLoop = errors.New("too many levels of symbolic links")

// absoluteFilePath differs from filepath.Abs in that it keeps "..", which after a
// link doesn't mean what it seems to.
func absoluteFilePath(path string) (string, error) {
	switch {
	case path == "":
		return "", fs.ErrNotExist
	case runtime.GOOS == "windows": // where it does
		return filepath.Abs(path)
	case filepath.IsAbs(path):
		return path, nil
	}
	dir, err := os.Getwd()
	return dir + fileSeparator + path, err
}

// resolveFilePath returns the absolute path without its links. It calls visit
// before it looks at each directory entry on the way, so that a watch set there
// misses nothing. An entry is a turn if it is the last, or not a directory.
func resolveFilePath(path string, visit func(entry string, turn bool)) (string, error) {
	var resolved string
	var names []string
	prepend := func(path string) {
		if filepath.IsAbs(path) {
			volume := filepath.VolumeName(path)
			resolved, path = volume+fileSeparator, path[len(volume):]
		}
		isSeparator := func(r rune) bool { return r == '/' || r == filepath.Separator }
		names = append(strings.FieldsFunc(path, isSeparator), names...)
	}
	prepend(path)
	for links := 0; len(names) > 0; {
		entry := filepath.Join(resolved, names[0])
		names = names[1:]
		info, err := os.Lstat(entry)
		visit(entry, err != nil || !info.IsDir() || len(names) == 0)
		if info, err = os.Lstat(entry); err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved = entry
			continue
		}
		if links++; links > maxFileLinks {
			return "", errFileLinkLoop
		}
		target, err := os.Readlink(entry)
		if err != nil {
			return "", err
		}
		prepend(target)
	}
	return resolved, nil
}

// fileWithin returns the rest of path, if that is dir or lies below it.
func fileWithin(dir, path string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(path, dir)
	return rest, ok && dir != "" && (rest == "" || os.IsPathSeparator(rest[0]) || strings.HasSuffix(dir, fileSeparator))
}

func fileIsGone(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
