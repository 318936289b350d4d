package source

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"

	"github.com/nibs/nibs/dispatch"
	"github.com/stretchr/testify/assert"
)

type scriptedKind struct {
	defaults[int]
	onStart func() error
	stops   int
}

func (k *scriptedKind) start() error { return k.onStart() }
func (k *scriptedKind) stop()        { k.stops++ }

func TestErrorsReachTheHandler(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var events []int
		var errs []error
		k := new(scriptedKind)
		s := newSource(dispatch.NewSerial("q"), k, func(event int, err error) {
			events, errs = append(events, event), append(errs, err)
		}, nil)
		k.onStart = func() error {
			s.post(7)
			s.report(io.ErrShortBuffer)
			s.report(io.ErrShortBuffer)
			return io.EOF
		}
		s.Activate()
		<-s.Done()
		assert.Equal(t, []int{7}, events)
		assert.Equal(t, []error{errors.Join(io.ErrShortBuffer, io.EOF)}, errs)
		assert.Equal(t, io.EOF, s.Err())
		assert.Equal(t, 1, k.stops)
	})
}

func TestCancelHandlerWaitsForStartAndWatchers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k, proceed, over := new(scriptedKind), make(chan struct{}), false
		s := newSource(dispatch.NewSerial("q"), k, nil, []Option{WithCancelHandler(func() { over = true })})
		k.onStart = func() error {
			s.spawn(func(ctx context.Context) { <-ctx.Done(); <-proceed })
			s.Cancel()
			assert.Zero(t, k.stops)
			return nil
		}
		s.Activate()
		synctest.Wait()
		assert.Equal(t, 1, k.stops)
		assert.False(t, over)
		close(proceed)
		<-s.Done()
		assert.True(t, over)
	})
}
