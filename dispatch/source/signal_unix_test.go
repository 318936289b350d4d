//go:build unix

package source_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/dispatch/source"
)

func ExampleNewSignal() {
	var s *source.Source[int]
	s = source.NewSignal(dispatch.NewSerial("config"), syscall.SIGHUP, func(count int, err error) {
		fmt.Println("reload:", count, err)
		s.Cancel()
	})
	s.Activate()
	syscall.Kill(os.Getpid(), syscall.SIGHUP)
	<-s.Done()
	// Output: reload: 1 <nil>
}

func signalWatch(t *testing.T, sig os.Signal) (*source.Source[int], <-chan int) {
	counts := make(chan int, 100)
	s := source.NewSignal(dispatch.NewSerial("q"), sig, func(count int, err error) {
		assert.NoError(t, err)
		counts <- count
	})
	s.Activate()
	t.Cleanup(func() { s.Cancel(); <-s.Done() })
	return s, counts
}

func signalSelf(t *testing.T, sig syscall.Signal) {
	require.NoError(t, syscall.Kill(os.Getpid(), sig))
}

func TestSignalReachesEachOfItsSources(t *testing.T) {
	first, firstCounts := signalWatch(t, syscall.SIGUSR1)
	_, secondCounts := signalWatch(t, syscall.SIGUSR1)
	_, otherCounts := signalWatch(t, syscall.SIGUSR2)
	signalSelf(t, syscall.SIGUSR1)
	assert.Equal(t, 1, <-firstCounts)
	assert.Equal(t, 1, <-secondCounts)

	first.Cancel()
	<-first.Done()
	signalSelf(t, syscall.SIGUSR1)
	assert.Equal(t, 1, <-secondCounts)
	assert.Empty(t, firstCounts)
	assert.Empty(t, otherCounts)
}

func TestSignalCountsFiringsWhileSuspended(t *testing.T) {
	const firings = 50
	s, counts := signalWatch(t, syscall.SIGUSR1)
	_, witness := signalWatch(t, syscall.SIGUSR1)
	s.Suspend()
	for range firings {
		signalSelf(t, syscall.SIGUSR1)
		<-witness // so that the system cannot merge this one with the next
	}
	assert.Empty(t, counts)
	s.Resume()
	total, calls := 0, 0
	for ; total < firings; calls++ {
		total += <-counts
	}
	assert.Equal(t, firings, total)
	assert.Less(t, calls, firings)
}

func TestSignalHasItsDefaultActionAfterCancel(t *testing.T) {
	const inChild = "SOURCE_TEST_SIGNAL_CHILD"
	if os.Getenv(inChild) != "" {
		source.NewSignal(dispatch.NewSerial("q"), syscall.SIGTERM, nil) // inactive
		s, counts := signalWatch(t, syscall.SIGTERM)
		signalSelf(t, syscall.SIGTERM)
		fmt.Println("survived", <-counts)
		s.Cancel()
		<-s.Done()
		signalSelf(t, syscall.SIGTERM)
		<-time.After(10 * time.Second) // reached in full only if the signal is still caught
		return
	}
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), inChild+"=1")
	output, err := cmd.Output()
	assert.EqualError(t, err, "signal: terminated")
	assert.Contains(t, string(output), "survived 1")
}

func TestSignalThatCannotBeCaught(t *testing.T) {
	q := dispatch.NewSerial("q")
	for _, sig := range []os.Signal{os.Kill, syscall.SIGSTOP, syscall.SIGPROF, syscall.Signal(0), syscall.Signal(1000)} {
		var got error
		s := source.NewSignal(q, sig, func(_ int, err error) { got = err })
		s.Activate()
		<-s.Done()
		assert.ErrorIs(t, got, errors.ErrUnsupported, "%v", sig)
	}
	assert.Panics(t, func() { source.NewSignal(q, nil, nil) })
}
