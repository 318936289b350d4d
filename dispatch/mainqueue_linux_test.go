package dispatch_test

import (
	"syscall"
	"testing"

	"github.com/nibs/nibs/dispatch"
	"github.com/stretchr/testify/assert"
)

func TestMainQueueSyncLandsOnTheFirstThread(t *testing.T) {
	for _, q := range []*dispatch.Queue{dispatch.Main(), queueOfWidth(0, dispatch.Main())} {
		q.Sync(func() { assert.Equal(t, syscall.Getpid(), syscall.Gettid()) })
	}
}
