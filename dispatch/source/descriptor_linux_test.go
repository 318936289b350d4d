package source_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"runtime/pprof"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/dispatch/source"
)

type descriptorEnd interface {
	io.ReadWriteCloser
	syscall.Conn
	SetDeadline(time.Time) error
}

func descriptorPipe(t *testing.T) (r, w descriptorEnd) {
	r, w, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { r.Close(); w.Close() })
	return r, w
}

func descriptorBlockingPipe(t *testing.T) (r, w descriptorEnd) {
	var fds [2]int
	require.NoError(t, unix.Pipe2(fds[:], unix.O_CLOEXEC))
	r, w = os.NewFile(uintptr(fds[0]), "r"), os.NewFile(uintptr(fds[1]), "w")
	t.Cleanup(func() { r.Close(); w.Close() })
	return r, w
}

func descriptorListener(t *testing.T) *net.TCPListener {
	l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	t.Cleanup(func() { l.Close() })
	return l
}

func descriptorTCP(t *testing.T) (r, w descriptorEnd) {
	l := descriptorListener(t)
	w, err := net.DialTCP("tcp", nil, l.Addr().(*net.TCPAddr))
	require.NoError(t, err)
	r, err = l.AcceptTCP()
	require.NoError(t, err)
	t.Cleanup(func() { r.Close(); w.Close() })
	return r, w
}

func descriptorEach(t *testing.T, test func(t *testing.T, q *dispatch.Queue, r, w descriptorEnd)) {
	for name, open := range map[string]func(*testing.T) (r, w descriptorEnd){
		"pipe": descriptorPipe, "blocking pipe": descriptorBlockingPipe, "tcp": descriptorTCP,
	} {
		t.Run(name, func(t *testing.T) {
			r, w := open(t)
			test(t, dispatch.NewSerial(name), r, w)
		})
	}
}

func descriptorWrite(t *testing.T, w io.Writer, text string) {
	_, err := io.WriteString(w, text)
	require.NoError(t, err)
}

// descriptorsOfSources counts the kinds of descriptor that sources open.
func descriptorsOfSources(t *testing.T) (n int) {
	paths, err := filepath.Glob("/proc/self/fd/*")
	require.NoError(t, err)
	for _, path := range paths {
		target, _ := os.Readlink(path)
		if strings.Contains(target, "eventpoll") || strings.Contains(target, "pidfd") {
			n++
		}
	}
	return n
}

func TestReadableReadsToTheEndAndClosesOnCancel(t *testing.T) {
	descriptorEach(t, func(t *testing.T, q *dispatch.Queue, r, w descriptorEnd) {
		sent := make([]byte, 1<<20)
		rand.NewChaCha8([32]byte{1}).Read(sent)
		go func() {
			sizes := rand.New(rand.NewPCG(1, 2))
			for rest := sent; len(rest) > 0; {
				n, err := w.Write(rest[:min(len(rest), 1+sizes.IntN(5000))])
				if !assert.NoError(t, err) {
					break
				}
				rest = rest[n:]
			}
			w.Close()
		}()
		var got bytes.Buffer
		var ends []error
		sizes := rand.New(rand.NewPCG(3, 4))
		s := source.NewReadable(q, r, func(available int, err error) {
			if err != nil {
				ends = append(ends, err)
			} else if assert.Positive(t, available) {
				_, err = io.CopyN(&got, r, int64(1+sizes.IntN(available)))
				assert.NoError(t, err)
			}
		}, source.WithCancelHandler(func() { assert.NoError(t, r.Close()) }))
		s.Activate()
		<-s.Done()
		assert.True(t, bytes.Equal(sent, got.Bytes()))
		assert.Equal(t, []error{io.EOF}, ends)
		assert.Error(t, r.Close(), "the cancel handler has closed it")
	})
}

func TestReadableIsLevelTriggered(t *testing.T) {
	descriptorEach(t, func(t *testing.T, q *dispatch.Queue, r, w descriptorEnd) {
		descriptorWrite(t, w, "abc")
		w.Close()
		var estimates []int
		s := source.NewReadable(q, r, func(available int, _ error) {
			estimates = append(estimates, available)
			r.Read(make([]byte, 1))
		})
		s.Activate()
		<-s.Done()
		assert.Equal(t, []int{3, 2, 1, 0}, estimates)
	})
}

// descriptorSpy tells each time that a source has looked at the descriptor.
type descriptorSpy struct {
	syscall.RawConn
	looks  atomic.Int32
	looked chan struct{}
}

func descriptorSpyOn(t *testing.T, conn syscall.Conn) *descriptorSpy {
	raw, err := conn.SyscallConn()
	require.NoError(t, err)
	return &descriptorSpy{RawConn: raw, looked: make(chan struct{}, 100)}
}

