package source

import (
	"fmt"
	"math"

	"github.com/nibs/nibs/dispatch"
)

// NewProcessExit returns an inactive source whose handler gets pid once, when
// that process has exited. Then the source ends. The process need not be a
// child, and any number of sources may watch it.
//
// A child is not reaped: its status stays for [os/exec.Cmd.Wait]. A pid that
// names no process at activation counts as exited. The system reuses the pids of
// reaped processes, so activate the source before waiting for the child.
//
// The source holds a descriptor and no thread. It needs Linux 5.3 or later, and
// elsewhere ends with [errors.ErrUnsupported].
func NewProcessExit(q *dispatch.Queue, pid int, handler func(pid int, err error), options ...Option) *Source[int] {
	if pid <= 0 || pid > math.MaxInt32 {
		panic(fmt.Sprintf("source: %d is not a process id; give the Pid of a started process", pid))
	}
	k := &processKind{pid: pid}
	k.source = newSource[int](q, k, handler, options)
	return k.source
}

type processKind struct {
	defaults[int]
	source *Source[int]
	pid    int
}

func (k *processKind) failure(err error) error {
	return fmt.Errorf("source: watch process %d: %w", k.pid, err)
}
