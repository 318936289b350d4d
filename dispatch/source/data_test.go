package source_test

import (
	"testing"
	"testing/synctest"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/dispatch/source"
	"github.com/stretchr/testify/assert"
)

func TestDataMergesWhileTheHandlerRuns(t *testing.T) {
	type constructor = func(*dispatch.Queue, func(int8), ...source.Option) *source.Data[int8]
	for name, c := range map[string]struct {
		make         constructor
		values, want []int8
	}{
		"add":             {source.NewAdd[int8], []int8{3, 6, -1}, []int8{8}},
		"add to zero":     {source.NewAdd[int8], []int8{3, -3}, nil},
		"wrap to zero":    {source.NewAdd[int8], []int8{127, 127, 2}, nil},
		"or":              {source.NewOr[int8], []int8{3, 6, -128}, []int8{-121}},
		"or of zero":      {source.NewOr[int8], []int8{0}, nil},
		"replace":         {source.NewReplace[int8], []int8{6, 3}, []int8{3}},
		"replace by zero": {source.NewReplace[int8], []int8{6, 0}, nil},
	} {
		onBubbleQueue(t, func(t *testing.T, q *dispatch.Queue) {
			var events journal[int8]
			proceed := make(chan struct{})
			s := c.make(q, func(event int8) { events.add(event); <-proceed })
			s.Activate()
			s.Merge(1)
			assert.Equal(t, []int8{1}, events.take(), name)
			for _, value := range c.values {
				s.Merge(value)
			}
			assert.Empty(t, events.take(), name)
			close(proceed)
			assert.Equal(t, c.want, events.take(), name)
			s.Merge(2)
			assert.Equal(t, []int8{2}, events.take(), name)
		})
	}
}

func TestChannelBatchesAndHoldsSendersBack(t *testing.T) {
	onBubbleQueue(t, func(t *testing.T, q *dispatch.Queue) {
		var batches journal[[]int]
		ch := make(chan int, 2)
		ch <- 1
		ch <- 2
		s := source.NewChannel(q, ch, batches.add)
		s.Suspend()
		s.Activate()
		synctest.Wait()
		ch <- 3
		ch <- 4
		close(ch)
		assert.Empty(t, batches.take())
		assert.Len(t, ch, 2)
		s.Resume()
		<-s.Done()
		assert.Equal(t, [][]int{{1, 2}, {3, 4}}, batches.take())
		assert.True(t, s.Cancelled())
		assert.NoError(t, s.Err())
	})
}

func TestChannelWithNoHandlerDrainsUntilCancelled(t *testing.T) {
	onBubbleQueue(t, func(t *testing.T, q *dispatch.Queue) {
		ch := make(chan int, 1)
		s := source.NewChannel(q, ch, nil)
		s.Activate()
		for i := range 10 {
			ch <- i
		}
		synctest.Wait()
		s.Cancel()
		<-s.Done()
		ch <- 10
		synctest.Wait()
		assert.Len(t, ch, 1)
	})
}
