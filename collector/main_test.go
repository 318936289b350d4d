package collector_test

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/nibs/nibs/collector"
)

const childVariable = "NIBS_COLLECTOR_CHILD"

func TestMain(m *testing.M) {
	if err := goleak.Find(); err != nil {
		fmt.Println("at import:", err)
		os.Exit(1)
	}
	if name := os.Getenv(childVariable); name != "" {
		children[name]()
		return
	}
	goleak.VerifyTestMain(m)
}

// runChild runs one of children in a process of its own.
func runChild(name string) (output string, err error) {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), childVariable+"="+name)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// A node is too large to share a tiny block on any platform.
type node struct {
	collector.Object
	next *node
	id   int
	_    [16]byte
}

func (n *node) String() string { return fmt.Sprint("node ", n.id) }

func newNodes(n int) []*node {
	nodes := make([]*node, n)
	for i := range nodes {
		nodes[i] = &node{id: i}
	}
	return nodes
}

func call(fn func()) { fn() }

// whenDead has fn run as the finalizer of an object that is already garbage.
func whenDead(fn func()) collector.Finalizer { return collector.OnFinalize(new(node), call, fn) }

// pauseGC leaves the test in charge of every GC cycle.
func pauseGC(t *testing.T) {
	collector.CollectExhaustively()
	collector.Disable()
	t.Cleanup(collector.Enable)
}

// gcUntil runs ordinary GC cycles until done.
func gcUntil(t *testing.T, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); runtime.Gosched() {
		require.True(t, time.Now().Before(deadline), "ordinary GC cycles never got there")
		runtime.GC()
	}
}

// awaitIdle waits until the test has no other goroutines. Goleak alone gives up
// within a second, too soon for a busy machine.
func awaitIdle(t *testing.T, ignored ...goleak.Option) {
	t.Helper()
	deadline := time.Now().Add(30 * time.Second)
	for err := goleak.Find(ignored...); err != nil; err = goleak.Find(ignored...) {
		require.True(t, time.Now().Before(deadline), err)
	}
}

// assertMisuse checks that fn panics with a message that has all the parts.
func assertMisuse(t *testing.T, fn func(), parts ...string) {
	t.Helper()
	var value any
	func() {
		defer func() { value = recover() }()
		fn()
	}()
	for _, part := range parts {
		assert.Contains(t, fmt.Sprint(value), part)
	}
}
