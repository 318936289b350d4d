//go:build linux || darwin || dragonfly || freebsd || netbsd || openbsd

package source_test

import (
	"fmt"
	"io"
	"os"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/dispatch/source"
)

func ExampleNewReadable() {
	r, w, err := os.Pipe()
	if err != nil {
		panic(err)
	}
	s := source.NewReadable(dispatch.NewSerial("input"), r, func(available int, err error) {
		if err != nil {
			fmt.Println(err)
			return
		}
		buf := make([]byte, available)
		n, _ := r.Read(buf)
		fmt.Printf("%s\n", buf[:n])
	}, source.WithCancelHandler(func() { r.Close() }))
	s.Activate()

	w.WriteString("hello")
	w.Close()
	<-s.Done()
	// Output:
	// hello
	// EOF
}

func ExampleNewWritable() {
	r, w, err := os.Pipe()
	if err != nil {
		panic(err)
	}
	defer r.Close()
	lines := []string{"one", "two"}
	var s *source.Source[int]
	s = source.NewWritable(dispatch.NewSerial("output"), w, func(_ int, err error) {
		if err != nil || len(lines) == 0 {
			s.Cancel()
			return
		}
		fmt.Fprintln(w, lines[0])
		lines = lines[1:]
	}, source.WithCancelHandler(func() { w.Close() }))
	s.Activate()

	io.Copy(os.Stdout, r)
	// Output:
	// one
	// two
}
