package main

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/nibs/nibs/dispatch"
)

// openFiles bounds the files that are read at once.
const openFiles = 8

type digest [sha256.Size]byte

// A set is files with the same content.
type set struct {
	size  int64
	paths []string
}

func (s set) wasted() int64 { return s.size * int64(len(s.paths)-1) }

// findDuplicates reads only the files that share their size with another. It
// makes one call of skip at a time.
func findDuplicates(bySize map[int64][]string, skip func(error)) []set {
	readers := dispatch.NewConcurrent("readers", dispatch.WithWidth(openFiles))
	results := dispatch.NewSerial("results") // Guards byDigest and skip.
	byDigest := map[digest]set{}

	var pending dispatch.Group
	for size, paths := range bySize {
		if len(paths) < 2 {
			continue
		}
		for _, path := range paths {
			pending.Async(readers, func() {
				sum, err := hashFile(path, size)
				pending.Async(results, func() {
					if err != nil {
						skip(err)
						return
					}
					byDigest[sum] = set{size, append(byDigest[sum].paths, path)}
				})
			})
		}
	}
	pending.Wait()

	var sets []set
	for _, s := range byDigest {
		if len(s.paths) > 1 {
			slices.Sort(s.paths)
			sets = append(sets, s)
		}
	}
	slices.SortFunc(sets, func(a, b set) int {
		return cmp.Or(cmp.Compare(b.wasted(), a.wasted()), cmp.Compare(a.paths[0], b.paths[0]))
	})
	return sets
}

func hashFile(path string, size int64) (digest, error) {
	file, err := os.Open(path)
	if err != nil {
		return digest{}, err
	}
	defer file.Close()
	hash := sha256.New()
	n, err := io.Copy(hash, io.LimitReader(file, size+1))
	if err == nil && n != size {
		err = fmt.Errorf("%s changed size during the search", path)
	}
	return digest(hash.Sum(nil)), err
}
