package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"
)

// sourceRoot returns the directory to read: dir, or else the source of the installed Go.
func sourceRoot(dir string) (string, error) {
	if dir == "" {
		goroot, err := exec.Command("go", "env", "GOROOT").Output()
		if err != nil {
			return "", fmt.Errorf("cannot find Go's source, so name a directory: go env GOROOT: %w", err)
		}
		dir = filepath.Join(strings.TrimSpace(string(goroot)), "src")
	}
	info, err := os.Stat(dir)
	if err != nil {
		return "", fmt.Errorf("cannot read directory: %w", err)
	}
	if !info.IsDir() {
		return "", fmt.Errorf("%s is not a directory", dir)
	}
	return filepath.Clean(dir), nil
}

// findGoFiles lists the Go files under root. Like the go command, it ignores
// testdata and names that start with a dot or an underscore.
func findGoFiles(root string, skip func(error)) (paths []string) {
	root += string(filepath.Separator) // or WalkDir would not follow it if it is a link
	// The walk cannot fail: its errors all go to skip.
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			skip(err)
			return nil
		}
		name := entry.Name()
		ignored := path != root && (name[0] == '.' || name[0] == '_' || name == "testdata")
		switch {
		case ignored && entry.IsDir():
			return fs.SkipDir
		case !ignored && !entry.IsDir() && strings.HasSuffix(name, ".go"):
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

type parseResult struct {
	file *ast.File
	err  error
}

// parseAll parses and annotates files in parallel, and sends one result for each
// path, in any order. The channel closes once no worker holds a tree.
func parseAll(paths []string, annotate func(*ast.File)) <-chan parseResult {
	results := make(chan parseResult)
	go func() {
		var workers errgroup.Group
		workers.SetLimit(runtime.GOMAXPROCS(0))
		for _, path := range paths {
			workers.Go(func() error {
				file, err := parse(path)
				if err == nil {
					annotate(file)
				}
				results <- parseResult{file, err}
				return nil
			})
		}
		_ = workers.Wait() // Errors travel in the results.
		close(results)
	}()
	return results
}

func parse(path string) (*ast.File, error) {
	// Reading a pipe or a device might never end.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	// A FileSet shared between files would grow with each of them.
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	if err != nil && !strings.Contains(err.Error(), path) {
		err = fmt.Errorf("%s: %w", path, err) // A //line directive named another file.
	}
	return file, err
}