func (s *descriptorSpy) SyscallConn() (syscall.RawConn, error) { return s, nil }

func (s *descriptorSpy) Control(f func(uintptr)) error {
	err := s.RawConn.Control(f)
	s.looks.Add(1)
	select {
	case s.looked <- struct{}{}:
	default:
	}
	return err
}

// awaitFirstProbe skips the look that registers the descriptor.
func (s *descriptorSpy) awaitFirstProbe() { <-s.looked; <-s.looked }

func TestReadableDropsAnEventThatWentStale(t *testing.T) {
	r, w := descriptorPipe(t)
	descriptorWrite(t, w, "x")
	spy := descriptorSpyOn(t, r)
	var calls []error
	s := source.NewReadable(dispatch.NewSerial("q"), spy, func(_ int, err error) { calls = append(calls, err) })
	s.Suspend()
	s.Activate()
	spy.awaitFirstProbe()
	_, err := r.Read(make([]byte, 1))
	require.NoError(t, err)
	w.Close()
	s.Resume()
	<-s.Done()
	assert.Equal(t, []error{io.EOF}, calls)
}

func TestReadableDoesNotSpinOnUnreadData(t *testing.T) {
	r, w := descriptorPipe(t)
	descriptorWrite(t, w, "x")
	q := dispatch.NewSerial("q")
	spies := []*descriptorSpy{descriptorSpyOn(t, r), descriptorSpyOn(t, r)}
	suspended := source.NewReadable(q, spies[0], func(int, error) {})
	suspended.Suspend()
	suspended.Activate()
	unheard := source.NewReadable(q, spies[1], nil)
	unheard.Activate()

	// The end of a third source, which takes a periodic check, is the window.
	idle, _ := descriptorPipe(t)
	clock := descriptorSpyOn(t, idle)
	window := source.NewReadable(q, clock, nil)
	window.Activate()
	clock.awaitFirstProbe()
	idle.Close()
	<-window.Done()

	for _, spy := range spies {
		assert.Less(t, spy.looks.Load(), int32(100))
	}
	suspended.Cancel()
	suspended.Resume()
	unheard.Cancel()
	<-suspended.Done()
	<-unheard.Done()
}

func TestReadableReportsAClosedDescriptor(t *testing.T) {
	descriptorEach(t, func(t *testing.T, q *dispatch.Queue, r, _ descriptorEnd) {
		for range 2 { // closed under the source, then before it
			var got error
			spy := descriptorSpyOn(t, r)
			s := source.NewReadable(q, spy, func(_ int, err error) { got = err })
			s.Activate()
			if s.Err() == nil {
				spy.awaitFirstProbe()
				require.NoError(t, r.Close())
			}
			<-s.Done()
			assert.ErrorIs(t, got, os.ErrClosed)
		}
	})
}

func TestReadableLeavesAResetForTheRead(t *testing.T) {
	r, w := descriptorTCP(t)
	s := source.NewReadable(dispatch.NewSerial("q"), r, nil)
	s.Activate()
	require.NoError(t, w.(*net.TCPConn).SetLinger(0))
	w.Close()
	<-s.Done()
	assert.ErrorIs(t, s.Err(), io.ErrUnexpectedEOF)
	_, err := r.Read(make([]byte, 1))
	assert.ErrorIs(t, err, syscall.ECONNRESET)
}

func TestReadableListenerAndEmptyDatagramAreNotTheEnd(t *testing.T) {
	l := descriptorListener(t)
	client, err := net.Dial("tcp", l.Addr().String())
	require.NoError(t, err)
	defer client.Close()
	udp, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer udp.Close()
	_, err = udp.WriteTo(nil, udp.LocalAddr())
	require.NoError(t, err)

	for _, conn := range []syscall.Conn{l, udp} {
		var s *source.Source[int]
		var estimates []int
		s = source.NewReadable(dispatch.NewSerial("q"), conn, func(available int, _ error) {
			estimates = append(estimates, available)
			s.Cancel()
		})
		s.Activate()
		<-s.Done()
		assert.Equal(t, []int{0}, estimates)
		assert.NoError(t, s.Err())
	}
}

func TestDescriptorThatCannotBeWatched(t *testing.T) {
	regular, err := os.Create(filepath.Join(t.TempDir(), "regular"))
	require.NoError(t, err)
	defer regular.Close()
	q := dispatch.NewSerial("q")
	before := descriptorsOfSources(t)
	for file, want := range map[*os.File]error{regular: errors.ErrUnsupported, nil: os.ErrInvalid} {
		var got error
		s := source.NewReadable(q, file, func(_ int, err error) { got = err })
		s.Activate()
		<-s.Done()
		assert.ErrorIs(t, got, want)
	}
	assert.LessOrEqual(t, descriptorsOfSources(t), before)
	assert.Panics(t, func() { source.NewWritable(q, nil, nil) })
}

