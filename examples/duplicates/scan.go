package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// scan returns the paths of the regular files at or under roots by size, one path for
// each file however many links or roots lead to it.
func scan(roots []string, skip func(error)) (map[int64][]string, error) {
	bySize := map[int64][]string{}
	seen := fileSet{}
	add := func(path string, info fs.FileInfo) {
		if info.Mode().IsRegular() && info.Size() > 0 && seen.add(info) {
			bySize[info.Size()] = append(bySize[info.Size()], path)
		}
	}
	for _, root := range roots {
		info, err := os.Stat(root)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			add(root, info)
			continue
		}
		// WalkDir would misread ".." after a link. Resolving fails through a junction on
		// Windows, where ".." is no trouble.
		if resolved, err := filepath.EvalSymlinks(root); err == nil {
			root = resolved
		}
		root += string(filepath.Separator) // or WalkDir would not follow a junction
		err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				var info fs.FileInfo
				if info, err = entry.Info(); err == nil {
					add(path, info)
				}
			}
			if err != nil && path != root {
				skip(err)
				return nil
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return bySize, nil
}

// A fileSet holds files by identity. Package os can only compare identities, so it
// keeps the comparisons few by grouping on what links to one file share.
type fileSet map[stamp][]fs.FileInfo

type stamp struct{ size, modified int64 }

// add reports whether the file is new.
func (s fileSet) add(info fs.FileInfo) bool {
	key := stamp{info.Size(), info.ModTime().UnixNano()}
	if slices.ContainsFunc(s[key], func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
		return false
	}
	s[key] = append(s[key], info)
	return true
}
