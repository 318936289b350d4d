package source_test

import (
	"fmt"
	"os"
	"os/exec"
	"runtime/pprof"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nibs/nibs/dispatch"
	"github.com/nibs/nibs/dispatch/source"
)

func ExampleNewProcessExit() {
	cmd := exec.Command("sh", "-c", "exit 3")
	if err := cmd.Start(); err != nil {
		panic(err)
	}
	s := source.NewProcessExit(dispatch.NewSerial("children"), cmd.Process.Pid, func(_ int, err error) {
		if err != nil {
			panic(err)
		}
		fmt.Println(cmd.Wait()) // The status is still there.
	})
	s.Activate()
	<-s.Done()
	// Output: exit status 3
}

// processChild starts a child that exits with status 7 once exit is called.
func processChild(t *testing.T) (cmd *exec.Cmd, exit func() error) {
	cmd = exec.Command("sh", "-c", "read line; exit 7")
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { stdin.Close(); cmd.Wait() })
	return cmd, stdin.Close
}

// processWatchFive returns a function that checks that each watcher saw one exit.
func processWatchFive(t *testing.T, pid int) (expectOneExitEach func()) {
	q := dispatch.NewConcurrent("watchers")
	var seen [5][]int
	var sources [5]*source.Source[int]
	for i := range sources {
		sources[i] = source.NewProcessExit(q, pid, func(pid int, err error) {
			assert.NoError(t, err)
			seen[i] = append(seen[i], pid)
		})
		sources[i].Activate()
	}
	return func() {
		for i, s := range sources {
			<-s.Done()
			assert.Equal(t, []int{pid}, seen[i])
		}
	}
}

func TestProcessWatchersEachSeeOneExit(t *testing.T) {
	cmd, exit := processChild(t)
	living := processWatchFive(t, cmd.Process.Pid)
	require.NoError(t, exit())
	living()
	processWatchFive(t, cmd.Process.Pid)() // a zombie
	assert.EqualError(t, cmd.Wait(), "exit status 7")
	processWatchFive(t, cmd.Process.Pid)() // reaped
}

func TestProcessWatchersRaceWithWait(t *testing.T) {
	for range 50 {
		cmd, exit := processChild(t)
		status := make(chan error)
		go func() { status <- cmd.Wait() }()
		early := processWatchFive(t, cmd.Process.Pid)
		require.NoError(t, exit())
		late := processWatchFive(t, cmd.Process.Pid)
		assert.EqualError(t, <-status, "exit status 7")
		early()
		late()
	}
}

func TestProcessSourcesHoldNoThreadsAndLeaveNothing(t *testing.T) {
	const n = 200
	cmd, _ := processChild(t)
	q := dispatch.NewSerial("q")
	open, threads := descriptorsOfSources(t), pprof.Lookup("threadcreate").Count()
	var sources []*source.Source[int]
	for range n {
		source.NewProcessExit(q, os.Getpid(), nil) // dropped while inactive
		s := source.NewProcessExit(q, cmd.Process.Pid, func(int, error) { t.Error("the child lives") })
		s.Activate()
		sources = append(sources, s)
	}
	for _, s := range sources {
		s.Cancel()
		<-s.Done()
		assert.NoError(t, s.Err())
	}
	assert.Less(t, pprof.Lookup("threadcreate").Count()-threads, n/2)
	assert.LessOrEqual(t, descriptorsOfSources(t), open)
}

func TestProcessRefusesWhatIsNoPid(t *testing.T) {
	for _, pid := range []int{0, -1} {
		assert.Panics(t, func() { source.NewProcessExit(dispatch.NewSerial("q"), pid, nil) })
	}
}