func TestReadableLeavesTheDescriptorAsItWas(t *testing.T) {
	descriptorEach(t, func(t *testing.T, q *dispatch.Queue, r, w descriptorEnd) {
		spy := descriptorSpyOn(t, r)
		mode := func() (flags int) {
			require.NoError(t, spy.RawConn.Control(func(fd uintptr) { flags, _ = unix.FcntlInt(fd, unix.F_GETFL, 0) }))
			return flags
		}
		before := mode()
		read := make(chan error)
		readOne := func() {
			_, err := r.Read(make([]byte, 1))
			read <- err
		}
		s := source.NewReadable(q, spy, func(int, error) {})
		s.Activate()
		spy.awaitFirstProbe()
		assert.Equal(t, before, mode())
		go readOne()
		descriptorWrite(t, w, "x")
		assert.NoError(t, <-read, "a read beside the source")

		go readOne()
		s.Cancel()
		<-s.Done()
		descriptorWrite(t, w, "y")
		assert.NoError(t, <-read, "a read across the cancellation")
		assert.Equal(t, before, mode())
		assert.NoError(t, s.Err())
	})
}

func TestReadableNeitherObeysNorClearsADeadline(t *testing.T) {
	r, w := descriptorTCP(t)
	require.NoError(t, r.SetDeadline(time.Unix(1, 0)))
	var s *source.Source[int]
	s = source.NewReadable(dispatch.NewSerial("q"), r, func(int, error) { s.Cancel() })
	s.Activate()
	descriptorWrite(t, w, "x")
	<-s.Done()
	assert.NoError(t, s.Err())
	_, err := r.Read(make([]byte, 1))
	assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
}

func TestReadableWakesForEveryMessage(t *testing.T) {
	// If only the periodic check woke the source, this would outlast the test's timeout.
	descriptorEach(t, func(t *testing.T, q *dispatch.Queue, r, w descriptorEnd) {
		echo := make(chan error)
		s := source.NewReadable(q, r, func(int, error) {
			_, err := r.Read(make([]byte, 1))
			echo <- err
		})
		s.Activate()
		for range 3000 {
			descriptorWrite(t, w, "x")
			require.NoError(t, <-echo)
		}
		s.Cancel()
		<-s.Done()
	})
}

func TestWritableFillsAndGoesOnWhenDrained(t *testing.T) {
	descriptorEach(t, func(t *testing.T, q *dispatch.Queue, r, w descriptorEnd) {
		const total = 8 << 20
		left := total
		var s *source.Source[int]
		s = source.NewWritable(q, w, func(room int, err error) {
			assert.NoError(t, err)
			n, err := w.Write(make([]byte, min(left, max(room, 1))))
			assert.NoError(t, err)
			if left -= n; left == 0 {
				s.Cancel()
			}
		}, source.WithCancelHandler(func() { w.Close() }))
		s.Activate()
		n, err := io.Copy(io.Discard, r)
		require.NoError(t, err)
		assert.EqualValues(t, total, n)
		<-s.Done()
	})
}

func TestWritableIsQuietWhileFullAndReportsALostReader(t *testing.T) {
	r, w := descriptorPipe(t)
	spy := descriptorSpyOn(t, w)
	filled := make(chan struct{}, 1)
	var calls []error
	s := source.NewWritable(dispatch.NewSerial("q"), spy, func(room int, err error) {
		if calls = append(calls, err); err == nil {
			w.Write(make([]byte, room))
			filled <- struct{}{}
		}
	})
	s.Activate()
	<-filled
	for range 4 { // registration, probe, collection, and a probe of the full pipe
		<-spy.looked
	}
	r.Close()
	<-s.Done()
	require.Len(t, calls, 2)
	assert.ErrorIs(t, calls[1], io.ErrClosedPipe)
}

func TestDescriptorSourcesHoldNoThreadsAndLeaveNothing(t *testing.T) {
	const n = 200
	r, _ := descriptorBlockingPipe(t)
	descriptorPipe(t) // starts the runtime's poller, whose descriptor would count
	q := dispatch.NewSerial("q")
	open, threads := descriptorsOfSources(t), pprof.Lookup("threadcreate").Count()
	var sources []*source.Source[int]
	for range n {
		source.NewReadable(q, r, nil) // dropped while inactive
		spy := descriptorSpyOn(t, r)
		s := source.NewReadable(q, spy, nil)
		s.Activate()
		spy.awaitFirstProbe()
		sources = append(sources, s)
	}
	assert.Less(t, pprof.Lookup("threadcreate").Count()-threads, n/2)
	for _, s := range sources {
		s.Cancel()
		<-s.Done()
	}
	assert.LessOrEqual(t, descriptorsOfSources(t), open)
}
