package source_test

import (
	"errors"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/dispatch/source"
)

func TestWhatCouldNeverFireEndsWithAnError(t *testing.T) {
	r, w, err := os.Pipe()
	require.NoError(t, err)
	defer r.Close()
	defer w.Close()
	q := dispatch.NewSerial("refusals")
	for s, want := range map[*source.Source[int]]error{
		source.NewReadable(q, w, nil):                syscall.EBADF,
		source.NewWritable(q, r, nil):                syscall.EBADF,
		source.NewSignal(q, syscall.Signal(34), nil): errors.ErrUnsupported,
	} {
		s.Activate()
		assert.ErrorIs(t, s.Err(), want)
		s.Cancel()
		<-s.Done()
	}
}
