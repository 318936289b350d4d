package dispatch

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// A PanicError is what [Queue.Apply], or Sync through the main queue, panics with
// when a task has: the task ran on another goroutine, whose stack would be lost.
type PanicError struct {
	Value any    // what the task panicked with
	Stack []byte // of its goroutine, at the panic
}

// Error returns the value and the stack.
func (e *PanicError) Error() string { return fmt.Sprintf("%v\n\nfirst raised in %s", e.Value, e.Stack) }

// Unwrap returns the value if it is an error, and otherwise nil.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

// An ending is how a task ended. The zero value is a return.
type ending struct {
	panicked *PanicError
	exited   bool
}

// witness runs task and then report, also if task panics or exits. It stops a
// panic, which it can't do for an exit.
func witness(task func(), report func(ending)) {
	end := ending{exited: true}
	defer func() {
		if value := recover(); value != nil {
			first, ok := value.(*PanicError)
			if !ok {
				first = &PanicError{value, debug.Stack()}
			}
			end = ending{panicked: first}
		}
		report(end)
	}()
	task()
	end = ending{}
}

// repeat ends the calling goroutine's function as the task ended.
func (e ending) repeat() {
	if e.panicked != nil {
		panic(e.panicked)
	}
	if e.exited {
		runtime.Goexit()
	}
}

// crash ends the program if the task panicked, where nothing can recover that.
func (e ending) crash() {
	if e.panicked != nil {
		go panic(e.panicked)
		select {}
	}
}
